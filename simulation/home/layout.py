"""The three watched rooms. Each has coordinates of its own; what lies between them has no camera."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analysis.geometry import Floor
from simulation.fabrics import Random
from simulation.home.rooms import Room
from simulation.mesh import Mesh, box
from simulation.world import furniture
from simulation.world.raster import Viewpoint
from simulation.world.rooms import ground, paint, wall
from simulation.world.sensor import Sensor
from simulation.world.stage import Stage

Spot = tuple[float, float]  # x, z


@dataclass(frozen=True)
class Place:
    """Somewhere to stay in the lounge, reached from the spot in front of it."""

    spot: Spot
    heading: float
    has_chair: bool

    @property
    def approach(self) -> Spot:
        return self.spot[0] + 0.85 * math.sin(self.heading), self.spot[1] + 0.85 * math.cos(self.heading)


class DrawnDoor(NamedTuple):
    """As a recording's camera.json has it: the pixels on the floor at the jambs, as someone walking out has them."""

    name: str
    left: tuple[int, int]
    right: tuple[int, int]

    @classmethod
    def seen_from(cls, view: Viewpoint, name: str, jambs: tuple[Spot, Spot]) -> Self:
        pixels = view.lens.project(view.to_camera(np.array([(x, 0, z) for x, z in jambs])))
        left, right = ((round(column), round(row)) for column, row in pixels.tolist())
        return cls(name, left, right)


ALONG_CORRIDOR: list[Spot] = [(0.56, -1.0), (0.56, 5.3), (1.9, 5.3)]
PAST_THE_DOOR: list[Spot] = [(-1.0, 2.2), (1.0, 2.4), (2.6, 3.1), (4.8, 2.8)]
OUT_OF_THE_DOOR: list[Spot] = [(-1.0, 2.2), (1.0, 2.2), (2.0, 2.9), (2.0, 4.9), (3.6, 5.2)]
THRESHOLD: tuple[Spot, Spot] = ((1.5, 4.2), (2.5, 4.2))
FRONT_DOOR = "the front door"
INTO_LOUNGE: list[Spot] = [(-1.0, 2.2), (0.9, 2.2), (2.2, 2.6)]
THROUGH_LOUNGE: list[Spot] = [*INTO_LOUNGE, (2.6, 1.2), (4.6, 0.6), (6.0, 0.6)]
PLACES = (
    Place((1.2, 4.3), np.pi - 0.2, True),
    Place((2.2, 4.4), np.pi, False),
    Place((3.2, 4.4), np.pi + 0.15, True),
    Place((4.1, 3.6), -2.1, False),
    Place((4.2, 2.55), -1.7, True),
)


def _lounge(random: Random) -> list[Mesh]:
    fabric = paint(random)
    walls = wall((0, 0), (0, 5), fabric, (2.2,)) + wall((0, 5), (5, 5), fabric) + wall((5, 5), (5, 0), fabric, (4.4,))
    chairs = [furniture.armchair(random).placed(*place.spot, place.heading) for place in PLACES if place.has_chair]
    plant, stand = furniture.plant(random).placed(4.5, 4.55, 0), furniture.coat_stand(random).placed(0.35, 3.5, 0)
    sofa, table = (
        furniture.sofa(random).placed(0.5, 0.7, np.pi / 2),
        furniture.table(random, 0.6, 0.5).placed(4.55, 1.65, 0),
    )
    return [*walls, *wall((-1.6, 0), (-1.6, 5), fabric), *chairs, plant, stand, sofa, table]


def _corridor(random: Random) -> list[Mesh]:
    fabric = paint(random)
    walls = wall((0, -2), (0, 5.9), fabric) + wall((0, 5.9), (3, 5.9), fabric) + wall((1.12, -2), (1.12, 4.7), fabric)
    rail = box((0.09, 0.9, 2.5), (0.05, 0.05, 5), furniture.finish(random, 0))
    return [*walls, rail, furniture.door(random, -np.pi / 2).moved((1.05, 0, 2.6))]


def _hall(random: Random) -> list[Mesh]:
    fabric = paint(random)
    walls = wall((0, 0), (0, 4.2), fabric, (2.2,)) + wall((0, 4.2), (3.8, 4.2), fabric, (2.0,))
    walls += wall((3.8, 4.2), (3.8, 0), fabric, (1.3,)) + wall((-2, 5.8), (6, 5.8), furniture.LEAF)
    things = [furniture.coat_stand(random).placed(0.45, 3.7, 0), furniture.chair(random).placed(3.35, 3.85, np.pi)]
    return [*walls, *things]


# The scenery, the sensor, the mounting, and the camera's x, z and heading.
_ROOMS: dict[Room, tuple[Callable[[Random], list[Mesh]], str, Floor, tuple[float, float, float]]] = {
    Room.LOUNGE: (_lounge, "kinect2", Floor.seen_from(2.3, 21, 4), (2.0, 0.2, 0.15)),
    Room.CORRIDOR: (_corridor, "kinect1", Floor.seen_from(2.1, 19, -2), (0.56, 0.0, 0.0)),
    Room.HALL: (_hall, "kinect1", Floor.seen_from(2.0, 18, 2), (2.3, -0.2, -0.1)),
}


def build_stage(room: Room, seed: int, lit: bool = True, shrink: int = 1) -> Stage:
    random = np.random.default_rng((seed, 7, list(Room).index(room)))
    furnish, model, mounting, place = _ROOMS[room]
    sensor = Sensor.random(random, model, shrink)
    return Stage(Viewpoint(sensor.lens, sensor.size, mounting, *place), sensor, [ground(random), *furnish(random)], lit)


def exit_threshold() -> list[list[float]]:
    """The front door as an installer would draw it: two spots on the hall camera's floor."""
    sensor = Sensor.random(np.random.default_rng(0))
    view = Viewpoint(sensor.lens, sensor.size, _ROOMS[Room.HALL][2], *_ROOMS[Room.HALL][3])
    spots: list[list[float]] = view.to_room(np.array([(x, 0, z) for x, z in THRESHOLD]))[:, ::2].round(2).tolist()
    return spots
