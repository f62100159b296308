"""Opening a recorded folder, and playing it as if it were a camera."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from capture.biwi import DEPTH_FILES, BiwiRecording
from capture.frame import Frame
from capture.recording import Recording

LOOP_GAP_S = 3600.0  # added to the frames' time at each new lap, so that no track runs on into the next


def open_recording(folder: Path) -> Recording | BiwiRecording:
    is_biwi = not (folder / "camera.json").exists() and any(folder.glob(DEPTH_FILES))
    return BiwiRecording(folder) if is_biwi else Recording(folder)


def play(recording: Recording | BiwiRecording, loop: bool) -> Iterator[Frame]:
    """At the recording's own rate."""
    lap_starts_s = 0.0
    for _ in itertools.count() if loop else range(1):
        began = time.monotonic()
        for frame in recording.frames():
            time.sleep(max(0.0, began + frame.time_s - time.monotonic()))
            yield replace(frame, time_s=lap_starts_s + frame.time_s)
        time.sleep(1 / recording.fps)
        lap_starts_s += frame.time_s + LOOP_GAP_S
