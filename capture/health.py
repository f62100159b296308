"""Whether the camera is really watching. One that hangs, freezes or is covered may still call itself connected."""

import math
import time
import zlib

import numpy as np

from capture.frame import Frame

SILENT_S = 8.0
MIN_READINGS = 0.02  # share of pixels; a covered depth camera reads nothing, as the cover is too near


class Health:
    def __init__(self) -> None:
        self.fps = 0.0
        self.error = ""  # what the camera's driver last complained of
        self._checksum = 0
        self._frame_s = self._change_s = self._view_s = -math.inf
        self._has_floor = False

    def failed(self, error: str) -> None:
        self.error = error

    def saw(self, frame: Frame, has_floor: bool) -> None:
        now_s = time.monotonic()
        self.fps += 0.2 * (1 / max(now_s - self._frame_s, 1e-3) - self.fps)
        sample = np.ascontiguousarray(frame.depth_mm[::8, ::8])
        checksum = zlib.crc32(sample.data)
        if checksum != self._checksum:
            self._change_s = now_s
        if np.count_nonzero(sample) > MIN_READINGS * sample.size:
            self._view_s = now_s
        self._frame_s, self._checksum, self._has_floor, self.error = now_s, checksum, has_floor, ""

    @property
    def fault(self) -> str:
        since_s = time.monotonic() - SILENT_S
        if self.error or self._frame_s < since_s:
            return self.error or "The camera is sending no pictures."
        if self._view_s < since_s:
            return "The camera is covered."
        if self._change_s < since_s:
            return "The camera's picture is frozen."
        return "" if self._has_floor else "The camera cannot see the floor."
