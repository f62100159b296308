"""Redraw a depth image as if from a level camera far away, so that one cell is one size in metres."""

import math

import numpy as np

from analysis.arrays import Depth, Floats, wide_kernel
from analysis.geometry import Floor, Lens, pixel_to_room

SAME_SURFACE_M = 0.08  # neighbouring pixels farther apart than this in depth lie on two surfaces


def facing(across_m: float, ahead_m: float) -> Floats:
    """(3, 3): turns room points about the vertical until the given spot is straight ahead."""
    turn = math.atan2(across_m, ahead_m)
    return np.array([[math.cos(turn), 0, -math.sin(turn)], [0, 1, 0], [math.sin(turn), 0, math.cos(turn)]])


def upright_view(
    depth_mm: Depth, lens: Lens, floor: Floor, top: Floats, cell_m: float, shape: tuple[int, int]
) -> Floats:
    """Level distance from the camera in each cell, 0 where empty. The room point `top` is at the top centre."""
    view = np.full(shape, np.inf, np.float32)
    to_room = facing(top[0], top[2]) @ pixel_to_room(lens, floor)
    _draw(np.ascontiguousarray(depth_mm), to_room, float(top[1]), cell_m, 1 / lens.fx, view)
    view[np.isinf(view)] = 0
    return view


@wide_kernel
def _draw(depth_mm: Depth, m: Floats, top_m: float, cell_m: float, pixel_rad: float, view: Floats) -> None:
    rows, columns = view.shape
    for v in range(depth_mm.shape[0]):
        for u in range(depth_mm.shape[1]):
            z = depth_mm[v, u] * 0.001
            if z == 0:
                continue
            x = z * (m[0, 0] * u + m[0, 1] * v + m[0, 2]) / cell_m + columns / 2
            y = (top_m - m[1, 3] - z * (m[1, 0] * u + m[1, 1] * v + m[1, 2])) / cell_m
            distance = z * (m[2, 0] * u + m[2, 1] * v + m[2, 2])
            half = 0.6 * z * pixel_rad / cell_m
            # A tilted camera sees an upright surface in sparse rows: stretch each pixel down to the next one.
            y_next = y
            if v + 1 < depth_mm.shape[0] and abs(depth_mm[v + 1, u] * 0.001 - z) < SAME_SURFACE_M:
                below = depth_mm[v + 1, u] * 0.001
                y_next = (top_m - m[1, 3] - below * (m[1, 0] * u + m[1, 1] * (v + 1) + m[1, 2])) / cell_m
            for row in range(max(0, math.ceil(y - half - 0.5)), min(rows, math.floor(max(y + half, y_next) + 0.5))):
                for column in range(max(0, math.ceil(x - half - 0.5)), min(columns, math.floor(x + half + 0.5))):
                    view[row, column] = min(view[row, column], distance)
