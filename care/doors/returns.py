"""Watch over residents who are out. The alarm process does it, so it needs no worker."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from care.doors.turns import in_turn
from care.models import Alert, Outing, Passage, Track
from care.naming.labels import candidates

CLEAR_OF_DOOR = timedelta(seconds=10)  # until then a camera may still see a leaver, through the doorway
ASK_AGAIN_AFTER = timedelta(minutes=10)  # or a look-alike in view would bring the question straight back
ARRIVALS_READ_FOR = timedelta(hours=1)  # by then an arrival has whatever name it will get


def check_outings() -> bool:
    """Returns whether anything changed."""
    now = timezone.now()
    return any([_raise_overdue(now), *(_ask(outing, now) for outing in Outing.objects.open().filter(seen_in=None))])


def _raise_overdue(now: datetime) -> bool:
    raised = Alert.objects.filter(outing=OuterRef("pk"), kind=Alert.Kind.OVERDUE, resolved_at=None)
    overdue = Outing.objects.open().filter(~Exists(raised), due_at__lte=now)
    if not overdue.exists():
        return False
    with in_turn():
        for outing in overdue:
            about = {"resident_id": outing.resident_id, "outing": outing}
            Alert.objects.create(kind=Alert.Kind.OVERDUE, at=outing.due_at, raised_at=now, **about)
    return True


def _ask(outing: Outing, now: datetime) -> bool:
    """Their not-seen alert is off on a carer's word alone, so ask whenever that word is in doubt."""
    track = _arrival(outing, now) or _sighting(outing)
    never_left = now > outing.leave_by and not (outing.left_at or outing.still_out_at or outing.asked_at)
    if not (track or never_left):
        return False
    as_read = Outing.objects.open().filter(pk=outing.pk, left_at=outing.left_at, still_out_at=outing.still_out_at)
    return bool(as_read.update(asked_at=now, seen_in=track))


def _arrival(outing: Outing, now: datetime) -> Track | None:
    """At a door, "might be" is reason enough."""
    times = outing.signed_out_at, outing.left_at, outing.still_out_at, now - ARRIVALS_READ_FOR
    arrivals = Passage.objects.filter(way=Passage.Way.IN, garden=False, at__gt=max(filter(None, times)))
    tracks = Track.objects.filter(id__in=arrivals.values("track")).only("certainty", "resident", "ranking")
    return next((track for track in tracks if outing.resident_id in candidates(track)), None)


def _sighting(outing: Outing) -> Track | None:
    since = outing.left_at + CLEAR_OF_DOOR if outing.left_at else outing.leave_by
    since = max(since, outing.still_out_at + ASK_AGAIN_AFTER) if outing.still_out_at else since
    return Track.objects.light().filter(resident=outing.resident_id, seen_at__gt=since).order_by("-seen_at").first()
