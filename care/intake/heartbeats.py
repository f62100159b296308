"""What one connection's heartbeats prove."""

import math
import time
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from capture.messages import HIDDEN_S, Heartbeat
from care import bulk
from care.cameras import doorways
from care.cameras.gaps import close_gap
from care.health import losses
from care.intake.clock import BoxClock
from care.models import Boot, Camera, Door
from care.models.cameras import SILENT_AFTER

NOTICED_AFTER = timedelta(seconds=8)  # a box takes this long to call its camera frozen or covered
STALLED_S = 60
TWO_BOXES = "Two boxes are running this camera's command. Stop one, and add a camera of its own for it."


class Heartbeats:
    def __init__(self, boot: Boot, box_now_s: float, restarted: bool) -> None:
        self.boot, self.clock = boot, BoxClock(box_now_s, boot.clock_offset_s)
        self._restarted = restarted  # the daemon has, and is not yet watching
        self._heard_s = self._rival_s = -math.inf

    def note(self, beat: Heartbeat, camera: Camera, doors: Sequence[Door]) -> None:
        """`camera` has just been read."""
        self.clock.hear(beat.time_s)
        now, unbroken = timezone.now(), _lately(self._heard_s)
        if unbroken and camera.heard_from != self.boot.uuid:  # Another was heard between two of this one's.
            self._rival_s = time.monotonic()
        seen: dict[str, object] = {"floor": beat.floor, "view": beat.view} if beat.floor else {}
        seen |= {"surroundings": beat.surroundings} if beat.surroundings else {}
        vars(camera).update(seen)
        fault, lasted = self._fault(beat, camera, doors)
        health = seen | {"heard_at": now, "heard_from": self.boot.uuid, "heard_under": camera.token_hash}
        health |= {"reported_fault": fault, "fps": beat.fps, "old_box": beat.doors is None}
        health["stalled"] = beat.stalled_s > STALLED_S
        with transaction.atomic():
            if not fault:
                if reason := self._gap_reason(camera, unbroken, now):
                    close_gap(camera, reason, now)
                health["watched_at"], self._restarted = now, False
            elif camera.watched_at and unbroken and not camera.reported_fault:
                health["watched_at"] = camera.watched_at - lasted
            bulk.update([Camera(pk=camera.pk, **health)], list(health))
            self._note_boot(beat, camera, now)
        self._heard_s = time.monotonic()

    def _fault(self, beat: Heartbeat, camera: Camera, doors: Sequence[Door]) -> tuple[str, timedelta]:
        """And how long it may have lasted before it showed."""
        if _lately(self._rival_s):  # The exits are drawn for one view only. Both boxes' events are still taken.
            return TWO_BOXES, timedelta()
        if beat.fault:
            return beat.fault, NOTICED_AFTER
        if fault := doorways.misplaced(camera, doors):
            return fault, timedelta()
        return doorways.hidden(doors, beat.doors or {}), timedelta(seconds=HIDDEN_S)

    def _gap_reason(self, camera: Camera, unbroken: bool, now: datetime) -> str:
        """With the camera's health as it was before this heartbeat. A clock that was set forward leaves no gap."""
        if self._restarted:
            return "The camera's box was not running."
        silent = not unbroken and camera.watched_at and now - camera.watched_at > SILENT_AFTER
        return camera.reported_fault or ("The camera could not reach the server." if silent else "")

    def _note_boot(self, beat: Heartbeat, camera: Camera, now: datetime) -> None:
        if beat.dropped > self.boot.dropped:
            losses.report(f"The box of {camera} had to give up some of what it saw before it could be sent.")
        if beat.damaged > self.boot.damaged:
            losses.report(f"The box of {camera} found its disk damaged, and lost some of what it had not yet sent.")
        news = {
            "clock_offset_s": self.clock.offset_s,
            "heard_at": now,
            "dropped": beat.dropped,
            "damaged": beat.damaged,
        }
        vars(self.boot).update(news)
        bulk.update([self.boot], list(news))


def _lately(moment_s: float) -> bool:
    return time.monotonic() - moment_s < SILENT_AFTER.total_seconds()
