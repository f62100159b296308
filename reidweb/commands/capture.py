import hashlib
import logging
import os
import signal
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import UserError
from simulation.home.rooms import Room

if TYPE_CHECKING:
    from capture.frame import Frame


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, nargs="?", help="default: a camera")
    parser.add_argument("--camera", default="auto", metavar="KIND[:SERIAL]", help="default: the one that is plugged in")
    parser.add_argument("--simulated", choices=list(map(str, Room)), help="play one camera of the simulated home")
    parser.add_argument("--cue", type=Path, metavar="FILE", help="the simulated day begins when this is written")
    parser.add_argument("--loop", action="store_true", help="play the recording again and again")
    parser.add_argument("--server", default="http://127.0.0.1:8000", metavar="URL")
    parser.add_argument("--authority", default="", metavar="CODE", help="the site's own, from the camera's page")
    parser.add_argument("--token-file", type=Path, metavar="FILE", help="default: the variable REIDWEB_TOKEN")
    parser.add_argument("--spool", type=Path, metavar="FILE", help="default: one for each camera, in the data folder")


def run(arguments: Namespace) -> None:
    from filelock import FileLock, Timeout

    from capture.daemon import Daemon
    from capture.health import Health
    from capture.server import Server
    from capture.spool import Spool
    from reidweb.compiled import clear_damaged_loops
    from reidweb.config import read_config
    from reidweb.folders import private_folder
    from reidweb.rehearsal import rehearse_box

    clear_damaged_loops()
    health = Health()
    frames = _frames(arguments, health.failed)
    token = read_token(arguments)
    logging.getLogger("capture").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    os.umask(0o077)
    spool = arguments.spool or private_folder(read_config().data_folder / "spool") / f"{camera_key(token)}.sqlite"
    try:
        with FileLock(f"{spool}.lock", timeout=0):
            rehearse_box()
            Daemon(Server(arguments.server, token, arguments.authority), Spool(spool), health).run(frames)
    except Timeout:
        raise UserError("another `reidweb capture` is running for this camera") from None


def read_token(arguments: Namespace) -> str:
    file: Path | None = arguments.token_file
    token = (file.read_text("utf-8-sig") if file else os.getenv("REIDWEB_TOKEN", "")).strip()
    if not (token.isascii() and token.isprintable() and token):
        raise UserError("give the camera's token in --token-file or REIDWEB_TOKEN")
    return token


def camera_key(token: str) -> str:
    """A token starts with its camera's own id, so a new token finds what was spooled under the old one."""
    return hashlib.sha256(token.partition(".")[0].encode()).hexdigest()[:16]


def _frames(arguments: Namespace, on_fault: Callable[[str], None]) -> Iterable["Frame"]:
    if arguments.recording:
        from capture.playback import open_recording, play

        return play(open_recording(arguments.recording), arguments.loop)
    if arguments.simulated:
        from simulation.home.day import Home

        cue, now_s = arguments.cue, time.time()

        def began_unix_s() -> float | None:
            return now_s if cue is None else cue.stat().st_mtime if cue.exists() else None

        return Home().live(Room(arguments.simulated), began_unix_s)
    from capture.cameras.live import LiveCamera

    return LiveCamera(arguments.camera, on_fault).frames()
