"""Passages in, and the question that a carer is asked when the cameras cannot tell who it was."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.errors import UserError
from analysis.exit_rule import Roll
from capture.messages import CameIn
from care import push
from care.doors import outings
from care.doors.exits import through
from care.doors.roll import read_roll
from care.doors.turns import in_turn
from care.intake.events import Opened
from care.models import Camera, Passage, Resident, Track, User
from care.naming import corrections
from care.records import audit

MEASURED_AFTER = timedelta(seconds=5)  # a track begins at the door, and has no looks until they have walked in
ASKED_FOR = timedelta(hours=1)  # after that, nobody remembers who came in


def commit_arrivals(camera: Camera, opened: Opened) -> None:
    """In the transaction that has locked their tracks."""
    for each in opened.events:
        if isinstance(each.event, CameIn):
            key = {"track_id": each.event.track, "boot": each.key[0], "sequence": each.key[1]}
            door = camera.doors.filter(pk=each.event.door).first()
            Passage.objects.get_or_create(**key, defaults={"way": Passage.Way.IN, "at": each.at, **through(door)})


def weigh_arrivals(in_doubt: Callable[[Track, Roll], Iterable[int]]) -> None:
    """Each is weighed once, so that it is asked about once, and so not before the register has its looks."""
    walked_in = Q(track__ended=True) | Q(at__lt=timezone.now() - MEASURED_AFTER)
    measured = walked_in & Q(track__listed_in__isnull=False)
    if arrivals := list(_recent().filter(measured, may_be__isnull=True).select_related("track")):
        roll = read_roll()
        for arrival in arrivals:
            asked_before = arrival.track.passages.filter(may_be__isnull=False).exists()
            residents = [] if asked_before else sorted(set(in_doubt(arrival.track, roll)))
            if Passage.objects.filter(pk=arrival.pk, may_be__isnull=True).update(may_be=residents) and residents:
                push.changed()


def unanswered() -> QuerySet[Passage]:
    """A carer's word on the sighting, given anywhere, is its answer. So Undo asks it again."""
    return _recent().filter(may_be__0__isnull=False, track__confirmed_by=None, track__hidden=False)


def say_resident(arrival: Passage, resident: Resident, by: User) -> None:
    with in_turn():
        if arrival.track.resident != resident or not arrival.track.confirmed_by_id:
            _check_open(arrival)
            corrections.confirm(arrival.track, resident, by)
            if resident.outings.filter(ended_at=None, signed_out_at__lt=arrival.at).exists():
                outings.record_back(resident, by)


def say_visitor(arrival: Passage, by: User) -> None:
    with in_turn():
        if not arrival.track.visitor:
            _check_open(arrival)
            corrections.call_visitor(arrival.track, by, on_all=True)


def say_unsure(arrival: Passage, by: User) -> None:
    """The door then rings when they leave, as it does with no answer."""
    if unanswered().filter(pk=arrival.pk).update(may_be=[]):
        audit.note(by, f"Could not say who came in, in sighting {arrival.track}")
        push.changed()


def _check_open(arrival: Passage) -> None:
    if not unanswered().filter(pk=arrival.pk).exists():
        raise UserError("That question is already closed. To change who it was, open the sighting in the history.")


def _recent() -> QuerySet[Passage]:
    return Passage.objects.filter(way=Passage.Way.IN, garden=False, at__gt=timezone.now() - ASKED_FOR)
