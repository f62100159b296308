"""A carer's word on a sighting. It takes back whatever the old name taught, but never a manager's enrolment.

A word that contradicts the name of its occupant splits that one track off, unless it is said `on_all` of them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from analysis.errors import UserError
from care import push, queue
from care.models import Resident, Site, Template, Track, User
from care.naming import answers
from care.records import audit

WORD = (
    "certainty",
    "resident_id",
    "confirmed_by_id",
    "denied",
    "visitor",
    "word_on_all",
    "queried",
    "ranking",
    "hidden",
)
SAID_BY = "said_by"  # in `Track.undo`, beside those fields


def confirm(track: Track, resident: Resident, by: User, on_all: bool = False, queried: bool = False) -> None:
    with _saying(track, by, on_all) as track:
        track.queried = queried or (track.queried and track.resident_id == resident.pk)
        track.resident, track.certainty, track.confirmed_by = resident, Track.Certainty.CONFIRMED, by
        track.denied = [id for id in track.denied if id != resident.pk]
        track.visitor, track.hidden = False, resident.staff
        _note(by, f"Confirmed sighting {track}", resident.pk)


def deny(track: Track, resident: Resident, by: User, on_all: bool = False) -> None:
    """It is remembered, so that later looks cannot bring the name back."""
    with _saying(track, by, on_all) as track:
        track.denied = sorted({*track.denied, resident.pk})
        track.ranking = [entry for entry in track.ranking if entry[0] != resident.pk]
        if track.resident_id in (resident.pk, None) and not track.visitor:
            _unname(track)
        _note(by, f"Said that sighting {track} is someone else", resident.pk)


def call_visitor(track: Track, by: User, on_all: bool = False) -> None:
    with _saying(track, by, on_all) as track:
        _note(by, f"Said that sighting {track} is a visitor", track.resident_id)
        _unname(track)
        track.visitor, track.confirmed_by, track.ranking = True, by, []


def undo(track: Track, by: User) -> None:
    """Takes back the latest word. A carer's own sighting goes with the word that made it."""
    with _changing(track, by) as track:
        if not track.undo:
            raise UserError("There is nothing to undo on this sighting.")
        _note(by, f"Undid the last word on sighting {track}", track.resident_id)
        track.queried = False  # An earlier version's word says nothing of it.
        vars(track).update({field: track.undo[field] for field in WORD if field in track.undo}, undo=None)
        if named := Resident.objects.filter(pk=track.resident_id or 0).first():
            track.hidden = named.staff
        elif track.resident_id:
            _unname(track)


def retract(track: Track, resident: Resident, by: User) -> None:
    """Takes back the name that a sighting had from an enrolment, and says nothing in its place."""
    with _changing(track, by) as track:
        if track.resident_id == resident.pk:
            _unname(track)
        track.undo = None


@contextmanager
def as_shown(track: Track, revision: int) -> Iterator[None]:
    """For a word from a page that may be old. It never replaces one that the page did not show."""
    with transaction.atomic():
        if not Track.objects.filter(pk=track.pk, word_revision=revision).only("id").select_for_update(no_key=True):
            raise UserError("Nothing was changed: this sighting has been corrected since. This is how it stands now.")
        yield


def own_revision(track: Track, by: User) -> int | None:
    """Of the latest word, if it is theirs and can be undone."""
    theirs = Track.objects.filter(pk=track.pk, undo__contains={SAID_BY: by.pk})
    return theirs.values_list("word_revision", flat=True).first()


def same_occupant(track: Track) -> int:
    """How many other sightings are taken to be of the same person, in the same clothes."""
    if track.occupant is None:
        return 0
    return Track.objects.filter(occupant=track.occupant).exclude(pk=track.pk).count()


def seen_just_now(resident: Resident, place: str, by: User) -> Track:
    gone = {"resident_id": None, "certainty": Track.Certainty.UNIDENTIFIED, "hidden": True, SAID_BY: by.pk}
    said = {"resident": resident, "certainty": Track.Certainty.CONFIRMED, "confirmed_by": by, "undo": gone}
    now = timezone.now()
    track = Track.objects.create(id=uuid4(), room=place, started_at=now, seen_at=now, ended=True, **said)
    audit.note(by, f"Recorded sighting {track}", resident)
    push.changed()
    return track


def _note(by: User, action: str, resident_id: int | None) -> None:
    """The audit trail must not become a history of where staff were."""
    audit.note(by, action, Resident.objects.filter(pk=resident_id or 0, staff=False).first())


def _unname(track: Track) -> None:
    track.resident, track.certainty, track.confirmed_by = None, Track.Certainty.UNIDENTIFIED, None
    track.hidden = track.queried = False


@contextmanager
def _saying(track: Track, by: User, on_all: bool) -> Iterator[Track]:
    with _changing(track, by) as track:
        before, track.word_on_all = _word(track), on_all
        yield track
        if _word(track) != before:
            track.undo = before | {SAID_BY: by.pk, "said_s": timezone.now().timestamp()}


@contextmanager
def _changing(track: Track, by: User) -> Iterator[Track]:
    """A worker then judges it again, and the tracks that were named through it."""
    with transaction.atomic():
        track = Track.objects.light().select_for_update(no_key=True).get(pk=track.pk)
        before = _word(track)
        yield track
        track.word_revision += _word(track) != before
        track.needs_judging, track.teaches = True, False
        track.save()
        answers.after_word(track, by)
        if Template.objects.filter(source=track, learned=True).exclude(resident=track.resident_id).delete()[0]:
            Site.set(outfit_metric=None)
            Site.gallery_changed()
    push.changed()
    transaction.on_commit(lambda: queue.send("settle"))


def _word(track: Track) -> dict[str, object]:
    return {field: getattr(track, field) for field in WORD}
