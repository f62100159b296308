"""From straight behind, a pusher hides whoever is in the wheelchair. But its wheels show on either side of them."""

import cv2
import numpy as np

from analysis.arrays import Depth, Floats, kernel
from analysis.geometry import Floor, pixel_to_room
from capture.detector.seeds import grid_step
from capture.frame import Frame

# Where a pushed wheelchair is, from the pusher's chest: beyond their own stride, and clear of the floor.
NEAREST_M, FARTHEST_M, ASIDE_M, LOWEST_M, HIGHEST_M = 0.45, 1.0, 0.38, 0.25, 1.4
LEAF_FROM_M = 1.7  # what reaches this high there is a leaf
SMOOTH_M = 0.08  # the stray readings at the edge of a body are at any depth; a surface is like its neighbours
NEW_M = 0.15  # before the empty room
LEAST_M2 = 0.0006  # a sliver of one wheel


def has_load(spot: Floats, heading: Floats, frame: Frame, floor: Floor, empty_mm: Depth) -> bool:
    """Whether something low shows just ahead of someone, that is not in the empty room. `heading` is of length 1."""
    step = grid_step(frame.lens)
    lens, room_mm = frame.lens.thinned(step), empty_mm[::step, ::step]
    # The edges of furniture flicker, so each pixel takes its nearest neighbour's depth.
    room_mm = np.asarray(cv2.erode(np.where(room_mm > 0, room_mm, np.iinfo(np.uint16).max), np.ones((3, 3))))
    depth_mm = np.ascontiguousarray(frame.depth_mm[::step, ::step])
    low, high = _squared_depths_ahead(depth_mm, room_mm, pixel_to_room(lens, floor), spot.copy(), heading)
    return high < LEAST_M2 * lens.fx * lens.fy < low


@kernel
def _squared_depths_ahead(
    depth_mm: Depth, room_mm: Depth, m: Floats, spot: Floats, heading: Floats
) -> tuple[float, float]:
    """Summed over the pixels at a wheelchair's height, and at a leaf's."""
    low, high = 0.0, 0.0
    for v in range(1, depth_mm.shape[0] - 1):
        for u in range(depth_mm.shape[1]):
            z = depth_mm[v, u] * 0.001
            if not 0 < z < room_mm[v, u] * 0.001 - NEW_M:
                continue
            if max(abs(depth_mm[v - 1, u] * 0.001 - z), abs(depth_mm[v + 1, u] * 0.001 - z)) > SMOOTH_M:
                continue
            across = z * (m[0, 0] * u + m[0, 1] * v + m[0, 2]) - spot[0]
            up = z * (m[1, 0] * u + m[1, 1] * v + m[1, 2]) + m[1, 3]
            ahead = z * (m[2, 0] * u + m[2, 1] * v + m[2, 2]) - spot[1]
            along, aside = across * heading[0] + ahead * heading[1], across * heading[1] - ahead * heading[0]
            if NEAREST_M < along < FARTHEST_M and abs(aside) < ASIDE_M:
                low += z * z * (LOWEST_M < up < HIGHEST_M)
                high += z * z * (up > LEAF_FROM_M)
    return low, high
