"""Keep little. It runs each minute, a bounded amount at a time, so that no worker is long kept from live looks."""

import shutil
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize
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
    Resident,
    Site,
    Submission,
    Template,
    Track,
)
from care.residents.staff import forget_fits

AUTOMATIC_BACKUP_LIFE = timedelta(days=14)
STAFF_NAME_LIFE = timedelta(days=1)  # on an exit; a garden's timer, or a search, may still turn on it
AT_A_TIME = 20_000  # more than 300 people bring in a minute
TRACKS_AT_A_TIME = 4_000  # each has rows of its own


def clean_up(needed: Callable[[UUID], bool] = lambda track: False) -> None:
    """`needed` says whether the register still needs the template of a track that is not a resident's."""
    now, site = timezone.now(), Site.get()
    stranger_limit = now - timedelta(minutes=site.stranger_minutes)
    spared = _just_called_staff(stranger_limit)
    _forget_staff(stranger_limit, spared + _forget_measurements(now - site.look_life, stranger_limit, needed, spared))
    forget_fits(stranger_limit)
    for rows in _expired(site, Hold.objects.all()).values():
        _delete_some(rows)
    limit = now - timedelta(days=site.sighting_days)
    _delete_some(Delivery.objects.filter(alert=None, created_at__lt=limit))
    Device.objects.filter(deliveries=None, reached_at__lt=limit).delete()
    Boot.objects.filter(heard_at__lt=limit).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Submission.forget_old()
    # A damaged database is set aside as a folder, and a backup that was cut short leaves one.
    for backup in (path for name in ("before-*", ".backup-*") for path in settings.AUTOMATIC_BACKUPS.glob(name)):
        if backup.stat().st_mtime < (now - AUTOMATIC_BACKUP_LIFE).timestamp():
            shutil.rmtree(backup) if backup.is_dir() else backup.unlink()


def losses(site: Site, released: Hold | None = None) -> list[str]:
    """What would go at once, such as "3 sightings", if the site had these settings, or that hold were released."""
    holds, found = Hold.objects.all(), []
    before, after = _expired(Site.get(), holds), _expired(site, holds.exclude(pk=released.pk if released else 0))
    for noun, rows in after.items():
        if count := rows.exclude(pk__in=before[noun].values("pk")).count():
            found.append(f"{count:,} {noun}{pluralize(count)}")
    return found


def _expired(site: Site, holds: QuerySet[Hold]) -> dict[str, QuerySet[Any]]:
    """The history that is past its time, by what pages call it, in the order in which it is deleted."""
    now = timezone.now()
    limit, audit_limit = (now - timedelta(days) for days in (site.sighting_days, site.audit_months * 365 / 12))
    over = Alert.objects.filter(Q(cancelled=True) | Q(resolved_at__lt=limit), at__lt=limit)
    alerts = over.annotate(ended_at=Coalesce("resolved_at", "at")).filter(~_held(holds, "at", "ended_at"))
    of_kept_alert = Passage.objects.filter(track=OuterRef("pk"), alert__isnull=False).exclude(alert__in=alerts)
    old_tracks = Track.objects.filter(started_at__lt=limit, seen_at__lt=limit)
    return {
        "alert": alerts.filter(cancelled=False),
        "quiet exit": alerts.filter(cancelled=True),
        "sighting": old_tracks.filter(~_held(holds, "started_at", "seen_at"), ~Exists(of_kept_alert)),
        "outing": Outing.objects.filter(~_held(holds, "signed_out_at", "ended_at"), ended_at__lt=limit),
        "keypad opening": Opening.objects.filter(~_held(holds, "at", "at"), at__lt=limit),
        "camera outage": Gap.objects.filter(~_held(holds, "since", "until"), until__lt=limit),
        "audit record": AuditEntry.objects.filter(~_held(holds, "at", "at"), at__lt=audit_limit),
    }


def _held(holds: QuerySet[Hold], start: str, end: str) -> Exists:
    return Exists(holds.filter(since__lte=OuterRef(end), until__gte=OuterRef(start)))


def _just_called_staff(limit: datetime) -> list[UUID]:
    """However old they are, their time counts from the carer's word, so that it can be undone."""
    staff = Track.objects.filter(resident__staff=True)
    said = staff.filter(undo__said_s__gt=limit.timestamp())
    return list(staff.filter(Q(id__in=said) | Q(occupant__in=said.values("occupant"))).values_list("id", flat=True))


def _forget_measurements(
    limit: datetime, stranger_limit: datetime, needed: Callable[[UUID], bool], spared: list[UUID]
) -> list[UUID]:
    """Returns the tracks of people who are not residents, whose templates the register still needs."""
    _delete_some(Look.objects.filter(at__lt=limit))
    Position.objects.filter(at__lt=limit).delete()
    listed = Track.objects.filter(listed_in__isnull=False)
    leave_template_list(listed.filter(seen_at__lt=limit))
    Track.objects.filter(ended=False, seen_at__lt=limit).update(ended=True)  # Their boxes died.
    not_residents = listed.filter(Q(ruled_out=True) | Q(resident__staff=True), seen_at__lt=stranger_limit)
    not_residents = not_residents.exclude(id__in=spared)
    kept = [id for id in not_residents.values_list("id", flat=True) if needed(id)]
    _forget_looks(not_residents.filter(id__in=kept))
    forget_measurements(not_residents.exclude(id__in=kept))
    return kept


def _forget_staff(limit: datetime, kept: list[UUID]) -> None:
    """An exit lasts as long as its alert, even a quiet one: it may have been a resident who was taken for staff."""
    staff = list(Resident.objects.filter(staff=True).values_list("pk", flat=True))
    theirs = Track.objects.filter(resident__in=staff, seen_at__lt=limit).exclude(id__in=kept)
    went_out = Exists(Passage.objects.filter(track=OuterRef("pk"), alert__isnull=False))
    stays = went_out | _held(Hold.objects.all(), "started_at", "seen_at")
    _delete_some(theirs.filter(~stays))
    settled = theirs.filter(stays, seen_at__lt=timezone.now() - STAFF_NAME_LIFE)
    Template.objects.filter(source__in=settled).update(source=None)
    settled.update(resident=None, hidden=True, evidence={}, undo=None)


def _delete_some(rows: QuerySet[Any]) -> None:
    most = TRACKS_AT_A_TIME if rows.model is Track else AT_A_TIME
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
