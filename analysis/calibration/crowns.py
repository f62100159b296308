"""What calibration reads from a look: where the top of the head is, as the camera gave it and before any correction."""

import math
from typing import NamedTuple

import numpy as np

from analysis.arrays import Depth, Floats, kernel
from analysis.geometry import Floor, pixel_to_room
from analysis.look import Look, Posture

HEAD_REACH_M, ABOVE_M = 0.16, 0.24  # from its centre, which is only roughly known
CAP_M2 = 0.0004  # this much surface is let through above the crown, since the topmost pixel is noisy


class Crown(NamedTuple):
    focal_px: float
    floor: Floor
    across_m: float
    up_m: float
    ahead_m: float
    seated: bool


def crown_of(look: Look) -> Crown | None:
    """None unless the head is whole, and surely their own."""
    quality, lens = look.quality, look.lens
    if quality.head_clipped or quality.head_holed or quality.merged or quality.far or look.posture == Posture.LYING:
        return None
    up_m = _top(look.depth_mm, pixel_to_room(lens, look.floor), np.array(look.head, float), lens.fx * lens.fy)
    if math.isnan(up_m) or up_m < 0.5:
        return None
    return Crown(lens.fx, look.floor, look.head[0], up_m, look.head[2], look.posture == Posture.SEATED)


@kernel
def _top(depth_mm: Depth, m: Floats, head: Floats, focal_px2: float) -> float:
    areas_m2 = np.zeros(int(1000 * ABOVE_M))  # in each millimetre, downward to the head's centre
    for v in range(depth_mm.shape[0]):
        for u in range(depth_mm.shape[1]):
            z = depth_mm[v, u] * 0.001
            down_mm = 1000 * (head[1] + ABOVE_M - m[1, 3] - z * (m[1, 0] * u + m[1, 1] * v + m[1, 2]))
            if z > 0 and 0 <= down_mm < len(areas_m2):
                across_m = z * (m[0, 0] * u + m[0, 1] * v + m[0, 2]) - head[0]
                ahead_m = z * (m[2, 0] * u + m[2, 1] * v + m[2, 2]) - head[2]
                if abs(across_m) < HEAD_REACH_M and abs(ahead_m) < HEAD_REACH_M:
                    areas_m2[int(down_mm)] += z * z / focal_px2
    total_m2 = 0.0
    for level in range(len(areas_m2)):
        total_m2 += areas_m2[level]
        if total_m2 > CAP_M2:
            return float(head[1] + ABOVE_M - level / 1000)
    return np.nan
