"""Whether the whole system works, in words."""

from dataclasses import dataclass

from django.db.models import Sum

from care.alerts.faults import LOW_DISK_BYTES, SLOW_QUEUE_S, free_disk_bytes
from care.alerts.reach import routes
from care.cameras import mounting
from care.cameras.status import NOT_WORKING, camera_faults
from care.models import Boot, Door, Site


@dataclass(frozen=True)
class Check:
    name: str
    good: bool
    words: str


def server_checks(site: Site) -> list[Check]:
    free = free_disk_bytes()
    return [
        Check("Workers", site.working, "Working." if site.working else NOT_WORKING),
        Check("Queue", site.working and site.queue_delay_s < SLOW_QUEUE_S, f"Work waits {site.queue_delay_s:.1f} s."),
        Check("Alarm", site.alarm_working, "Sending alerts." if site.alarm_working else "Alerts are not being sent."),
        Check("Disk", free > LOW_DISK_BYTES, f"{free / 1e9:.1f} GB free."),
    ]


def camera_checks(site: Site) -> list[Check]:
    dropped = dict(Boot.objects.values_list("camera").annotate(Sum("dropped")))
    checks = []
    for camera, fault in camera_faults(site).items():
        words = f"NOT WATCHED. {fault}" if fault else f"Watching at {camera.fps:.0f} frames a second."
        lost = f" Its box has given up {dropped[camera.pk]} messages." if dropped.get(camera.pk) else ""
        checks.append(Check(camera.name, not fault, words + lost))
    for door in Door.objects.select_related("camera"):
        tested = mounting.tested(door)
        checks.append(Check(f"Exit: {door}", tested, "Tested." if tested else f"NOT TESTED. {mounting.cure(door)}"))
    return checks or [Check("Cameras", False, "There are none yet. Add one on the Cameras page.")]


def alerting_checks(site: Site) -> list[Check]:
    return [Check(route.name, route.good, route.words) for route in routes()]
