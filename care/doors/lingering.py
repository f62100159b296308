"""A quiet word that a resident is waiting at a door. It is no alert, and it never controls a lock."""

from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from capture.messages import Lingered
from care.doors.roll import guarded
from care.doors.turns import in_turn
from care.intake.events import Opened
from care.models import Camera, Channel, Delivery, Lingering, Outing, Passage

NEWS_FOR = timedelta(minutes=1)  # a later name, or a later chime, would send a carer to an empty doorway
SHOWN_FOR = timedelta(minutes=2)  # to notice it and walk there
ONE_EPISODE = timedelta(minutes=5)  # someone who paces comes back to the door sooner than this


def commit_lingerings(camera: Camera, opened: Opened) -> None:
    """Once their tracks exist."""
    for each in opened.events:
        if isinstance(each.event, Lingered) and (door := camera.doors.filter(pk=each.event.door).first()):
            key = {"track_id": each.event.track, "boot": each.key[0], "sequence": each.key[1]}
            Lingering.objects.get_or_create(**key, defaults={"door": door, "door_name": door.name, "at": each.at})


def check_lingering() -> bool:
    """Returns whether there is anything new to show. A track may be named some time after it lingered."""
    fresh = _of_concern().filter(resident=None, at__gt=timezone.now() - NEWS_FOR)
    if not fresh.exists():
        return False
    with in_turn():
        for lingering in fresh.annotate(named=F("track__resident")).order_by("at"):
            near = Q(at__range=(lingering.at - ONE_EPISODE, lingering.at + ONE_EPISODE))
            same_episode = Lingering.objects.filter(near, door=lingering.door_id, resident=lingering.named).exists()
            lingering.resident_id, lingering.begins_episode = lingering.named, not same_episode
            lingering.save(update_fields=["resident", "begins_episode"])
            for channel in [] if same_episode else Channel.objects.filter(chime=True):
                Delivery.of(Delivery.Event.LINGERING, channel, lingering=lingering).save()
    return True


def shown() -> QuerySet[Lingering]:
    """It goes with its name, if that is corrected."""
    lately = timezone.now() - SHOWN_FOR
    return _of_concern().filter(begins_episode=True, at__gt=lately, resident=F("track__resident"))


def _of_concern() -> QuerySet[Lingering]:
    """Not someone who has since gone through the door, nor someone signed out who waits for their companion."""
    gone = Passage.objects.filter(
        track__resident=OuterRef("track__resident"), way=Passage.Way.OUT, at__gte=OuterRef("at")
    )
    expected = Outing.objects.open().filter(resident=OuterRef("track__resident"), left_at=None, asked_at=None)
    expected = expected.filter(leave_by__gte=OuterRef("at"))
    return Lingering.objects.filter(~Exists(gone), ~Exists(expected), track__resident__in=guarded(timezone.now()))
