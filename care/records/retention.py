"""Keep little. It runs each minute, a bounded amount at a time, so that no worker is long kept from live looks."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from care.models import (
    Alert,
    AuditEntry,
    Boot,
    Delivery,
    Device,
    Gap,
    Hold,
    Look,
    Opening,
    Outing,
    Passage,
    Position,
    Site,
    Submission,
    Track,
)

AUTOMATIC_BACKUP_LIFE = timedelta(days=14)
AT_A_TIME = 20_000  # more than 300 people bring in a minute


def clean_up(needed: Callable[[UUID], bool] = lambda track: False) -> None:
    """`needed` says whether the register still needs the template of a track that is not a resident's."""
    now, site = timezone.now(), Site.get()
    _forget_measurements(now - site.look_life, now - timedelta(minutes=site.stranger_minutes), needed)
    _forget_history(now - timedelta(days=site.sighting_days))
    _delete_some(AuditEntry.objects.filter(at__lt=now - timedelta(days=site.audit_months * 365 / 12)))
    Session.objects.filter(expire_date__lt=now).delete()
    Submission.forget_old()
    for backup in settings.AUTOMATIC_BACKUPS.glob("before-*.zip"):
        if backup.stat().st_mtime < (now - AUTOMATIC_BACKUP_LIFE).timestamp():
            backup.unlink()


def _forget_measurements(limit: datetime, stranger_limit: datetime, needed: Callable[[UUID], bool]) -> None:
    _delete_some(Look.objects.filter(at__lt=limit))
    Position.objects.filter(at__lt=limit).delete()
    listed = Track.objects.filter(listed_in__isnull=False)
    leave_template_list(listed.filter(seen_at__lt=limit))
    Track.objects.filter(ended=False, seen_at__lt=limit).update(ended=True)  # Their boxes died.
    not_residents = listed.filter(Q(ruled_out=True) | Q(resident__staff=True), seen_at__lt=stranger_limit)
    kept = [id for id in not_residents.values_list("id", flat=True) if needed(id)]
    _forget_looks(not_residents.filter(id__in=kept))
    forget_measurements(not_residents.exclude(id__in=kept))
    staff = Track.objects.filter(resident__staff=True, seen_at__lt=stranger_limit).exclude(id__in=kept)
    _delete_some(staff.exclude(passages__alert__in=Alert.objects.open()))


def _forget_history(limit: datetime) -> None:
    def held(start: str, end: str) -> Exists:
        return Exists(Hold.objects.filter(since__lte=OuterRef(end), until__gte=OuterRef(start)))

    _delete_some(Alert.objects.filter(Q(cancelled=True) | Q(resolved_at__lt=limit), ~held("at", "at"), at__lt=limit))
    alerted = Exists(Passage.objects.filter(track=OuterRef("pk"), alert__isnull=False))
    old = Track.objects.filter(~held("started_at", "seen_at"), ~alerted, started_at__lt=limit, seen_at__lt=limit)
    _delete_some(old, AT_A_TIME // 5)
    Outing.objects.filter(~held("signed_out_at", "ended_at"), ended_at__lt=limit).delete()
    _delete_some(Opening.objects.filter(~held("at", "at"), at__lt=limit))
    Gap.objects.filter(~held("since", "until"), until__lt=limit).delete()
    _delete_some(Delivery.objects.filter(alert=None, created_at__lt=limit))
    Device.objects.filter(deliveries=None, reached_at__lt=limit).delete()
    Boot.objects.filter(heard_at__lt=limit).delete()


def _delete_some(rows: QuerySet[Any], most: int = AT_A_TIME) -> None:
    rows.model._base_manager.filter(pk__in=rows.values("pk")[:most]).only("pk").delete()


def forget_measurements(tracks: QuerySet[Track]) -> None:
    _forget_looks(tracks)
    leave_template_list(tracks)


def _forget_looks(tracks: QuerySet[Track]) -> None:
    Look.objects.filter(track__in=tracks).delete()
    Position.objects.filter(track__in=tracks).delete()


def leave_template_list(tracks: QuerySet[Track]) -> None:
    gone = {"template": None, "template_rows": 0, "template_version": "", "listed_in": None}
    tracks.update(**gone, similar=[], occupant=None, claim={}, teaches=False)
