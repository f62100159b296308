"""A door alert never waits for a name. Ingest commits it as pending, and a worker has a moment to cancel it."""

from datetime import datetime, time, timedelta

from django.db import transaction
from django.utils import timezone

from analysis.exit_rule import WAIT_S
from capture.messages import ExitCrossed
from care.cameras import mounting
from care.doors import snoozes
from care.intake.events import Opened, make_tracks
from care.models import Alert, Camera, Door, Passage

TOGETHER = timedelta(seconds=4)  # about as long as a door is held for the next person
NIGHT = time(20), time(8)


def commit_exits(camera: Camera, opened: Opened) -> list[int]:
    """Returns the alerts that have a new passage."""
    alerts = []
    with transaction.atomic():
        Camera.objects.select_for_update(no_key=True).get(pk=camera.pk)  # It may be connected twice for a moment.
        make_tracks(camera, opened)
        doors = camera.doors.in_bulk()
        for received in opened.events:
            if not isinstance(event := received.event, ExitCrossed):
                continue
            key = {"track_id": event.track, "boot": received.key[0], "sequence": received.key[1]}
            if not Passage.objects.filter(**key).exists():
                alert = _alert_for(camera, door := doors.get(event.exit), received.at)
                Passage.objects.create(alert=alert, at=received.at, alone=event.alone, **through(door), **key)
                alerts.append(alert.pk)
    return list(dict.fromkeys(alerts))


def through(door: Door | None) -> dict[str, object]:
    """What a passage keeps of its door, which may be changed later."""
    return {"door": door, "door_name": door.name if door else "", "garden": bool(door and door.garden_time)}


def _alert_for(camera: Camera, door: Door | None, at: datetime) -> Alert:
    """People who leave together make one alert, unless a carer has answered it. In a garden each has a timer."""
    raised_at = timezone.now() + timedelta(seconds=WAIT_S)
    facts = {"at": at, "door": door, "subject": door.name if door else f"a door of {camera.room}"}
    if door and door.garden_time and not rings_for_anyone(door, at):
        return Alert.objects.create(kind=Alert.Kind.GARDEN, raised_at=max(raised_at, at + door.garden_time), **facts)
    unanswered = Alert.objects.filter(cancelled=False, resolved_at=None, claimed_at=None, snoozed_until=None)
    together = unanswered.filter(kind=Alert.Kind.EXIT, door=door, at__range=(at - TOGETHER, at + TOGETHER))
    if door and (alert := together.select_for_update(no_key=True).first()):
        # If it has gone out already, it must go again for this person.
        again = {"roused_at": timezone.now()} if alert.raised_at <= timezone.now() else {}
        Alert.objects.filter(pk=alert.pk).update(harmless=False, **again)
        return alert
    return Alert.objects.create(kind=Alert.Kind.EXIT, raised_at=raised_at, **facts)


def rings_for_anyone(door: Door, at: datetime) -> bool:
    """So does one that is not yet tested, so that the installer's own walk tests it."""
    if not mounting.tested(door):
        return True
    night = not NIGHT[1] <= timezone.localtime(at).time() < NIGHT[0]
    wanted = door.for_anyone == Door.ForAnyone.ALWAYS or (door.for_anyone == Door.ForAnyone.NIGHT and night)
    return wanted and not snoozes.covers(door.snoozed_until, at)
