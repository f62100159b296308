"""Keep little."""

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from care.models import Alert, Boot, Look, Position, Track

TRACKS_AT_A_TIME = 2000  # it runs each minute, and must not keep a worker from live looks for long


def clean_up() -> None:
    now = timezone.now()
    look_limit, sighting_limit = now - settings.LOOK_LIFE, now - settings.SIGHTING_LIFE
    Look.objects.filter(at__lt=look_limit).delete()
    Position.objects.filter(at__lt=look_limit).delete()
    leave_template_list(Track.objects.filter(template_at__isnull=False, seen_at__lt=look_limit))
    strangers = Track.objects.filter(
        template_at__isnull=False, ruled_out=True, seen_at__lt=now - settings.STRANGER_LOOK_LIFE
    )
    Look.objects.filter(track__in=strangers).delete()
    leave_template_list(strangers)
    open_alerts = Alert.objects.filter(resolved_at=None)
    old = Track.objects.filter(started_at__lt=sighting_limit, seen_at__lt=sighting_limit).exclude(
        alerts__in=open_alerts
    )
    Track.objects.filter(id__in=old.values("id")[:TRACKS_AT_A_TIME]).only("id").delete()
    Boot.objects.filter(heard_at__lt=sighting_limit).delete()
    Session.objects.filter(expire_date__lt=now).delete()


def leave_template_list(tracks: QuerySet[Track]) -> None:
    tracks.update(template=None, template_rows=0, template_version="", template_at=None, similar=[], teaches=False)
