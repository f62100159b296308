"""Windows: squares of the image around a point, upright and of one size in metres, as the networks read them."""

from typing import NamedTuple

import numpy as np

from analysis.arrays import Depth, Floats, Ints, kernel
from analysis.geometry import Floor, Lens, pixel_to_room

CHANNELS = 3  # depth from the point, height above the floor, and whether there is a reading
DEPTH_SOFTNESS_M = 0.25
SURROUNDINGS_M = 1.2  # heights are given only this near, in depth


class Layout(NamedTuple):
    cells: int
    cell_m: float
    row: float  # of the point; it is always in the middle column


SCOUTING = Layout(32, 0.04, 7.5)  # hung from a seed
INSPECTING = Layout(64, 0.034, 21.5)  # around a chest


def window_axes(floor: Floor) -> Floats:
    """(3, 3): a window's right, down and away, a row each, in camera coordinates. It undoes the camera's roll."""
    (x, y, _), _, _ = floor.axes
    return np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])


def placements(points: Floats, lens: Lens, floor: Floor, layout: Layout) -> Floats:
    """(n, 2, 3): for each point, the affine map from a cell (column, row, 1) to its pixel."""
    return _placements(points, window_axes(floor), lens.fx, lens.fy, lens.cx, lens.cy, layout)


def cut_windows(depth_mm: Depth, lens: Lens, floor: Floor, points: Floats, layout: Layout) -> tuple[Floats, Ints]:
    """(n, CHANNELS, cells, cells) from -1 to 1, and each cell's index in the flat image, or -1 outside it."""
    windows = np.empty((len(points), CHANNELS, layout.cells, layout.cells), np.float32)
    pixels = np.empty((len(points), layout.cells, layout.cells), np.int32)
    maps, up = placements(points, lens, floor, layout), pixel_to_room(lens, floor)[1]
    _cut(depth_mm, maps.astype(np.float32), points[:, 2].astype(np.float32), up.astype(np.float32), windows, pixels)
    return windows, pixels


@kernel
def _placements(points: Floats, axes: Floats, fx: float, fy: float, cx: float, cy: float, layout: Layout) -> Floats:
    maps = np.empty((len(points), 2, 3))
    for i, point in enumerate(points):
        for axis, (focal, centre) in enumerate(((fx, cx), (fy, cy))):
            scale = focal / point[2]
            right, down = axes[0, axis] * layout.cell_m * scale, axes[1, axis] * layout.cell_m * scale
            maps[i, axis] = (
                right,
                down,
                centre + point[axis] * scale - right * (layout.cells - 1) / 2 - down * layout.row,
            )
    return maps


@kernel
def _cut(depth_mm: Depth, maps: Floats, depths_m: Floats, up: Floats, windows: Floats, pixels: Ints) -> None:
    rows, columns = depth_mm.shape
    flat, cells = depth_mm.ravel(), windows.shape[2]
    zs, one, half = np.empty(cells, np.float32), np.float32(1), np.float32(0.5)
    slopes = np.empty(cells, np.float32)
    for n in range(len(maps)):
        for row in range(cells):
            u0, v0 = maps[n, 0, 1] * np.float32(row) + maps[n, 0, 2], maps[n, 1, 1] * np.float32(row) + maps[n, 1, 2]
            # Three plain loops, since the compiler can vectorise the first and the last.
            for column in range(cells):
                u, v = u0 + maps[n, 0, 0] * np.float32(column), v0 + maps[n, 1, 0] * np.float32(column)
                inside = (u >= 0) & (v >= 0) & (u <= np.float32(columns - 1)) & (v <= np.float32(rows - 1))
                pixels[n, row, column] = np.int32(v + half) * columns + np.int32(u + half) if inside else -1
                slopes[column] = up[0] * u + up[1] * v + up[2]
            for column in range(cells):
                pixel = pixels[n, row, column]
                zs[column] = flat[pixel] if pixel >= 0 else -1
            for column in range(cells):
                z = zs[column] * np.float32(0.001)
                off = z - depths_m[n]
                height = min(max((up[3] + z * slopes[column]) * np.float32(1 / 1.2) - one, -one), one)
                windows[n, 0, row, column] = off / (abs(off) + np.float32(DEPTH_SOFTNESS_M)) if z > 0 else one
                windows[n, 1, row, column] = height if (z > 0) & (abs(off) < np.float32(SURROUNDINGS_M)) else -one
                windows[n, 2, row, column] = np.sign(z)
