"""A carer's word on a sighting. It takes back whatever was learned from the old name.

A word that contradicts the name of its occupant splits that one track off, unless it is said `on_all` of them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from care import push, queue
from care.models import Resident, Site, Template, Track, User
from care.records import audit

WORD = ("certainty", "resident_id", "confirmed_by_id", "denied", "visitor", "word_on_all", "ranking", "hidden")


def confirm(track: Track, resident: Resident, by: User, on_all: bool = False) -> None:
    with _correcting(track, on_all) as track:
        track.resident, track.certainty, track.confirmed_by = resident, Track.Certainty.CONFIRMED, by
        track.denied = [id for id in track.denied if id != resident.pk]
        track.visitor, track.hidden = False, resident.staff
        audit.note(by, f"Confirmed sighting {track}", None if resident.staff else resident)


def deny(track: Track, resident: Resident, by: User, on_all: bool = False) -> None:
    """It is remembered, so that later looks cannot bring the name back."""
    with _correcting(track, on_all) as track:
        track.denied = sorted({*track.denied, resident.pk})
        track.ranking = [entry for entry in track.ranking if entry[0] != resident.pk]
        if track.resident_id in (resident.pk, None) and not track.visitor:
            _unname(track)
        audit.note(by, f"Said that sighting {track} is someone else", resident)


def call_visitor(track: Track, by: User, on_all: bool = False) -> None:
    with _correcting(track, on_all) as track:
        audit.note(by, f"Said that sighting {track} is a visitor", track.resident_id)
        _unname(track)
        track.visitor, track.confirmed_by, track.ranking = True, by, []


def undo(track: Track, by: User) -> None:
    """Takes back the latest word. A carer's own sighting goes with the word that made it."""
    with _correcting(track, undoable=False) as track:
        before, track.undo = track.undo, None
        audit.note(by, f"Undid the last word on sighting {track}", track.resident_id)
        for field, value in (before or {}).items():
            setattr(track, field, value)
        if track.resident_id and not Resident.objects.filter(pk=track.resident_id).exists():
            _unname(track)


def same_occupant(track: Track) -> int:
    """How many other sightings are taken to be of the same person, in the same clothes."""
    if track.occupant is None:
        return 0
    return Track.objects.filter(occupant=track.occupant).exclude(pk=track.pk).count()


def seen_just_now(resident: Resident, place: str, by: User) -> Track:
    now, gone = timezone.now(), {"resident_id": None, "certainty": Track.Certainty.UNIDENTIFIED, "hidden": True}
    said = {"resident": resident, "certainty": Track.Certainty.CONFIRMED, "confirmed_by": by, "undo": gone}
    track = Track.objects.create(id=uuid4(), room=place, started_at=now, seen_at=now, ended=True, **said)
    audit.note(by, f"Recorded sighting {track}", resident)
    push.changed()
    return track


def _unname(track: Track) -> None:
    track.resident, track.certainty, track.confirmed_by = None, Track.Certainty.UNIDENTIFIED, None
    track.hidden = False


@contextmanager
def _correcting(track: Track, on_all: bool = False, undoable: bool = True) -> Iterator[Track]:
    """A worker then judges it again, and the tracks that were named through it."""
    with transaction.atomic():
        track = Track.objects.light().select_for_update(no_key=True).get(pk=track.pk)
        before = {field: getattr(track, field) for field in WORD}
        track.word_on_all = on_all if undoable else track.word_on_all
        yield track
        if undoable and any(getattr(track, field) != value for field, value in before.items()):
            track.undo = before
        track.needs_judging, track.teaches = True, False
        track.save()
        if Template.objects.filter(source=track).exclude(resident=track.resident_id).delete()[0]:
            Site.set(outfit_metric=None)
            Site.gallery_changed()
    push.changed()
    transaction.on_commit(lambda: queue.send("settle"))
