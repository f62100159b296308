"""What the shape network is shown of a look: upright, of one scale, and hung from the crown.

The distance from the camera is left out on purpose. In small data sets it leaks identity.
"""

import cv2
import numpy as np

from analysis.arrays import Depth, Floats, kernel
from analysis.geometry import pixel_to_room
from analysis.look import Look
from analysis.upright import facing, upright_view

ROWS, COLUMNS = 96, 48
CELL_M = 0.014
HEADROOM_M = 0.04
RELIEF_M = 0.2  # depth is squashed beyond about this far from the torso's
HEAD_REACH_M = 0.14
TORSO_M = 0.7  # below the crown
CROWN_CAP_M2 = 0.0004  # this much surface is let through above the crown, since the topmost pixel is noisy
BIN_M = 0.002


def shape_view(look: Look) -> tuple[Floats, float] | None:
    """(2, ROWS, COLUMNS), how much of each cell is covered and its relief; and the crown's height."""
    head = np.array(look.head)
    turn = facing(head[0], head[2])
    to_level = turn @ pixel_to_room(look.lens, look.floor)
    crown_m, across_m, distance_m = _anchor(look.depth_mm, to_level, turn @ head, look.lens.fx * look.lens.fy)
    if np.isnan(crown_m + across_m):
        return None
    top = np.array([across_m, crown_m + HEADROOM_M, distance_m]) @ turn
    # Drawn at twice the size, so that an edge falls between cells as a shade.
    fine = upright_view(look.depth_mm, look.lens, look.floor, top, CELL_M / 2, (2 * ROWS, 2 * COLUMNS))
    covered = (fine > 0).astype(np.float32)
    relief = np.float32(distance_m) - fine
    planes = covered, covered * relief / (abs(relief) + np.float32(RELIEF_M))
    return np.stack([cv2.resize(plane, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA) for plane in planes]), crown_m


def network_input(views: Floats, crowns_m: Floats) -> Floats:
    """(n, 3, ROWS, COLUMNS). The third plane is each row's height, less 1.5 m."""
    heights = crowns_m[:, None, None, None] - 1.5 - CELL_M * np.arange(ROWS)[:, None]
    return np.concatenate([views, np.broadcast_to(heights, (len(views), 1, ROWS, COLUMNS))], axis=1, dtype=np.float32)


@kernel
def _anchor(depth_mm: Depth, m: Floats, head: Floats, focal_px2: float) -> tuple[float, float, float]:
    """The crown's height, and the middle of the head and torso, in level axes that face the person."""
    areas_m2 = np.zeros(int(2 * HEAD_REACH_M / BIN_M) + 40)
    lowest_m = head[1] - HEAD_REACH_M + 0.02
    count, across_m, distance_m = 0, 0.0, 0.0
    for v in range(depth_mm.shape[0]):
        for u in range(depth_mm.shape[1]):
            z = depth_mm[v, u] * 0.001
            y = m[1, 3] + z * (m[1, 0] * u + m[1, 1] * v + m[1, 2])
            if z == 0 or y < head[1] - TORSO_M:
                continue
            x, ahead = z * (m[0, 0] * u + m[0, 1] * v + m[0, 2]), z * (m[2, 0] * u + m[2, 1] * v + m[2, 2])
            if abs(x - head[0]) < 0.35 and abs(ahead - head[2]) < 0.45:
                count, across_m, distance_m = count + 1, across_m + x, distance_m + ahead
            level = int(np.floor((y - lowest_m) / BIN_M))
            if abs(x - head[0]) < HEAD_REACH_M and abs(ahead - head[2]) < 0.2 and 0 <= level < len(areas_m2):
                areas_m2[level] += z * z / focal_px2
    under_cap = np.flatnonzero(np.cumsum(areas_m2[::-1]) > CROWN_CAP_M2)
    if not count or not len(under_cap):
        return np.nan, np.nan, np.nan
    return lowest_m + (len(areas_m2) - under_cap[0]) * BIN_M, across_m / count, distance_m / count
