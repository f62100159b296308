"""The times when cameras were not watching."""

from datetime import datetime, timedelta

from django.utils import timezone

from care.models import Camera, Gap
from care.models.cameras import SILENT_AFTER

NOTICED_AFTER = timedelta(seconds=8)  # a box takes this long to call its camera frozen or covered
MOST_SHOWN = 200


def close_gap(camera: Camera, restarted: bool, now: datetime) -> None:
    """Called on a heartbeat with no fault, with the camera as it was before."""
    if camera.watched_at is None:
        return
    if restarted:
        since, reason = camera.watched_at, "The camera's box was not running."
    elif camera.reported_fault:
        since, reason = camera.watched_at - NOTICED_AFTER, camera.reported_fault
    elif now - camera.watched_at > SILENT_AFTER:
        since, reason = camera.watched_at, "The camera could not be reached. What it saw meanwhile arrived late."
    else:
        return
    Gap.objects.create(camera=camera, since=since, until=now, reason=reason)


def gaps_between(since: datetime | None, until: datetime | None = None, room: str = "") -> list[Gap]:
    """Newest first. One that has not ended is unsaved, and runs to now."""
    now, cameras = timezone.now(), Camera.objects.filter(room=room) if room else Camera.objects.all()
    down = (camera for camera in cameras.filter(retired=False) if camera.fault)
    lasting = [
        Gap(camera=each, since=each.watched_at, until=now, reason=each.fault) for each in down if each.watched_at
    ]
    past = Gap.objects.filter(camera__in=cameras, since__lte=until or now).select_related("camera").order_by("-until")
    gaps = [gap for gap in lasting if gap.since <= (until or now)]
    return gaps + list((past.filter(until__gte=since) if since else past)[:MOST_SHOWN])
