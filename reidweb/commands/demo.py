import os
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recordings", nargs="+", type=Path, metavar="RECORDING", help="each is played as a camera")
    parser.add_argument("--port", type=int, help="default: 8000, or any free one")


def run(arguments: Namespace) -> None:
    os.environ.update(REIDWEB_DEMO="1", REIDWEB_HOST="127.0.0.1")
    os.environ.setdefault("REIDWEB_WORKERS", "1")
    from reidweb.demo import recorded_cameras, run_demo

    run_demo(recorded_cameras(arguments.recordings), arguments.port)
