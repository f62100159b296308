import logging
import sys
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Each line starts with what --camera takes."


def run(arguments: Namespace) -> None:
    from capture.cameras import DRIVERS
    from capture.cameras.usb import plugged_in, warnings

    cameras = plugged_in()
    for camera in cameras:
        choice = f"{camera.kind}:{camera.serial}" if camera.serial else camera.kind
        print(f"{choice}\t{DRIVERS[camera.kind].title}\t{camera.megabits:g} Mbit/s\tcontroller {camera.controller}")
    for warning in warnings(cameras):
        logging.warning(warning)
    if not cameras:
        print("No depth camera is plugged in.", file=sys.stderr)
