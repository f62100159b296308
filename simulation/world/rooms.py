"""Empty rooms, and rooms furnished at random."""

import math
from dataclasses import dataclass, field

import numpy as np

from analysis.geometry import Floor
from simulation.fabrics import Fabric, Random
from simulation.mesh import Mesh, box
from simulation.world.clutter import BY_A_WALL, FREE_STANDING
from simulation.world.raster import Viewpoint
from simulation.world.sensor import Sensor

WALL_M = 0.12
DOOR_WIDTH_M, DOOR_HEIGHT_M = 1.0, 2.05


def paint(random: Random) -> Fabric:
    return Fabric.plain(random.uniform(0.75, 0.92) * random.uniform(0.92, 1.05, 3))


def ground(random: Random, absorbs: float = 0) -> Mesh:
    return box(
        (0, -0.05, 0), (40, 0.1, 40), Fabric.plain(np.array([0.6, 0.52, 0.42]) * random.uniform(0.7, 1.2), absorbs)
    )


def wall(
    start: tuple[float, float],
    end: tuple[float, float],
    fabric: Fabric,
    doors_m: tuple[float, ...] = (),
    top_m: float = 3,
) -> list[Mesh]:
    """`doors_m` are the centres of the openings, measured from the start."""
    edges = [0, *(centre + side * DOOR_WIDTH_M / 2 for centre in doors_m for side in (-1, 1)), math.dist(start, end)]
    heading, parts = math.atan2(end[0] - start[0], end[1] - start[1]), []
    for number in range(len(edges) - 1):
        near_m, far_m, foot_m = edges[number], edges[number + 1], DOOR_HEIGHT_M * (number % 2)
        part = box((0, (foot_m + top_m) / 2, (near_m + far_m) / 2), (WALL_M, top_m - foot_m, far_m - near_m), fabric)
        parts.append(part.placed(*start, heading))
    return parts


@dataclass
class RandomRoom:
    """It runs from 0 to `width_m` in x, and from 0 to `length_m` in z."""

    width_m: float
    length_m: float
    view: Viewpoint
    scenery: list[Mesh] = field(default_factory=list)
    taken: list[tuple[float, float, float, float]] = field(default_factory=list)  # x and z: least, then most

    def is_free(self, x: float, z: float, radius_m: float) -> bool:
        margin_m = radius_m + WALL_M / 2
        inside = margin_m <= x <= self.width_m - margin_m and margin_m <= z <= self.length_m - margin_m
        return inside and not any(
            x0 - radius_m < x < x1 + radius_m and z0 - radius_m < z < z1 + radius_m for x0, z0, x1, z1 in self.taken
        )

    def spot_in_view(self, random: Random, nearest_m: float = 1.1, farthest_m: float = 5.8) -> tuple[float, float]:
        half_rad = math.atan(self.view.size[0] / 2 / self.view.lens.fx)
        bearing, away_m = (
            self.view.heading + random.uniform(-1.1, 1.1) * half_rad,
            random.uniform(nearest_m, farthest_m),
        )
        return self.view.x + away_m * math.sin(bearing), self.view.z + away_m * math.cos(bearing)

    def add(self, piece: Mesh) -> None:
        (x0, _, z0), (x1, _, z1) = piece.vertices.min(0), piece.vertices.max(0)
        if not (x0 - 0.6 < self.view.x < x1 + 0.6 and z0 - 0.6 < self.view.z < z1 + 0.6):
            self.scenery.append(piece)
            self.taken.append((x0 + 0.05, z0 + 0.05, x1 - 0.05, z1 - 0.05))


def random_mounting(random: Random, lowest_m: float = 1.0) -> Floor:
    height_m = random.uniform(lowest_m, 2.8)
    tilt_deg = math.degrees(math.atan2(height_m - 0.85, random.uniform(2, 4.5))) + random.normal(0, 4)
    return Floor.seen_from(height_m, float(np.clip(tilt_deg, -2, 45)), float(np.clip(random.normal(0, 6), -15, 15)))


def random_room(random: Random, sensor: Sensor, pieces: int, lowest_camera_m: float = 1.0) -> RandomRoom:
    corridor = random.random() < 0.2
    width_m, length_m = random.uniform(1.12, 2) if corridor else random.uniform(3, 8), random.uniform(4, 10)
    x = random.uniform(0.2, width_m - 0.2)
    heading = math.atan2(width_m / 2 - x, length_m * 0.55) + random.normal(0, 0.05 if corridor else 0.2)
    view = Viewpoint(sensor.lens, sensor.size, random_mounting(random, lowest_camera_m), x, 0.2, heading)
    room, fabric = RandomRoom(width_m, length_m, view), paint(random)
    top_m = max(random.uniform(2.35, 3.2), view.floor.d + 0.15)
    room.scenery += [ground(random, random.uniform(0, 0.5) * (random.random() < 0.15))]
    room.scenery += [box((width_m / 2, top_m, length_m / 2), (width_m + 4, 0.05, length_m + 4), fabric)]
    sides = ((0, 0), (0, length_m)), ((0, length_m), (width_m, length_m)), ((width_m, length_m), (width_m, 0))
    for start, end in sides:
        doors_m = (random.uniform(0.55, math.dist(start, end) - 0.55),) if random.random() < 0.5 else ()
        room.scenery += wall(start, end, fabric, doors_m, top_m)
        room.scenery += [
            part.moved((1.5 * np.sign(start[0] + end[0] - width_m), 0, 1.5 * (start[1] == end[1])))
            for part in wall(start, end, fabric)
        ]
    for _ in range(pieces // 4 if corridor else pieces):
        if corridor or random.random() < 0.4:
            start, end = sides[random.integers(len(sides))]
            piece = BY_A_WALL[random.integers(len(BY_A_WALL))](random)
            piece = piece.moved((0, 0, WALL_M / 2 - max(piece.vertices[:, 2].min(), -0.6)))
            at_x, at_z = np.add(start, random.random() * np.subtract(end, start))
            room.add(piece.placed(at_x, at_z, math.atan2(end[0] - start[0], end[1] - start[1]) + np.pi / 2))
        elif room.is_free(*(spot := room.spot_in_view(random, 1.4, 7)), 0.15):
            room.add(FREE_STANDING[random.integers(len(FREE_STANDING))](random).placed(*spot, random.uniform(0, 7)))
    return room
