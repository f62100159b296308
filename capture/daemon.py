"""The capture daemon: one camera's frames, through the pipeline and the spool, to the server."""

import time
from collections import deque
from collections.abc import Iterable
from dataclasses import astuple, replace
from functools import lru_cache

import cv2
import numpy as np

from analysis.arrays import Depth, Floats
from analysis.errors import UserError
from analysis.surroundings import scan
from capture.door_sight import DoorSight
from capture.frame import Frame
from capture.health import Health
from capture.messages import HEARTBEAT_S, Heartbeat, Settings, View
from capture.pipeline import Follower, Scene
from capture.preview import preview
from capture.reporter import Reporter
from capture.server import Server
from capture.spool import Spool
from capture.uplink import Uplink

PREVIEW_EVERY_S = 0.18
SCANS = 15  # one for each heartbeat, so that passers-by leave no mark on their median
DRAIN_S = 60.0


class Daemon:
    def __init__(self, server: Server, spool: Spool, health: Health) -> None:
        self.health = health
        self._spool = spool
        self._follower = Follower()
        self._reporter = Reporter(spool)
        self._door_sight = DoorSight()
        self._uplink = Uplink(server, spool, self._heartbeat)
        self._previewed_s = 0.0
        self._latest: Scene | None = None
        self._scans: deque[Floats] = deque(maxlen=SCANS)

    def run(self, frames: Iterable[Frame]) -> None:
        """Returns when the frames have ended and the server has them all."""
        self._uplink.start()
        scene = None
        try:
            for frame in frames:
                scene = self._step(frame)
        finally:
            if scene:
                # No exits: a track that ends because the daemon stops has not walked out.
                last = Scene(scene.frame, scene.floor, [], self._follower.tracker.end_all())
                self._reporter.report(last, Settings(presence_only=self._uplink.settings.presence_only))
                self._uplink.wake()
        deadline_s = time.monotonic() + DRAIN_S
        while not self._spool.is_empty():
            if self._uplink.refusal or time.monotonic() > deadline_s:
                why = self._uplink.refusal or "the server has not taken everything"
                raise UserError(f"{why}; the rest stays in the spool for the next run")
            time.sleep(HEARTBEAT_S / 20)
        self._uplink.stop()

    def _step(self, frame: Frame) -> Scene:
        if not self._uplink.is_alive():
            raise UserError("the link to the server has failed for good; the daemon must be started again")
        settings = self._uplink.settings
        if settings.masks:
            frame = replace(frame, depth_mm=frame.depth_mm * _unmasked(settings.masks, frame.depth_mm.shape))
        scene = self._latest = self._follower.step(frame)
        self.health.saw(frame, scene.floor is not None)
        self._reporter.report(scene, settings, self._uplink.enrolling)
        self._door_sight.step(scene, settings)
        if self._uplink.watched and time.monotonic() - self._previewed_s > PREVIEW_EVERY_S:
            self._previewed_s = time.monotonic()
            self._uplink.wake(preview(scene, self._reporter.ids, settings.colour_preview))
        elif scene.seen or scene.ended:
            self._uplink.wake()
        return scene

    def _heartbeat(self) -> Heartbeat:
        floor, health = self._follower.floor_watch.floor, self.health
        plane = astuple(floor) if floor else None
        fault = "The camera's box cannot write to its disk." if self._spool.stuck else health.fault
        if (scene := self._latest) and scene.floor and not fault:
            self._scans.append(scan(scene.frame.depth_mm, scene.frame.lens, scene.floor))
        surroundings = np.median(self._scans, axis=0).clip(0, 99).round(2).tolist() if self._scans else None
        view = _view(scene.frame) if scene else None
        spool, doors = self._spool, self._door_sight.sights
        seen = fault, health.fps, plane, view
        return Heartbeat(time.monotonic(), *seen, spool.dropped, surroundings, doors, spool.damaged, spool.stalled_s)


def _view(frame: Frame) -> View:
    lens, (height, width) = frame.lens, frame.depth_mm.shape
    return lens.fx / width, lens.fy / height, lens.cx / width, lens.cy / height


@lru_cache(1)
def _unmasked(polygons: tuple[tuple[tuple[float, float], ...], ...], shape: tuple[int, int]) -> Depth:
    keep = np.ones(shape, np.uint16)
    for polygon in polygons:
        cv2.fillPoly(keep, [(np.array(polygon) * shape[::-1]).astype(np.int32)], 0)
    return keep
