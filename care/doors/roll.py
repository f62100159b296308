"""What the home's records say of its residents, as the register and the exit rule take it."""

import math
from datetime import datetime, timedelta

from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.exit_rule import Absence, Roll
from care.doors import snoozes
from care.models import Alert, Outing, Passage, Resident, Template, Track

REMEMBERED = timedelta(days=2)  # longer than the register keeps any occupant
MOVES_IN_WITHIN = timedelta(days=1)  # of being added; any longer, and a list that is imported keeps the door ringing


def read_roll() -> Roll:
    lately = timezone.now() - REMEMBERED
    residents = dict(Resident.objects.filter(staff=False).values_list("pk", "cannot_walk"))
    seated = {id for id, cannot_walk in residents.items() if cannot_walk}
    seen = _seen_indoors(lately).values_list("resident").annotate(at=Max("seen_at"))
    seen_s = {id: at.timestamp() for id, at in seen}
    return Roll(set(residents), seated, [*_absences(lately), *_before_moving_in(lately)], seen_s)


def guarded(at: datetime | None) -> set[int]:
    """Those who must not leave alone, less any whom a snooze covered `at` that moment."""
    residents = Resident.objects.filter(staff=False, may_leave_alone=False).values_list("pk", "snoozed_until")
    return {id for id, until in residents if not (at and snoozes.covers(until, at))}


def _absences(lately: datetime) -> list[Absence]:
    outings = Outing.objects.filter(Q(ended_at=None) | Q(ended_at__gt=lately))
    missing = Alert.objects.filter(Q(resolved_at=None) | Q(resolved_at__gt=lately), kind=Alert.Kind.MISSING)
    fetched = Alert.objects.filter(kind=Alert.Kind.EXIT, outcome=Alert.Outcome.BROUGHT_BACK, at__gt=lately)
    times = [
        *outings.values_list("resident", "signed_out_at", "ended_at"),
        *(missing | fetched).filter(resident__isnull=False).values_list("resident", "at", "resolved_at"),
    ]
    return [Absence(id, since.timestamp(), until.timestamp() if until else math.inf) for id, since, until in times]


def _before_moving_in(lately: datetime) -> list[Absence]:
    """Someone new is outside until the first sign of them indoors, or their own arrival would vouch for them."""
    added = dict(Resident.objects.filter(staff=False, added_at__gt=lately).values_list("pk", "added_at"))
    if not added:
        return []
    signs = [
        *_seen_indoors(lately).filter(resident__in=added).values_list("resident").annotate(at=Min("seen_at")),
        *Template.objects.filter(resident__in=added, answer=None)
        .values_list("resident")
        .annotate(at=Min("created_at")),
        *((id, at + MOVES_IN_WITHIN) for id, at in added.items() if at and at + MOVES_IN_WITHIN < timezone.now()),
    ]
    until_s = dict.fromkeys(added, math.inf)
    for id, at in signs:
        until_s[id] = min(until_s[id], at.timestamp())
    return [Absence(id, -math.inf, until, signed_in=False) for id, until in until_s.items()]


def _seen_indoors(lately: datetime) -> QuerySet[Track]:
    """Being brought back, or recorded as back, makes a confirmed sighting too. One that went out shows nobody in.

    Nor does a name for a whole occupant, from a picture: if it were wrong, their own arrival would vouch for them.
    """
    left = Passage.objects.filter(track=OuterRef("pk"), way=Passage.Way.OUT, garden=False)
    confirmed = Track.objects.filter(~Exists(left), certainty=Track.Certainty.CONFIRMED, started_at__gt=lately)
    return confirmed.filter(resident__staff=False, word_on_all=False)
