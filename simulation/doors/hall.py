"""A hall with an outer door, and the camera that watches it."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from analysis.geometry import Floor
from simulation.doors.doorway import HALF_M, Doorway
from simulation.fabrics import Random
from simulation.home.layout import Spot
from simulation.world import furniture
from simulation.world.raster import Viewpoint
from simulation.world.rooms import ground, paint, wall
from simulation.world.sensor import MODELS, Sensor
from simulation.world.stage import Stage

HALF_WIDTH_M, LENGTH_M = 5.2, 6.0
STEP_M = 0.25
LONGEST_WAY_M = 3.75  # from the picture's edge, so that clips stay short
JAMBS = (-HALF_M, 0.0), (HALF_M, 0.0)


class Angle(StrEnum):
    HEAD_ON = "head-on"
    IN_LINE = "in line"  # as down a corridor: people come from under the camera, and hide whoever is ahead
    SIDE = "from the side"
    EDGE = "at the picture's edge"  # half of the doorway, or all of it, is out of the picture
    OVER = "from over the door"  # looking into the hall


BEARINGS_DEG = {Angle.HEAD_ON: (0, 20), Angle.IN_LINE: (0, 3), Angle.SIDE: (40, 72), Angle.EDGE: (40, 72)}


@dataclass(frozen=True)
class Hall:
    seed: int
    angle: Angle
    model: str  # of the sensor
    doorway: Doorway
    shrink: int = 1
    away_m: float = 3.8  # from the camera to the door, on the floor

    @classmethod
    def random(cls, seed: int, shrink: int = 1) -> Self:
        random = np.random.default_rng((seed, 20))
        angle = list(Angle)[random.choice(len(Angle), p=[0.35, 0.15, 0.4, 0.05, 0.05])]
        return cls(seed, angle, str(random.choice(list(MODELS))), Doorway.random(random), shrink, random.uniform(3, 5))

    @cached_property
    def sensor(self) -> Sensor:
        return Sensor.random(np.random.default_rng((self.seed, 21)), self.model, self.shrink)

    @cached_property
    def view(self) -> Viewpoint:
        random, lens, size = np.random.default_rng((self.seed, 22)), self.sensor.lens, self.sensor.size
        side, height_m, roll_deg = random.choice([-1, 1]), random.uniform(2, 2.45), random.normal(0, 2)
        if self.angle == Angle.OVER:
            floor = Floor.seen_from(height_m + 0.15, random.uniform(30, 38), roll_deg)
            return Viewpoint(lens, size, floor, random.uniform(-0.4, 0.4), -0.15, math.pi + random.normal(0, 0.1))
        bearing = side * math.radians(random.uniform(*BEARINGS_DEG[self.angle]))
        x, z = self.away_m * math.sin(bearing), -self.away_m * math.cos(bearing)
        # It is aimed a little into the hall, to see people come.
        turn = math.atan(lens.cx / lens.fx) * (
            random.uniform(0.95, 1.2) if self.angle == Angle.EDGE else random.uniform(0, 0.45)
        )
        tilt_deg = math.degrees(math.atan2(height_m - 1, self.away_m)) + random.uniform(0, 3)
        return Viewpoint(lens, size, Floor.seen_from(height_m, tilt_deg, roll_deg), x, z, -bearing - side * turn)

    def stage(self, lit: bool) -> Stage:
        return _stage(self, lit)

    def way_from_view(self, spot: Spot, random: Random, toward: float | None = None) -> Spot:
        """The end of a straight walk from `spot` until out of the picture: any, or the nearest to a heading."""
        headings = random.uniform(0.47 * np.pi, 1.53 * np.pi, 24)
        if toward is not None:
            headings = headings[np.argsort(-np.cos(headings - toward))]
        elif self.angle == Angle.IN_LINE:
            headings = np.array([math.atan2(self.view.x - spot[0], self.view.z - spot[1])])
        walked_m = np.arange(3 * STEP_M, 2 * LENGTH_M, STEP_M)
        ways = []
        for heading in headings:
            x, z = spot[0] + walked_m * math.sin(heading), spot[1] + walked_m * math.cos(heading)
            points = self.view.to_camera(np.column_stack([x, np.full(len(x), 1.2), z]))
            lens, (right_m, down_m, ahead_m) = self.view.lens, points.T
            gone = (abs(right_m) - 0.6 > ahead_m * lens.cx / lens.fx) | (down_m - 0.7 > ahead_m * lens.cy / lens.fy)
            end = int((gone | (abs(x) > HALF_WIDTH_M + 0.5) | (z < -LENGTH_M - 0.5)).argmax())
            ways.append((max(walked_m[end], LONGEST_WAY_M), (float(x[end]), min(float(z[end]), -0.45))))
        return min(ways, key=lambda way: way[0])[1]


@lru_cache(8)
def _stage(hall: Hall, lit: bool) -> Stage:
    random = np.random.default_rng((hall.seed, 23))
    fabric, x = paint(random), HALF_WIDTH_M
    scenery = [ground(random), *wall((-x, 0), (x, 0), fabric, (x,)), *wall((-x, -LENGTH_M), (x, -LENGTH_M), fabric)]
    scenery += wall((-x, 0), (-x, -LENGTH_M), fabric) + wall((x, 0), (x, -LENGTH_M), fabric)
    if random.random() < 0.5:  # a hedge; without it there is nothing within range outside
        hedge_m = random.uniform(2.6, 3.5)
        scenery += wall((-9, hedge_m), (9, hedge_m), furniture.LEAF)
    for piece in (furniture.coat_stand, furniture.plant):
        scenery.append(piece(random).placed(random.choice([-1, 1]) * random.uniform(1.5, 2.2), -0.3, 0))
    return Stage(hall.view, hall.sensor, scenery, lit)
