"""The daemon's memory over many frames, with no server to take its events."""

import argparse
import itertools
import socket
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import psutil

from capture.daemon import Daemon
from capture.frame import Frame
from capture.health import Health
from capture.playback import open_recording
from capture.server import Server
from capture.spool import Spool

FRAMES_HELD = 20


def frames(recording: Path, count: int) -> Iterator[Frame]:
    """A few frames, forward and back, as fast as they are taken."""
    source = open_recording(recording)
    first = sum(1 for _ in source.frames()) // 2
    held = list(itertools.islice(source.frames(), first, first + FRAMES_HELD))
    for number, frame in zip(range(count + 1), itertools.cycle(held + held[::-1])):
        yield replace(frame, time_s=number / source.fps)
        if number and number % (count // 10) == 0:
            print(f"{number} frames: {psutil.Process().memory_info().rss / 1e6:.0f} MB", flush=True)
    raise SystemExit


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--frames", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server = Server(f"http://127.0.0.1:{deaf.getsockname()[1]}", "none")
        daemon = Daemon(server, Spool(Path(folder) / "spool"), Health())
        daemon.run(frames(arguments.recording, arguments.frames))
