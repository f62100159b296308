"""One resident's day, and how they look."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from statistics import median

from django.db.models import Q, QuerySet
from django.utils import timezone

from care.models import Outing, Passage, Resident, Track
from care.records.history import LONGEST_STAY, might_be

ONE_STAY = timedelta(minutes=2)  # sightings in one room that are closer than this are joined


@dataclass
class Stay:
    room: str
    since: datetime
    until: datetime
    track: Track  # the surest

    @property
    def minutes(self) -> int:
        return round((self.until - self.since).total_seconds() / 60)


def day_bounds(day: date) -> tuple[datetime, datetime]:
    start, end = (datetime.combine(day + timedelta(n), time(), timezone.get_current_timezone()) for n in (0, 1))
    return start.astimezone(UTC), end.astimezone(UTC)


def stays(resident: Resident, day: date) -> list[Stay]:
    start, end = day_bounds(day)
    tracks = resident.tracks.filter(seen_at__range=(start, end + LONGEST_STAY), started_at__lt=end)
    found: list[Stay] = []
    for track in tracks.only("resident", "room", "started_at", "seen_at", "certainty", "best_look").order_by(
        "started_at"
    ):
        if found and found[-1].room == track.room and track.started_at - found[-1].until < ONE_STAY:
            found[-1].until = max(found[-1].until, min(track.seen_at, end))
            found[-1].track = track if track.certainty == Track.Certainty.CONFIRMED else found[-1].track
        else:
            found.append(Stay(track.room, max(track.started_at, start), min(track.seen_at, end), track))
    return found


def outings(resident: Resident, day: date) -> list[Outing]:
    start, end = day_bounds(day)
    lasting = Q(ended_at=None) | Q(ended_at__gte=start)
    return list(resident.outings.filter(lasting, signed_out_at__lt=end).order_by("-signed_out_at"))


def passages(resident: Resident) -> QuerySet[Passage]:
    """Those that have their name or might, and those that a carer or an outing says are theirs. Newest first."""
    theirs = Q(track__resident=resident) | might_be(resident, "track__") | Q(outing__resident=resident)
    unnamed = Q(track__resident=None) | Q(track__hidden=True)  # Staff may have been pushing them.
    theirs |= Q(unnamed, alert__resident=resident, quiet=False, outing=None)
    found = Passage.objects.filter(theirs, mistaken=False).select_related("track", "alert")
    return found.defer("track__template", "track__silhouette").order_by("-at")


def latest_outfit(resident: Resident) -> Track | None:
    """The latest sighting of them alone, with light enough for colours."""
    return resident.tracks.light().filter(in_company=False).exclude(top="").order_by("-seen_at").first()


def height_m(resident: Resident) -> float | None:
    heights_m = [each for each in resident.templates.values_list("height_m", flat=True) if each]
    return median(heights_m) if heights_m else None
