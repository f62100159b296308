import itertools
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new one")
    parser.add_argument("--camera", default="auto", metavar="KIND[:SERIAL]", help="default: the one that is plugged in")
    parser.add_argument("--seconds", type=float, default=30, help="default: 30; Ctrl-C stops sooner")
    parser.add_argument("--colour", action="store_true", help="also keep colour pictures, which show faces")


def run(arguments: Namespace) -> None:
    from dataclasses import replace

    from capture.cameras.live import LiveCamera
    from capture.frame import Frame
    from capture.recording import write_recording

    camera = LiveCamera(arguments.camera)

    def frames() -> Iterator[Frame]:
        with suppress(KeyboardInterrupt):
            stream = camera.frames()
            first = next(stream)
            print(f"Recording for {arguments.seconds:g} s.", file=sys.stderr)
            for frame in itertools.chain([first], stream):
                yield frame if arguments.colour else replace(frame, colour=None)
                if frame.time_s - first.time_s >= arguments.seconds:
                    return

    count = write_recording(arguments.folder, camera.name, camera.fps, frames())
    print(f"Wrote {count} frame{'s' * (count != 1)}.", file=sys.stderr)
