"""Keep a camera's floor up to date, and notice when the camera has been knocked."""

import logging
import math
from collections import deque

import numpy as np

from analysis.geometry import Floor
from capture.floor import find_floor
from capture.frame import Frame, bare_floor

log = logging.getLogger(__name__)

CHECK_EVERY_S = 2.0
DOUBT_EVERY_S = 0.25  # while the floor is unknown or in question
STEADY_SIGHTS = 15  # averaged, so that heights do not jitter
SIGHTS_TO_MOVE = 3
MOVED_DEG, MOVED_M = 3.0, 0.1
# With the floor hidden by a crowd, a table may be found instead: level with the old floor, but higher.
SIGHTS_TO_RISE = 240


class FloorWatch:
    def __init__(self) -> None:
        self.floor: Floor | None = None
        self.moves = 0
        self._agreeing: deque[Floor] = deque(maxlen=STEADY_SIGHTS)
        self._disagreeing: list[Floor] = []
        self._next_check_s = -math.inf
        frame, _ = bare_floor()
        find_floor(frame.depth_mm, frame.lens)  # loads the compiled loops before the first real frame

    @property
    def in_doubt(self) -> bool:
        """It has been seen elsewhere, though not yet often enough to be believed."""
        return 0 < len(self._disagreeing) < SIGHTS_TO_MOVE

    def update(self, frame: Frame) -> Floor | None:
        if frame.floor:
            self.floor = frame.floor
        elif frame.time_s >= self._next_check_s:
            if seen := find_floor(frame.depth_mm, frame.lens):
                self._consider(seen, frame)
            settled = len(self._agreeing) >= SIGHTS_TO_MOVE and not self._disagreeing
            self._next_check_s = frame.time_s + (CHECK_EVERY_S if settled else DOUBT_EVERY_S)
        return self.floor

    def _consider(self, seen: Floor, frame: Frame) -> None:
        if self.floor is None or _same(seen, self.floor):
            self._agreeing.append(seen)
            self._disagreeing.clear()
        else:
            self._disagreeing = [*(other for other in self._disagreeing if _same(seen, other)), seen]
            risen = _angle_deg(seen, self.floor) < MOVED_DEG and seen.d < self.floor.d
            if len(self._disagreeing) < (SIGHTS_TO_RISE if risen else SIGHTS_TO_MOVE):
                return
            self._agreeing = deque(self._disagreeing, STEADY_SIGHTS)
            self._disagreeing = []
            self.moves += 1
            log.warning("frame %s: the camera has moved, and is now %.2f m above the floor", frame.name, seen.d)
        mean = np.mean([(floor.a, floor.b, floor.c, floor.d) for floor in self._agreeing], axis=0)
        self.floor = Floor(*(mean / np.linalg.norm(mean[:3])).tolist())


def _angle_deg(one: Floor, other: Floor) -> float:
    return math.degrees(math.acos(min(1.0, float(one.up @ other.up))))


def _same(one: Floor, other: Floor) -> bool:
    return _angle_deg(one, other) < MOVED_DEG and abs(one.d - other.d) < MOVED_M
