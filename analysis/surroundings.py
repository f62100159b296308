"""Notice a camera that has been turned on its mount, which leaves its floor as it was."""

from collections.abc import Sequence

import numpy as np

from analysis.arrays import Depth, Floats
from analysis.geometry import Floor, Lens

BEARINGS, BEARING_DEG = 40, 2.5
ABOVE_FLOOR_M = 0.3
SAME_RANGE = 0.03  # as a share
LEAST_TURN = 3  # bearings; a smaller turn leaves an exit within the slack of its doorway
LEAST_COMPARED = 8
UNCHANGED, EXPLAINED, ALL_CHANGED = 0.5, 0.3, 0.9  # shares of the bearings that differ

Scan = Sequence[float]  # how far away the room is on each bearing, in metres; 0 where nothing is seen


def scan(depth_mm: Depth, lens: Lens, floor: Floor) -> Floats:
    step = max(1, len(depth_mm) // 60)
    rows, columns = (step * each for each in np.nonzero(depth_mm[::step, ::step]))
    points = floor.to_room(lens.unproject(columns * 1.0, rows * 1.0, depth_mm[rows, columns] / 1000))
    across, _, ahead = points[points[:, 1] > ABOVE_FLOOR_M].T
    bearings, ranges_m = np.degrees(np.arctan2(across, ahead)) // BEARING_DEG + BEARINGS // 2, np.hypot(across, ahead)
    each_m = (np.sort(ranges_m[bearings == bearing]) for bearing in range(BEARINGS))
    # The far part of each is most often a wall, which stays when people and furniture move.
    return np.array([ranges[3 * len(ranges) // 4] if len(ranges) > 10 else 0 for ranges in each_m])


def turned(then: Scan, now: Scan) -> bool:
    """An open door or a crowd changes some bearings. A turn changes most, and turning back would undo it."""
    before, after = np.array(then), np.array(now)
    if (changed := _differing(before, after, 0)) is None or changed < UNCHANGED:
        return False
    turns = (turn for turn in range(-BEARINGS // 2, BEARINGS // 2) if abs(turn) >= LEAST_TURN)
    shares = (_differing(before, after, turn) for turn in turns)
    return changed > ALL_CHANGED or any(share is not None and share < EXPLAINED for share in shares)


def _differing(before: Floats, after: Floats, turn: int) -> float | None:
    before, after = before[max(turn, 0) : BEARINGS + min(turn, 0)], after[max(-turn, 0) : BEARINGS - max(turn, 0)]
    both = (before > 0) & (after > 0)
    return float(np.mean((abs(before - after) > SAME_RANGE * before)[both])) if both.sum() >= LEAST_COMPARED else None
