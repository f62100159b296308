"""A door alert never waits for a name. Ingest commits it as pending, and a worker has a moment to cancel it."""

from collections.abc import Callable, Collection
from datetime import datetime, time, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now
from django.utils import timezone

from analysis.look import Posture
from capture.messages import ExitCrossed
from care.cameras import mounting
from care.intake.events import Opened, make_tracks
from care.models import Alert, Camera, Door, Passage, Resident, Track

PENDING_S = 0.4
TOGETHER = timedelta(seconds=4)
NIGHT = time(20), time(8)


def commit_passages(camera: Camera, opened: Opened) -> list[int]:
    """Returns the alerts that have a new passage."""
    alerts = []
    with transaction.atomic():
        Camera.objects.select_for_update(no_key=True).get(pk=camera.pk)  # It may be connected twice for a moment.
        make_tracks(camera, opened)
        doors = camera.doors.in_bulk()
        for received in opened.events:
            assert isinstance(received.event, ExitCrossed)
            key = {"track_id": received.event.track, "boot": received.key[0], "sequence": received.key[1]}
            if not Passage.objects.filter(**key).exists():
                alert = _alert_for(camera, door := doors.get(received.event.exit), received.at)
                Passage.objects.create(alert=alert, door=door, at=received.at, alone=received.event.alone, **key)
                alerts.append(alert.pk)
    return list(dict.fromkeys(alerts))


def _alert_for(camera: Camera, door: Door | None, at: datetime) -> Alert:
    """People who leave together make one alert, unless a carer has already answered it."""
    unanswered = Alert.objects.filter(cancelled=False, resolved_at=None, claimed_at=None, snoozed_until=None)
    together = unanswered.filter(door=door, at__range=(at - TOGETHER, at + TOGETHER)).select_for_update(no_key=True)
    if door and (alert := together.first()):
        together.update(harmless=False)
        return alert
    raised_at = timezone.now() + timedelta(seconds=PENDING_S)
    subject = door.name if door else f"a door of {camera.room}"
    return Alert.objects.create(kind=Alert.Kind.EXIT, at=at, raised_at=raised_at, door=door, subject=subject)


def judge_exit(alert_id: int, excluded_by: Callable[[Track], Collection[int]]) -> None:
    """Cancel a pending alert if the evidence rules out everyone who must not leave alone."""
    passages = list(Passage.objects.filter(alert=alert_id).select_related("track", "alert__door__camera"))
    guarded = [
        resident for resident in Resident.objects.filter(staff=False, may_leave_alone=False) if not resident.snoozed
    ]
    if not passages or not all(_harmless(passage, guarded, excluded_by) for passage in passages):
        return
    alert = passages[0].alert
    others = Passage.objects.filter(alert=OuterRef("pk")).exclude(pk__in=[passage.pk for passage in passages])
    with transaction.atomic():
        Alert.objects.select_for_update(no_key=True).filter(pk=alert_id).first()  # So that no passage joins unseen.
        unchanged = Alert.objects.filter(~Exists(others), pk=alert_id)
        unchanged.update(harmless=True)
        if alert.door and not _fires_for_anyone(alert.door, alert.at):
            unchanged.filter(raised_at__gt=Now(), announced="").update(cancelled=True, finished=True)


def _harmless(passage: Passage, guarded: list[Resident], excluded_by: Callable[[Track], Collection[int]]) -> bool:
    track = passage.track
    # With nobody ruled out there was no usable look, or it may be two people.
    excluded = excluded_by(track) if passage.alone else ()
    # From behind, someone in a wheelchair may be taken to be standing, so one look of another posture is enough.
    walks = not track.looks.exclude(posture=Posture.STANDING).exists()
    return bool(excluded) and all(
        resident.pk != track.resident_id and (resident.pk in excluded or (walks and resident.cannot_walk))
        for resident in guarded
    )


def _fires_for_anyone(door: Door, at: datetime) -> bool:
    """So does one that is not yet tested, so that the installer's own walk tests it."""
    if not mounting.tested(door):
        return True
    night = not NIGHT[1] <= timezone.localtime(at).time() < NIGHT[0]
    wanted = door.for_anyone == Door.ForAnyone.ALWAYS or (door.for_anyone == Door.ForAnyone.NIGHT and night)
    return wanted and not (door.snoozed_until and door.snoozed_until > at)


def note_tested(alert: Alert) -> None:
    """Called as an alert is raised. After a knock it proves nothing, as the line may now lie anywhere in the room."""
    if (door := alert.door) and not alert.late and door.tested_at is None and not mounting.knocked(door):
        Door.objects.filter(pk=door.pk).update(tested_at=alert.at)
