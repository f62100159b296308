"""The server's own parts. Each process leaves proof of life in the database."""

import shutil
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from care.cameras.status import NOT_WORKING
from care.health import losses
from care.health.check import Check, Weight
from care.models import Alert, Camera, Erasure, Site

LOW_DISK_BYTES = 1 << 30
SLOW_QUEUE_S = 10
UNANNOUNCED_FOR = timedelta(seconds=30)
# After the database has hung, or the clock has been set, all proof is old until each process has had its turn.
NEXT_TURN_S = 8


def checks(site: Site) -> Iterator[Check]:
    no_web = "Nothing is being watched. The server is not taking what the cameras send, and its pages are not live."
    words = "Taking what the cameras send." if site.web_working else no_web
    yield Check("web", "Web", site.web_working, words, Weight.VITAL, NEXT_TURN_S)
    words = "Working." if site.working else f"Nothing is being watched. {NOT_WORKING}"
    brand_new = site.pulse_at is None and not Camera.objects.exists()  # It is compiling, and has not said it is ready.
    yield Check("workers", "Workers", site.working, words, Weight.VITAL, None if brand_new else NEXT_TURN_S)
    yield _queue(site)
    yield _alarm(site)
    roomy = (free := free_disk_bytes()) > LOW_DISK_BYTES
    words = f"{free / 1e9:.1f} GB free." if roomy else "The server's disk is nearly full."
    yield Check("disk", "Disk", roomy, words, rings_after_s=0)
    lost = losses.unresolved()
    words = f"{' '.join(lost)} This stays until its alert is resolved." if lost else "None has been reported."
    yield Check("losses", "Losses", not lost, words)
    if late := Erasure.objects.overdue().first():  # It wakes nobody, as nobody is less safe for it.
        yield Check("erasure", "Erasure", False, f"{late} is not complete. {late.error or 'It is taking too long.'}")


def free_disk_bytes() -> int:
    return shutil.disk_usage(settings.SITE_FOLDER).free


def _queue(site: Site) -> Check:
    if not site.working:
        return Check("queue", "Queue", False, "Not known while no worker answers.")
    prompt = site.queue_delay_s < SLOW_QUEUE_S
    late = "The server is behind with its work, so sightings are late."
    words = f"Work waits {site.queue_delay_s:.1f} s." if prompt else late
    return Check("queue", "Queue", prompt, words, rings_after_s=60)


def _alarm(site: Site) -> Check:
    """It cannot ring for itself."""
    overdue = Alert.objects.open().filter(finished=False, announced="", raised_at__lt=timezone.now() - UNANNOUNCED_FOR)
    good = site.alarm_working and not overdue.exists()
    return Check("alarm", "Alarm", good, "Sending alerts." if good else "Alerts are not being sent.", Weight.VITAL)
