import os
import sys
from argparse import ArgumentParser, Namespace
from importlib.resources import files


def add_arguments(parser: ArgumentParser) -> None:
    from capture.cameras import DRIVERS

    parser.add_argument("kind", choices=DRIVERS)


def run(arguments: Namespace) -> None:
    os.execvp("bash", ["bash", str(files("capture.cameras") / "install-driver.sh"), arguments.kind, sys.executable])
