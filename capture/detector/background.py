"""What the room looks like with nobody in it: at each cell of a coarse grid, the farthest depth that has lasted."""

import numpy as np

from analysis.arrays import Depth, Floats, Ints, Mask, kernel
from analysis.geometry import Lens

STEP_PX = 8
CONFIRM_FRAMES = 3  # one far reading may be noise
ABSORB_S = 120.0  # a nearer thing that is nobody, such as a moved chair, joins the background after this long


class Background:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self._cells = np.zeros((*np.zeros(shape, bool)[::STEP_PX, ::STEP_PX].shape, 3), np.float32)
        self._time_s: float | None = None

    @property
    def known(self) -> bool:
        return self._time_s is not None

    def update(self, depth_mm: Depth, time_s: float, people: list[tuple[int, int, int, int]]) -> None:
        """Nothing within a person's box is absorbed, so someone who sits still for hours never fades."""
        held = np.zeros(self._cells.shape[:2], bool)
        for left, top, right, bottom in people:
            held[top // STEP_PX : bottom // STEP_PX + 1, left // STEP_PX : right // STEP_PX + 1] = True
        _update(self._cells, depth_mm, held, float(min(time_s - (time_s if self._time_s is None else self._time_s), 2)))
        self._time_s = time_s

    def holds(self, points: Floats, lens: Lens) -> Mask:
        """Which camera points lie on the background."""
        return _holds(self._cells, points, lens.fx, lens.fy, lens.cx, lens.cy)

    def in_front(self, depth_mm: Depth, pixels: Ints, logits: Floats) -> float:
        """The share of a window's chosen cells that stand before the background."""
        return _in_front(self._cells, depth_mm, pixels, logits)


@kernel
def _gap_mm(depth_mm: float) -> float:
    """More than a camera's noise at this depth."""
    return 60 + 6e-6 * depth_mm * depth_mm


@kernel
def _update(cells: Floats, depth_mm: Depth, held: Ints, elapsed_s: float) -> None:
    """A cell holds its depth, the frames in a row that were farther, and the seconds for which it has been nearer."""
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            z, known = float(depth_mm[row * STEP_PX, column * STEP_PX]), cells[row, column, 0]
            if z == 0 and known > 0:  # A dark thing flickers, and is no farther for that.
                continue
            z = z or 9000.0  # Nothing within range is as empty as a far wall.
            farther, nearer = z > known + _gap_mm(known), z < known - _gap_mm(known)
            cells[row, column, 1] = cells[row, column, 1] + 1 if farther else 0
            cells[row, column, 2] = cells[row, column, 2] + elapsed_s * (not held[row, column]) if nearer else 0
            if known == 0 or cells[row, column, 1] >= CONFIRM_FRAMES or cells[row, column, 2] > ABSORB_S:
                cells[row, column] = z, 0.0, 0.0


@kernel
def _in_front(cells: Floats, depth_mm: Depth, pixels: Ints, logits: Floats) -> float:
    before, chosen = 0, 0
    for row in range(0, len(pixels), 2):
        for column in range(0, len(pixels), 2):
            if logits[row, column] > 0 and pixels[row, column] >= 0:
                v, u = divmod(pixels[row, column], depth_mm.shape[1])
                v, u = v // STEP_PX, u // STEP_PX
                z = float(depth_mm[v * STEP_PX, u * STEP_PX])
                chosen += 1
                before += 0 < z < cells[v, u, 0] - _gap_mm(z)
    return before / max(chosen, 1)


@kernel
def _holds(cells: Floats, points: Floats, fx: float, fy: float, cx: float, cy: float) -> Mask:
    """A point on an edge may fall in the next cell, so any neighbour at its depth will do."""
    held = np.zeros(len(points), np.bool_)
    for i, (x, y, z) in enumerate(points):
        row, column = int((y / z * fy + cy) / STEP_PX), int((x / z * fx + cx) / STEP_PX)
        for near_row in range(max(row, 0), min(row + 3, cells.shape[0])):
            for near_column in range(max(column - 1, 0), min(column + 3, cells.shape[1])):
                held[i] |= abs(cells[near_row, near_column, 0] - 1000 * z) < _gap_mm(1000 * z)
    return held
