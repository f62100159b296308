"""The capture daemon: one camera's frames, through the pipeline and the spool, to the server."""

import time
from collections.abc import Iterable
from dataclasses import astuple, replace
from functools import lru_cache

import cv2
import numpy as np

from analysis.arrays import Depth
from analysis.errors import UserError
from capture.frame import Frame
from capture.health import Health
from capture.messages import HEARTBEAT_S, Heartbeat
from capture.pipeline import Follower, Scene
from capture.preview import preview
from capture.reporter import Reporter
from capture.spool import Spool
from capture.uplink import Uplink

PREVIEW_EVERY_S = 0.18
DRAIN_S = 60.0


class Daemon:
    def __init__(self, server: str, token: str, spool: Spool, health: Health) -> None:
        self.health = health
        self._spool = spool
        self._follower = Follower()
        self._reporter = Reporter(spool)
        self._uplink = Uplink(server, token, spool, self._heartbeat)
        self._previewed_s = 0.0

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
                self._reporter.report(Scene(scene.frame, scene.floor, [], self._follower.tracker.end_all()), ())
                self._uplink.wake()
        deadline_s = time.monotonic() + DRAIN_S
        while not self._spool.is_empty():
            if self._uplink.refusal or time.monotonic() > deadline_s:
                why = self._uplink.refusal or "the server has not taken everything"
                raise UserError(f"{why}; the rest stays in the spool for the next run")
            time.sleep(HEARTBEAT_S / 20)

    def _step(self, frame: Frame) -> Scene:
        settings = self._uplink.settings
        if settings.masks:
            frame = replace(frame, depth_mm=frame.depth_mm * _unmasked(settings.masks, frame.depth_mm.shape))
        scene = self._follower.step(frame)
        self.health.saw(frame, scene.floor is not None)
        self._reporter.report(scene, settings.exits)
        if self._uplink.watched and time.monotonic() - self._previewed_s > PREVIEW_EVERY_S:
            self._previewed_s = time.monotonic()
            self._uplink.wake(preview(scene, self._reporter.ids, settings.colour_preview))
        elif scene.seen or scene.ended:
            self._uplink.wake()
        return scene

    def _heartbeat(self) -> Heartbeat:
        watch = self._follower.floor_watch
        floor = astuple(watch.floor) if watch.floor else None
        return Heartbeat(time.monotonic(), self.health.fault, self.health.fps, floor, watch.moves, self._spool.dropped)


@lru_cache(1)
def _unmasked(polygons: tuple[tuple[tuple[float, float], ...], ...], shape: tuple[int, int]) -> Depth:
    keep = np.ones(shape, np.uint16)
    for polygon in polygons:
        cv2.fillPoly(keep, [(np.array(polygon) * shape[::-1]).astype(np.int32)], 0)
    return keep
