"""How a missing resident may have left, and with whom."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from care.doors.beside import HIDDEN_FOR, gone_beside, maybe_pushed
from care.models import Alert, Passage, Resident, Track
from care.records import timeline
from care.records.finding import LOOK_BACK

STILL_IN_SIGHT = timedelta(minutes=1)  # through an open door, after going out by it


@dataclass(frozen=True)
class Departure:
    passage: Passage
    tracks: list[Track]  # of everyone who was at the door, theirs first


def departures(resident: Resident, last: Track | None) -> list[Departure]:
    """One for each alert, the newest first. `last` is their latest sighting."""
    exits = _own_exits(resident, last) or _exit_as_they_vanished(last)
    return [_departure(passage, resident, last) for passage in {each.alert_id: each for each in exits}.values()]


def _departure(passage: Passage, resident: Resident, last: Track | None) -> Departure:
    with_alert = Track.objects.light().filter(passages__alert=passage.alert_id).order_by("passages__pk")
    vanished = [last] if last and last.camera_id and abs(last.seen_at - passage.at) <= HIDDEN_FOR else []
    tracks = [passage.track, *with_alert, *gone_beside([passage])[passage], *maybe_pushed(passage), *vanished]
    return Departure(passage, sorted(dict.fromkeys(tracks), key=lambda track: track.resident_id != resident.pk))


def _own_exits(resident: Resident, last: Track | None) -> list[Passage]:
    """A later name indoors may be wrong, so it hides no exit that is unresolved, or from which they are missing."""
    exits = timeline.passages(resident).filter(way=Passage.Way.OUT, alert__isnull=False)
    unresolved = Alert.objects.open()
    missing_since = unresolved.filter(kind=Alert.Kind.MISSING, resident=resident).values("at")
    live = Q(alert__in=unresolved) | Q(alert__at__in=missing_since)
    since = last.seen_at - STILL_IN_SIGHT if last else timezone.now() - LOOK_BACK
    return list(exits.filter(live | Q(at__gte=since)))


def _exit_as_they_vanished(last: Track | None) -> list[Passage]:
    """Someone in a wheelchair may be hidden by their pusher all the way to the door, and have no exit of their own."""
    if last is None or last.camera_id is None:
        return []
    there = Passage.objects.filter(track__camera=last.camera_id, way=Passage.Way.OUT, mistaken=False)
    then = there.filter(at__range=(last.seen_at - HIDDEN_FOR, last.seen_at + HIDDEN_FOR), alert__isnull=False)
    return list((then if last.wheelchair else then.filter(alone=False)).order_by("-at")[:1])
