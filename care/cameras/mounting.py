"""How a camera hangs, and where things drawn on its picture lie on the floor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats
from analysis.errors import UserError
from analysis.geometry import Floor, Lens
from analysis.surroundings import turned
from care.models import Camera, Door

Point = Sequence[float]  # on the picture, in shares of its width and height

KNOCKED_DEG, KNOCKED_M = 4.0, 0.15
NEAREST_EXIT_M, FARTHEST_EXIT_M = 1.0, 6.0
EXIT_WIDTHS_M = (0.5, 6.0)
GRID_M = range(1, 7)


@dataclass(frozen=True)
class Mounting:
    floor: Floor
    lens: Lens  # in shares of the picture
    fps: float

    @classmethod
    def of(cls, camera: Camera) -> "Mounting | None":
        if camera.floor and camera.view and camera.floor[3] > 0:
            return cls(Floor(*camera.floor), Lens(*camera.view), camera.fps)
        return None

    @property
    def tilt_deg(self) -> float:
        return math.degrees(math.atan2(-self.floor.c, math.hypot(self.floor.a, self.floor.b)))

    @property
    def roll_deg(self) -> float:
        return math.degrees(math.atan2(self.floor.a, -self.floor.b))

    @property
    def advice(self) -> list[str]:
        head_row = self.on_picture((0, 2.5), height_m=1.85)[1]
        cures = (
            (self.floor.d < 1, "Raise the camera to at least 1 m."),
            (self.floor.d > 2.8, "Lower the camera to 2.8 m or less."),
            (self.tilt_deg > 45 or head_row < 0, "Tilt it up: a tall person's head is cut off at 2.5 m."),
            (self.on_picture((0, 4))[1] > 1, "Tilt it down, so that more of the floor shows."),
            (abs(self.roll_deg) > 15, "Turn it until the picture is level."),
            (self.fps < 4, "It sends few pictures. Give it a USB port and controller of its own."),
        )
        return [cure for needed, cure in cures if needed]

    @property
    def grid(self) -> list[tuple[int, list[Point]]]:
        """A line across the floor at each metre from the camera."""
        return [(ahead, [self.on_picture((across, ahead)) for across in (-1, 1)]) for ahead in GRID_M]

    def on_picture(self, spot: Sequence[float], height_m: float = 0) -> Point:
        point = self.floor.to_camera(np.array([spot[0], height_m, spot[1]]))
        point[2] = max(point[2], 0.01)
        column, row = self.lens.project(point).tolist()
        return column, row

    def threshold(self, ends: Sequence[Point], toward_camera: bool) -> list[list[float]]:
        """As in capture.messages.Door."""
        spots = self.floor.spots(self.lens, np.array(ends, float))
        if not NEAREST_EXIT_M < np.linalg.norm(spots.mean(0)) < FARTHEST_EXIT_M:
            raise UserError("Mark both ends on the floor, between 1 and 6 m from the camera.")
        if not EXIT_WIDTHS_M[0] < math.dist(*spots) < EXIT_WIDTHS_M[1]:
            raise UserError(f"That doorway is {math.dist(*spots):.1f} m wide. Mark the floor at each side of it.")
        along = spots[1] - spots[0]
        leads_away = spots[0] @ (-along[1], along[0]) > 0
        ordered: list[list[float]] = (spots[::-1] if leads_away == toward_camera else spots).round(3).tolist()
        return ordered

    def way_out(self, threshold: Sequence[Sequence[float]]) -> list[Point]:
        """From half a metre inside an exit to half a metre outside it."""
        return [self.on_picture(np.mean(threshold, 0) + step_m * _outward(threshold)) for step_m in (-0.5, 0.5)]

    def leavers(self, threshold: Sequence[Sequence[float]]) -> Floats:
        """(n, 2): where on the picture the chests and heads of people are, as they go through an exit."""
        spots = np.linspace(threshold[0], threshold[1], 9)[1:-1]
        spots = np.concatenate([spots, spots - 0.5 * _outward(threshold)])
        points = np.array([(across, height_m, ahead) for across, ahead in spots for height_m in (1.0, 1.3, 1.6)])
        seen = self.floor.to_camera(points)
        return self.lens.project(seen[seen[:, 2] > 0.01])


def _outward(threshold: Sequence[Sequence[float]]) -> Floats:
    left, right = np.array(threshold)
    return np.asarray((right - left)[::-1] * (-1, 1) / math.dist(left, right))


def knocked(door: Door) -> bool:
    """Whether its camera has moved, so that it may no longer lie in the doorway."""
    if door.surroundings and door.camera.surroundings and turned(door.surroundings, door.camera.surroundings):
        return True
    then, now = door.floor, door.camera.floor
    if not (then and now):
        return False
    return math.degrees(math.dist(then[:3], now[:3])) > KNOCKED_DEG or abs(then[3] - now[3]) > KNOCKED_M


def tested(door: Door) -> bool:
    return door.tested_at is not None and not knocked(door)
