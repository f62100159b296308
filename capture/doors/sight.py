"""What the depth image shows at given places, whether or not anyone is detected there."""

import numpy as np

from analysis.arrays import Floats
from analysis.geometry import Floor
from capture.frame import Frame

BODY_M = 0.22  # from the middle of a trunk to its surface, with room for noise
EMPTY_SHARE = 0.75  # of the lines of sight; the rest may meet a jamb
# Where a trunk and a head would be: across the line of sight in metres, and up as a share of the height.
ACROSS_M, UP = (grid.ravel() for grid in np.meshgrid([-0.15, 0, 0.15], [0.55, 0.7, 0.85]))


def metres_beyond(points: Floats, frame: Frame, floor: Floor) -> Floats:
    """How far past each room point the camera sees: negative if hidden, inf for no reading, NaN out of the picture."""
    seen, (rows, columns) = floor.to_camera(points), frame.depth_mm.shape
    seen[..., 2] = np.maximum(seen[..., 2], 1e-3)
    column, row = np.moveaxis(np.rint(frame.lens.project(seen)).astype(int), -1, 0)
    depth_m = frame.depth_mm[row.clip(0, rows - 1), column.clip(0, columns - 1)] / 1000
    beyond_m = np.where(depth_m > 0, (depth_m / seen[..., 2] - 1) * np.linalg.norm(seen, axis=-1), np.inf)
    return np.where((column >= 0) & (column < columns) & (row >= 0) & (row < rows), beyond_m, np.nan)


def is_empty(spot: Floats, height_m: float, frame: Frame, floor: Floor) -> bool:
    """Whether the camera sees through the place where someone of this height would stand."""
    across = np.array([spot[1], -spot[0]]) / max(float(np.hypot(*spot)), 1e-3)
    points = np.column_stack([spot[0] + ACROSS_M * across[0], UP * height_m, spot[1] + ACROSS_M * across[1]])
    return bool(np.mean(metres_beyond(points, frame, floor) > BODY_M) > EMPTY_SHARE)


def is_behind(spot: Floats, nearer: Floats) -> bool:
    """Whether someone at `nearer` is in the way of seeing someone at `spot`."""
    range_m = max(float(np.hypot(*spot)), 1e-3)
    aside_m = abs(spot[0] * nearer[1] - spot[1] * nearer[0]) / range_m
    return bool(aside_m < 2 * BODY_M and np.hypot(*nearer) < range_m + 2 * BODY_M)
