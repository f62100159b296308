"""A camera that keeps going. Its driver has a process of its own, since a hung USB call can only be killed."""

import importlib
import itertools
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterator
from multiprocessing.connection import Connection

import numpy as np

from analysis.errors import UserError
from capture.cameras import DRIVERS, CameraFault, Picture
from capture.cameras.usb import plugged_in
from capture.frame import Frame

log = logging.getLogger(__name__)

FPS = 15.0  # more adds nothing to tracking
OPEN_S, SILENT_S, FROZEN_S, REOPEN_S = 20.0, 5.0, 5.0, 2.0


def choose_camera(wanted: str) -> tuple[str, str | None]:
    """From `auto`, `KIND` or `KIND:SERIAL`."""
    kind, _, serial = wanted.partition(":")
    if kind == "auto":
        if len(found := plugged_in()) != 1:
            raise UserError(f"{len(found) or 'no'} depth cameras are plugged in; see `reidweb cameras`, and name one")
        return found[0].kind, None
    if kind not in DRIVERS:
        raise UserError(f"{kind}: not a kind of camera; choose from {', '.join(DRIVERS)}")
    return kind, serial or None


class LiveCamera:
    fps = FPS

    def __init__(self, wanted: str, on_fault: Callable[[str], None] | None = None) -> None:
        """Without `on_fault`, a fault ends the frames with an error. With it, the camera is opened again."""
        self._kind, self._serial = choose_camera(wanted)
        self.name, self._on_fault = DRIVERS[self._kind].title, on_fault

    def frames(self) -> Generator[Frame]:
        numbers, reported = itertools.count(), ""
        while True:
            try:
                for picture in self._pictures():
                    reported = ""
                    colour = None if picture.colour is None else np.array(picture.colour)
                    yield Frame(
                        f"{next(numbers):06}", time.monotonic(), np.array(picture.depth_mm), colour, picture.lens
                    )
            except CameraFault as fault:
                message = f"The {self.name} is not working: {' '.join(str(fault).split())[:200]}."
                if self._on_fault is None:
                    raise UserError(message) from fault
                self._on_fault(message)
                if message != reported:
                    log.warning("%s Opening it again.", reported := message)
            time.sleep(REOPEN_S)

    def _pictures(self) -> Iterator[Picture]:
        context = multiprocessing.get_context("spawn")
        receiver, sender = context.Pipe(duplex=False)
        process = context.Process(target=_drive, args=(DRIVERS[self._kind].module, self._serial, sender), daemon=True)
        process.start()
        sender.close()
        wait_s, changed_s, before = OPEN_S, time.monotonic(), None
        try:
            while receiver.poll(wait_s):
                news, wait_s = receiver.recv(), SILENT_S
                if isinstance(news, ImportError):
                    raise UserError(
                        f"the {self.name}'s driver is missing ({news}); run: reidweb install-driver {self._kind}"
                    )
                if isinstance(news, CameraFault):
                    raise news
                # A covered camera also repeats itself, but reopening does not cure that.
                if before is None or not news.depth_mm.any() or not np.array_equal(news.depth_mm, before):
                    before, changed_s = news.depth_mm, time.monotonic()
                    yield news
                elif time.monotonic() - changed_s > FROZEN_S:
                    raise CameraFault("its picture is frozen")
            raise CameraFault("it has stopped answering")
        except (EOFError, OSError):
            raise CameraFault("its driver crashed") from None
        finally:
            receiver.close()
            process.terminate()
            process.join(2)
            process.kill()
            process.join()


def _drive(module: str, serial: str | None, sender: Connection) -> None:
    os.dup2(2, 1)  # The libraries chatter on standard output.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    due_s = 0.0
    try:
        for picture in importlib.import_module(module).pictures(serial):
            if (now_s := time.monotonic()) >= due_s:
                due_s = max(due_s + 1 / FPS, now_s + 0.5 / FPS)
                sender.send(picture)
    except (ImportError, CameraFault) as error:
        sender.send(error)
    except BrokenPipeError:
        pass
