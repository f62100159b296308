"""Alerts for faults of the system itself."""

import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from care.alerts.reach import routes
from care.cameras import mounting
from care.cameras.status import NOT_WORKING
from care.models import Alert, Boot, Camera, Door, Site

LOW_DISK_BYTES = 1 << 30
SLOW_QUEUE_S = 10
DROPS_TOLD_FOR = timedelta(minutes=10)
START_UP_S = 45  # for cameras and workers to come back after the server has


@dataclass(frozen=True)
class Fault:
    cause: str
    words: str
    grace_s: float = 0  # it must last this long first


class FaultWatch:
    def __init__(self) -> None:
        self._began_s = time.monotonic()
        self._noticed_s: dict[str, float] = {}

    def check(self) -> bool:
        """Returns whether any alert changed. A fault that clears closes its own alert."""
        now, now_s, changed = timezone.now(), time.monotonic(), False
        faults = {fault.cause: fault for fault in current_faults()}
        self._noticed_s = {cause: self._noticed_s.get(cause, now_s) for cause in faults}
        lasting = Alert.objects.lasting(Alert.Kind.FAULT)
        known = set(lasting.values_list("cause", flat=True))
        if known - faults.keys():
            over = lasting.exclude(cause__in=faults)
            over.filter(resolved_at=None).update(resolved_at=now, outcome=Alert.Outcome.CLEARED)
            changed = bool(over.update(cause=""))
        for cause, fault in faults.items():
            lasted_s = now_s - self._noticed_s[cause]
            if cause not in known and lasted_s >= fault.grace_s and now_s - self._began_s >= START_UP_S:
                facts = {"kind": Alert.Kind.FAULT, "subject": fault.words, "at": now - timedelta(seconds=lasted_s)}
                changed |= Alert.objects.get_or_create(cause=cause, defaults={**facts, "raised_at": now})[1]
        return changed


def free_disk_bytes() -> int:
    return shutil.disk_usage(settings.SITE_FOLDER).free


def current_faults() -> Iterator[Fault]:
    site = Site.get()
    if not site.working:
        yield Fault("workers", f"Nothing is being watched. {NOT_WORKING}")
    elif site.queue_delay_s > SLOW_QUEUE_S:
        yield Fault("queue", "The server is behind with its work, so sightings are late.", 60)
    for camera in Camera.objects.filter(retired=False, heard_at__isnull=False):
        if camera.fault:
            yield Fault(f"camera {camera.pk}", f"{camera.room} is NOT WATCHED. {camera.fault}", 5)
    for door in Door.objects.select_related("camera"):
        if mounting.knocked(door):
            yield Fault(f"exit {door.pk}", f"The camera on {door.name} has moved. {mounting.AFTER_A_KNOCK}", 10)
    recent = Boot.objects.filter(dropped__gt=0, heard_at__gt=timezone.now() - DROPS_TOLD_FOR)
    for boot in recent.select_related("camera"):
        yield Fault(f"spool {boot.pk}", f"The box of {boot.camera} had to give up some of what it saw.")
    for route in routes():
        if route.broken:
            yield Fault(route.key, route.words, 120 if route.key == "duty" else 30)
    if free_disk_bytes() < LOW_DISK_BYTES:
        yield Fault("disk", "The server's disk is nearly full.")
