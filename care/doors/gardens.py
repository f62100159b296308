"""A garden's timer is an alert that stays pending until its time is up, so it needs no process to run it."""

from datetime import timedelta

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from analysis.errors import UserError
from care import push
from care.doors.returns import CLEAR_OF_DOOR
from care.models import Alert, Passage, Track, User
from care.naming import answers
from care.records import audit
from care.records.places import GARDEN

MORE_TIME = timedelta(minutes=15)  # as long as a snooze
CORRECTED_WITHIN = timedelta(hours=1)  # after that, a sighting says little of where anyone is now


def timers() -> QuerySet[Alert]:
    return Alert.objects.pending().filter(kind=Alert.Kind.GARDEN)


def check_gardens() -> bool:
    """End the timer, or the alert, of whoever has come back. Returns whether anything changed."""
    changed, unsettled = _restore(), Alert.objects.filter(kind=Alert.Kind.GARDEN, cancelled=False, resolved_at=None)
    for passage in _passages(unsettled):
        if track := _came_back(passage):
            changed, alert = True, unsettled.filter(pk=passage.alert_id or 0)
            by_name = track if track.resident_id and track.resident_id == passage.track.resident_id else None
            if not _cancel(alert, by_name):
                alert.update(resolved_at=timezone.now(), outcome=Alert.Outcome.SEEN, seen_in=by_name)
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


def _cancel(alerts: QuerySet[Alert], seen_in: Track | None = None) -> bool:
    return bool((alerts & timers()).filter(announced="").update(cancelled=True, finished=True, seen_in=seen_in))


def _check_not_raised(timer: Alert) -> None:
    if Alert.objects.open().filter(pk=timer.pk).exists():
        raise UserError("That timer has run out. Record what happened on its alert.")


def _passages(alerts: QuerySet[Alert]) -> QuerySet[Passage]:
    return Passage.objects.filter(alert__in=alerts).select_related("track").defer("track__template")


def _restore() -> bool:
    """A timer that a name has ended runs again if that name is corrected or undone."""
    now, restored = timezone.now(), 0
    ended = Alert.objects.filter(kind=Alert.Kind.GARDEN, seen_in__seen_at__gt=now - CORRECTED_WITHIN)
    names = dict(ended.values_list("pk", "seen_in__resident"))
    afresh = {"cancelled": False, "finished": False, "resolved_at": None, "outcome": "", "announced": ""}
    for passage in _passages(ended) if names else ():
        if names.get(id := passage.alert_id or 0) != passage.track.resident_id and not _came_back(passage):
            restored += ended.filter(pk=id).update(**afresh, seen_in=None, raised_at=Greatest("raised_at", Value(now)))
    return bool(restored)


def _came_back(passage: Passage) -> Track | None:
    """A name seen indoors will do. A likeness to the leaver will do only for someone who was seen to come in."""
    leaver, named = passage.track, _named_alike(passage.track)
    same = Q(id=leaver.id) | named | (Q() if leaver.occupant is None else Q(occupant=leaver.occupant))
    arrivals = Passage.objects.filter(way=Passage.Way.IN, at__gt=passage.at)
    came_in = Track.objects.light().filter(same, id__in=arrivals.values("track"))
    if not passage.alone:  # One of a pair coming in says nothing of the other.
        return came_in.filter(in_company=True).first()
    indoors = Track.objects.light().filter(named, started_at__gt=passage.at + CLEAR_OF_DOOR)
    return came_in.first() or indoors.exclude(room__icontains=GARDEN).first()


def _named_alike(leaver: Track) -> Q:
    """A tap on a picture may be wrong, so it links nobody to the leaver. A carer who saw them in person is believed."""
    if leaver.resident_id is None:
        return Q(id=None)
    tapped = Track.objects.filter(resident=leaver.resident_id, confirmed_by__isnull=False, occupant__isnull=False)
    occupants = set(tapped.values_list("occupant", flat=True))  # A word on one track names the rest of its occupant.
    trusted = Q(camera=None, confirmed_by__isnull=False)
    if leaver.occupant is not None:
        trusted |= Q(occupant=leaver.occupant)
    on_trial = answers.on_trial().filter(resident=leaver.resident_id).exists()  # Then every such name is from one tap.
    if not (leaver.confirmed_by_id or leaver.occupant in occupants or on_trial):
        trusted |= Q(confirmed_by=None) & ~Q(occupant__in=occupants)
    return Q(resident=leaver.resident_id) & trusted
