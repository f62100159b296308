import os
import pwd
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recordings", nargs="*", type=Path, metavar="RECORDING", help="default: a simulated home")
    parser.add_argument("--camera", nargs="?", const="auto", metavar="KIND[:SERIAL]", help="use the attached camera")
    parser.add_argument("--port", type=int, help="default: 8000, or any free one")


def run(arguments: Namespace) -> None:
    os.environ.update(REIDWEB_DEMO="1", REIDWEB_NETWORK="", REIDWEB_CERTIFICATE="")
    os.environ.setdefault("REIDWEB_WORKERS", "1")
    if arguments.camera:
        account = pwd.getpwuid(os.getuid())
        os.environ["REIDWEB_DEMO_NAME"] = account.pw_gecos.partition(",")[0] or account.pw_name
    from reidweb.demo import attached_camera, recorded_cameras, run_demo

    cameras = recorded_cameras(arguments.recordings) + ([attached_camera(arguments.camera)] if arguments.camera else [])
    run_demo(cameras, arguments.port)
