"""How pixels map to the room. Camera axes: x right, y down, z forward. Room axes: across, up, ahead."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from analysis.arrays import Floats


@dataclass(frozen=True)
class Lens:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    def cropped(self, left: int, top: int) -> Self:
        return type(self)(self.fx, self.fy, self.cx - left, self.cy - top)

    def thinned(self, step: int) -> Self:
        """The lens of `image[::step, ::step]`."""
        return type(self)(self.fx / step, self.fy / step, self.cx / step, self.cy / step)

    def unproject(self, columns: Floats, rows: Floats, depth_m: Floats) -> Floats:
        """Camera points, (..., 3)."""
        return np.stack([(columns - self.cx) / self.fx * depth_m, (rows - self.cy) / self.fy * depth_m, depth_m], -1)

    def project(self, points: Floats) -> Floats:
        """Column and row, (..., 2), of camera points."""
        return np.asarray(points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy))


@dataclass(frozen=True)
class Floor:
    """The plane ax + by + cz + d = 0. Its unit normal points up, so d is the camera's height in metres."""

    a: float
    b: float
    c: float
    d: float

    @classmethod
    def seen_from(cls, height_m: float, tilt_deg: float = 0, roll_deg: float = 0) -> Self:
        tilt, roll = math.radians(tilt_deg), math.radians(roll_deg)
        return cls(math.cos(tilt) * math.sin(roll), -math.cos(tilt) * math.cos(roll), -math.sin(tilt), height_m)

    @property
    def up(self) -> Floats:
        return np.array([self.a, self.b, self.c])

    @cached_property
    def axes(self) -> Floats:
        """(3, 3): the room's across, up and ahead directions, a row each, in camera coordinates."""
        a, b, c = self.a, self.b, self.c
        level = max(math.hypot(a, b), 1e-9)
        return np.array([[-b / level, a / level, 0], [a, b, c], [-c * a / level, -c * b / level, level]])

    def to_room(self, points: Floats) -> Floats:
        """Camera points as (across, up, ahead) in metres, from the spot of floor under the camera."""
        return np.asarray(points @ self.axes.T + (0, self.d, 0))

    def spots(self, lens: Lens, pixels: Floats) -> Floats:
        """(n, 2): across and ahead, where each column and row shows the floor. Above the horizon is very far away."""
        rays = lens.unproject(pixels[:, 0], pixels[:, 1], np.ones(len(pixels)))
        return self.to_room(rays * (self.d / np.maximum(-(rays @ self.up), 1e-6))[:, None])[:, ::2]

    def to_camera(self, points: Floats) -> Floats:
        return np.asarray((points - (0, self.d, 0)) @ self.axes)


@lru_cache(8)
def pixel_to_room(lens: Lens, floor: Floor) -> Floats:
    """(3, 4) M, for kernels: a pixel's room point is depth_m * M[:, :3] @ (column, row, 1) + M[:, 3]."""
    rays = np.array([[1 / lens.fx, 0, -lens.cx / lens.fx], [0, 1 / lens.fy, -lens.cy / lens.fy], [0, 0, 1]])
    return np.column_stack([floor.axes @ rays, (0, floor.d, 0)])
