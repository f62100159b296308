"""The demo: a site of its own, with cameras that it starts itself."""

import secrets
import threading
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from analysis.errors import UserError
from reidweb.folders import SiteFolder, private_folder, write_secret
from reidweb.services.site import LOOPBACK, Address, clear_up, free_port, run_site
from reidweb.services.supervisor import PYTHON, Program
from simulation.home.rooms import Room

USUAL_PORT = 8000
LOGIN = "demo"


@dataclass(frozen=True)
class DemoCamera:
    name: str
    source: Sequence[str]  # arguments of `reidweb capture`


def recorded_cameras(folders: Sequence[Path]) -> list[DemoCamera]:
    from capture.playback import open_recording

    cameras: dict[str, DemoCamera] = {}
    for number, folder in enumerate(folders, 1):
        recording = open_recording(folder)
        next(recording.frames())  # A bad recording is reported now, and not in a log.
        name = "".join(filter(str.isprintable, recording.name))[:60] or "Camera"
        name = f"{name} ({number})" if name in cameras else name
        cameras[name] = DemoCamera(name, [str(folder.resolve()), "--loop"])
    return list(cameras.values())


def attached_camera(wanted: str) -> DemoCamera:
    from capture.cameras.live import LiveCamera

    camera = LiveCamera(wanted)
    with closing(camera.frames()) as frames:
        next(frames)  # A missing driver is reported now, and not in a log.
    return DemoCamera(camera.name, [f"--camera={wanted}"])


def run_demo(given: Sequence[DemoCamera], port: int | None) -> None:
    """With no cameras given, it plays the simulated home."""
    site, password = SiteFolder(), secrets.token_urlsafe(12)
    clear_up(site)
    cue = site.run / "day-began"
    address = Address(LOOPBACK, _usual_or_any_port() if port is None else free_port(LOOPBACK, port))

    def prepare() -> list[Program]:
        from care.demo import prepare_demo

        tokens = prepare_demo([camera.name for camera in given] or list(Room), LOGIN, password)
        cameras = given or _simulated_cameras(cue)
        return [_daemon(site, address, *each) for each in enumerate(zip(cameras, tokens, strict=True), 1)]

    def announce() -> None:
        print(f"Address:  {address}\nUsername: {LOGIN}\nPassword: {password}\nCtrl-C stops it.")
        if not given:
            from reidweb.demo_home import begin_the_day

            threading.Thread(target=begin_the_day, args=[cue], daemon=True).start()

    run_site(site, address, prepare, announce)


def _simulated_cameras(cue: Path) -> list[DemoCamera]:
    from reidweb.demo_home import furnish

    furnish()
    cue.unlink(missing_ok=True)
    return [DemoCamera(room, [f"--simulated={room}", f"--cue={cue}"]) for room in Room]


def _usual_or_any_port() -> int:
    try:
        return free_port(LOOPBACK, USUAL_PORT)
    except UserError:
        return free_port(LOOPBACK, 0)


def _daemon(site: SiteFolder, address: Address, number: int, camera_and_token: tuple[DemoCamera, str]) -> Program:
    camera, token = camera_and_token
    box = private_folder(site.run / f"camera-{number}")
    for stale in box.iterdir():
        stale.unlink()
    write_secret(box / "token", token)
    options = [f"--server={address}", f"--token-file={box / 'token'}", f"--spool={box / 'spool.sqlite'}"]
    return Program(box.name, [*PYTHON, "reidweb", "capture", *camera.source, *options])
