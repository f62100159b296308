"""The times when cameras were not watching."""

from datetime import datetime

from django.utils import timezone

from care.models import Camera, Gap


def close_gap(camera: Camera, reason: str, now: datetime) -> None:
    if camera.watched_at:
        _gap(camera, reason, now).save()


def cut_gap(camera: Camera) -> None:
    """As a camera is renamed, moved or removed: what there has been of an outage keeps the name and room it had."""
    if camera.fault and camera.watched_at:
        close_gap(camera, camera.fault, now := timezone.now())
        Camera.objects.filter(pk=camera.pk).update(watched_at=now)


def gaps_between(since: datetime | None, until: datetime | None = None, room: str = "") -> list[Gap]:
    """Newest first. One that has not ended is unsaved, and runs to now."""
    now, where = timezone.now(), {"room": room} if room else {}
    begun = Camera.objects.filter(retired=False, watched_at__lte=until or now, **where)
    lasting = [_gap(camera, camera.fault, now) for camera in begun if camera.fault and (since is None or since <= now)]
    past = Gap.objects.filter(since__lte=until or now, **where).order_by("-until")
    return lasting + list(past.filter(until__gte=since) if since else past)


def _gap(camera: Camera, reason: str, now: datetime) -> Gap:
    assert camera.watched_at
    since = min(camera.watched_at, now)  # The clock may have been set back.
    return Gap(camera=camera, camera_name=camera.name, room=camera.room, since=since, until=now, reason=reason)
