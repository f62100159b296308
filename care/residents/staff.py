"""Change a resident to a member of staff or back, and keep no history of staff."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analysis.errors import UserError
from care import push
from care.intake.events import locked_tracks
from care.models import Resident, Site, Track
from care.naming import answers
from care.naming.rejudging import judge_later
from care.records import audit

AT_A_TIME = 500  # tracks in one transaction, so that no worker waits long for one
CORRECTED_WITHIN = timedelta(days=2)  # after that, no sighting still has the name of one of the staff


def make_staff(resident: Resident, by: audit.Actor) -> None:
    """The clean-up then deletes their sightings."""
    if resident.alerts.open().exists():
        raise UserError(f"{resident.name} has an open alert. Resolve it first.")
    if resident.outings.filter(ended_at=None).exists():
        raise UserError(f"{resident.name} is signed out. Sign them in first.")
    with transaction.atomic():
        answers.take_back(answers.on_trial().filter(resident=resident), by, "One answer cannot enrol staff.")
    _change(resident, True, by)


def make_resident(member: Resident, by: audit.Actor) -> None:
    """They start as a new admission does."""
    if member.guest:
        raise UserError(f"{member.name} consented only as a guest. Erase them, and add them as a resident.")
    _change(member, False, by, added_at=timezone.now(), expected_since=timezone.now(), may_leave_alone=False)


def _change(person: Resident, staff: bool, by: audit.Actor, **facts: object) -> None:
    with transaction.atomic():
        if Resident.objects.filter(pk=person.pk, staff=not staff).update(staff=staff, **facts):
            audit.note(by, "Changed to a member of staff" if staff else "Changed to a resident", person)
            Site.gallery_changed()
    push.changed()
    fitted = Track.objects.filter(ranking__contains=[[person.pk]]) if staff else Track.objects.none()
    ids = list((person.tracks.all() | fitted).values_list("id", flat=True))
    for start in range(0, len(ids), AT_A_TIME):
        with transaction.atomic():
            tracks = locked_tracks(ids[start : start + AT_A_TIME])
            for track in tracks:
                _restate(track, person.pk, staff)
            Track.objects.bulk_update(tracks, ["hidden", "certainty", "ranking"])
    judge_later(Track.objects.filter(listed_in__isnull=False, resident=None, claim__person=person.pk))


def _restate(track: Track, person: int, staff: bool) -> None:
    if track.resident_id == person:
        track.hidden = staff
    if staff:
        if track.certainty == Track.Certainty.MIGHT_BE and track.ranking and track.ranking[0][0] == person:
            track.certainty = Track.Certainty.UNIDENTIFIED  # The runner-up must not inherit it.
        track.ranking = [each for each in track.ranking if each[0] != person]


def forget_fits(before: datetime) -> None:
    """A sighting that only may be of staff outlasts theirs. It must not go on saying whom it fitted."""
    staff = list(Resident.objects.filter(staff=True).values_list("pk", flat=True))
    listed = Track.objects.filter(listed_in__isnull=False, seen_at__lt=before, claim__person__in=staff)
    with transaction.atomic():
        for track in _free(listed.exclude(resident__in=staff)).only("claim"):
            track.claim |= {"person": None, "log_odds": 0, "named": False}
            track.save(update_fields=["claim"])
        recent = Track.objects.filter(started_at__gt=before - CORRECTED_WITHIN, seen_at__lt=before)
        Track.objects.filter(id__in=_free(recent.filter(undo__resident_id__in=staff)).values("id")).update(undo=None)


def _free(tracks: QuerySet[Track]) -> QuerySet[Track]:
    """Those that a worker has in hand wait for the next minute."""
    return tracks.select_for_update(no_key=True, skip_locked=True)
