"""Put a box's monotonic clock on the server's. A message's delay only ever makes the offset look larger."""

import time
from collections import deque

from capture.messages import BadMessage
from care.queue import TASK_LIFE_S

JUMP_S = 2.0  # between two connections: the server's clock was set, or the box slept
CREEP_S = 0.001  # for each heartbeat: ten times a poor crystal's drift
STEADY_BEATS, STEADY_S = 4, 0.25  # heartbeats that were held up are late by different amounts


class BoxClock:
    """It is kept against the server's monotonic clock, so setting the server's time of day takes effect at once."""

    def __init__(self, box_now_s: float, earlier_offset_s: float) -> None:
        self._behind_s = time.monotonic() - box_now_s
        self._latest_s: deque[float] = deque(maxlen=STEADY_BEATS)
        if 0 < (delay_s := self.offset_s - earlier_offset_s) < JUMP_S:
            self._behind_s -= delay_s

    @property
    def offset_s(self) -> float:
        """The server's Unix time less the box's time."""
        return time.time() - time.monotonic() + self._behind_s

    def hear(self, box_now_s: float) -> None:
        """A smaller offset is believed at once. A larger one must be steady, as when either computer was paused."""
        behind_s = time.monotonic() - box_now_s
        if behind_s - self._behind_s > TASK_LIFE_S:
            raise BadMessage("the clocks have parted; connect again")
        self._latest_s.append(behind_s)
        steady = len(self._latest_s) == STEADY_BEATS and max(self._latest_s) - min(self._latest_s) < STEADY_S
        self._behind_s = min(behind_s, self._behind_s + CREEP_S)
        if steady and min(self._latest_s) - self._behind_s > STEADY_S:
            self._behind_s = min(self._latest_s)
