"""A garden's timer is an alert that stays pending until its time is up, so it needs no process to run it."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.errors import UserError
from care import push
from care.doors.returns import CLEAR_OF_DOOR
from care.models import Alert, Passage, Track, User
from care.records import audit

GARDEN = "Garden"  # as a place in which someone is seen
MORE_TIME = timedelta(minutes=15)  # as long as a snooze


def timers() -> QuerySet[Alert]:
    return Alert.objects.pending().filter(kind=Alert.Kind.GARDEN)


def check_gardens() -> bool:
    """End the timer, or the alert, of whoever has come back. Returns whether anything changed."""
    changed, unsettled = False, Alert.objects.filter(kind=Alert.Kind.GARDEN, cancelled=False, resolved_at=None)
    for passage in Passage.objects.filter(alert__in=unsettled).select_related("track").defer("track__template"):
        if _came_back(passage):
            changed, alert = True, unsettled.filter(pk=passage.alert_id or 0)
            if not _cancel(alert):
                alert.update(resolved_at=timezone.now(), outcome=Alert.Outcome.SEEN)
    return changed


def end_timer(timer: Alert, by: User) -> None:
    if _cancel(Alert.objects.filter(pk=timer.pk)):
        audit.note(by, f"Ended the garden timer of alert {timer.pk}")
        push.changed()
    else:
        _check_not_raised(timer)


def extend_timer(timer: Alert, by: User) -> None:
    """It counts from now, so a double tap gives no more than one."""
    until = timezone.now() + MORE_TIME
    if timers().filter(pk=timer.pk, announced="", raised_at__lt=until).update(raised_at=until):
        audit.note(by, f"Extended the garden timer of alert {timer.pk}")
        push.changed()
    else:
        _check_not_raised(timer)


def _cancel(alerts: QuerySet[Alert]) -> bool:
    return bool((alerts & timers()).filter(announced="").update(cancelled=True, finished=True))


def _check_not_raised(timer: Alert) -> None:
    if Alert.objects.open().filter(pk=timer.pk).exists():
        raise UserError("That timer has run out. Record what happened on its alert.")


def _came_back(passage: Passage) -> bool:
    """A name seen indoors will do. A likeness to the leaver will do only for someone who was seen to come in."""
    leaver, same = passage.track, Q(id=passage.track_id)
    if leaver.occupant is not None:
        same |= Q(occupant=leaver.occupant)
    if leaver.resident_id:
        same |= Q(resident=leaver.resident_id)
    arrivals = Passage.objects.filter(way=Passage.Way.IN, at__gt=passage.at)
    came_in = Track.objects.filter(same, id__in=arrivals.values("track"))
    if not passage.alone:  # One of a pair coming in says nothing of the other.
        return came_in.filter(in_company=True).exists()
    named = Track.objects.filter(resident=leaver.resident_id or 0, started_at__gt=passage.at + CLEAR_OF_DOOR)
    return came_in.exists() or named.exclude(room__icontains=GARDEN).exists()
