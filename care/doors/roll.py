"""What the home's records say of its residents, as the register and the exit rule take it."""

import math
from datetime import datetime, timedelta

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.exit_rule import Absence, Roll
from care.models import Alert, Outing, Passage, Resident, Track

REMEMBERED = timedelta(days=2)  # longer than the register keeps any occupant


def read_roll() -> Roll:
    lately = timezone.now() - REMEMBERED
    residents = dict(Resident.objects.filter(staff=False).values_list("pk", "cannot_walk"))
    seated = {id for id, cannot_walk in residents.items() if cannot_walk}
    return Roll(set(residents), seated, _absences(lately), _seen_s(lately))


def guarded(despite_snooze: bool = False) -> QuerySet[Resident]:
    """Those who must not leave alone."""
    residents = Resident.objects.filter(staff=False, may_leave_alone=False)
    return residents if despite_snooze else residents.exclude(snoozed_until__gt=timezone.now())


def _absences(lately: datetime) -> list[Absence]:
    outings = Outing.objects.filter(Q(ended_at=None) | Q(ended_at__gt=lately))
    missing = Alert.objects.filter(Q(resolved_at=None) | Q(resolved_at__gt=lately), kind=Alert.Kind.MISSING)
    fetched = Alert.objects.filter(kind=Alert.Kind.EXIT, outcome=Alert.Outcome.BROUGHT_BACK, at__gt=lately)
    times = [
        *outings.values_list("resident", "signed_out_at", "ended_at"),
        *(missing | fetched).filter(resident__isnull=False).values_list("resident", "at", "resolved_at"),
    ]
    return [Absence(id, since.timestamp(), until.timestamp() if until else math.inf) for id, since, until in times]


def _seen_s(lately: datetime) -> dict[int, float]:
    """Being brought back, or recorded as back, makes a confirmed sighting too. One that went out shows nobody in."""
    left = Passage.objects.filter(track=OuterRef("pk"), way=Passage.Way.OUT, garden=False, mistaken=False)
    confirmed = Track.objects.filter(~Exists(left), certainty=Track.Certainty.CONFIRMED, started_at__gt=lately)
    latest = confirmed.filter(resident__staff=False).values_list("resident").annotate(at=Max("seen_at"))
    return {id: at.timestamp() for id, at in latest}
