"""Past sightings, filtered and in pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from care import bulk
from care.models import Camera, Resident, Track
from care.naming.labels import Names, candidates, resident_names
from care.records.spreadsheet import csv_text

LONGEST_STAY = timedelta(days=1)  # in one track; it bounds a search by time
CERTAINTIES = dict(Track.Certainty.choices)
EXPORT_ROWS = 2000
COLUMNS = ("From", "To", "Room", "Certainty", "Name", "Sighting")
EXPORTED = ("id", "started_at", "seen_at", "room", "certainty", "resident_id", "ranking", "visitor")


@dataclass(frozen=True)
class Cursor:
    """A place in the history. Going on from one costs the same on the last page as on the first."""

    started_at: datetime
    id: UUID

    @classmethod
    def at(cls, track: Track) -> "Cursor":
        return cls(track.started_at, track.id)

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        moment, _, id = text.partition("_")
        return cls(datetime.strptime(moment, "%Y%m%dT%H%M%S.%f%z"), UUID(id))

    def __str__(self) -> str:
        return f"{self.started_at.astimezone(UTC):%Y%m%dT%H%M%S.%f}Z_{self.id.hex}"


@dataclass(frozen=True)
class Search:
    resident: Resident | None = None
    room: str = ""
    certainty: str = ""
    since: datetime | None = None
    until: datetime | None = None

    def page(self, most: int, before: Cursor | None = None) -> list[Track]:
        """Newest first."""
        return list(self._matching(before)[:most])

    def _matching(self, before: Cursor | None) -> QuerySet[Track]:
        wanted: dict[str, object] = {"resident": self.resident, "room": self.room, "certainty": self.certainty}
        wanted |= {"started_at__lte": self.until, "seen_at__gte": self.since}
        wanted |= {"started_at__gte": self.since and self.since - LONGEST_STAY}
        tracks = Track.objects.shown().filter(**{field: value for field, value in wanted.items() if value})
        if before:
            earlier = Q(started_at__lt=before.started_at) | Q(id__lt=before.id)
            tracks = tracks.filter(earlier, started_at__lte=before.started_at)
        return tracks.order_by("-started_at", "-id")

    def csv(self, names: Names | None = None) -> Iterator[str]:
        names = resident_names() if names is None else names
        yield "\ufeff" + csv_text([COLUMNS])  # Excel reads UTF-8 only after this mark.
        before, zone = None, timezone.get_current_timezone()
        tracks: list[Any]  # Named tuples, which take a fraction of the time of models.
        while tracks := list(self._matching(before).values_list(*EXPORTED, named=True)[:EXPORT_ROWS]):
            yield csv_text(
                (
                    track.started_at.astimezone(zone).isoformat(" ", "seconds"),
                    track.seen_at.astimezone(zone).isoformat(" ", "seconds"),
                    track.room,
                    "Visitor" if track.visitor else CERTAINTIES[track.certainty],
                    " or ".join(names[id] for id in candidates(track) if id in names),
                    str(track.id),
                )
                for track in tracks
            )
            before = Cursor.at(tracks[-1])


def rooms() -> list[str]:
    """Every room that has a sighting or a camera. The index is walked from one room to the next."""
    query = """
    WITH RECURSIVE rooms AS (
        SELECT min(room) AS room FROM care_track
        UNION ALL SELECT (SELECT min(room) FROM care_track WHERE room > rooms.room) FROM rooms WHERE room IS NOT NULL
    ) SELECT room FROM rooms WHERE room <> ''"""
    watched = Camera.objects.filter(retired=False).values_list("room", flat=True)
    return sorted({*(room for (room,) in bulk.rows(query)), *watched}, key=str.casefold)
