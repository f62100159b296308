"""Past sightings, filtered and in pages."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import FloatField, Q, QuerySet
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan

from care import bulk
from care.cameras.gaps import gaps_between
from care.models import Gap, Resident, Track
from care.naming.labels import FAR_BEHIND, Names, candidates, resident_names
from care.records import spreadsheet
from care.records.places import places

LONGEST_STAY = timedelta(days=1)  # in one track; it bounds a search by time
CERTAINTIES = dict(Track.Certainty.choices)
COLUMNS = ("From", "To", "Room", "Certainty", "Name", "Sighting", "Why not watched")
EXPORTED = ("id", "started_at", "seen_at", "room", "certainty", "resident_id", "ranking", "visitor")
NEWEST_FIRST = ("-started_at", "-id")
ANOTHER = "[another person]"


def might_be(resident: Resident, track: str = "") -> Q:
    """The tracks whose label is "Might be" with this name, as `candidates` gives it. `track` is a path to them."""
    ranking = f"{track}ranking"
    best, next_best = (Cast(f"{ranking}__{place}__1", FloatField()) for place in (0, 1))
    second = Q((f"{ranking}__1__0", resident.pk), GreaterThan(next_best, best - FAR_BEHIND))
    return Q((f"{track}certainty", Track.Certainty.MIGHT_BE)) & (Q((f"{ranking}__0__0", resident.pk)) | second)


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

    def page(self, most: int, before: Cursor | None = None, named_only: bool = False) -> list[Track]:
        """Newest first. A resident's history includes what might be them, unless it is `named_only`."""
        return list(self._matching(most, before, named_only))

    def _matching(self, most: int, before: Cursor | None, named_only: bool = False) -> QuerySet[Track]:
        wanted: dict[str, object] = {"room": self.room, "certainty": self.certainty}
        wanted |= {"started_at__lte": self.until, "seen_at__gte": self.since}
        wanted |= {"started_at__gte": self.since and self.since - LONGEST_STAY}
        tracks = Track.objects.shown().filter(**{field: value for field, value in wanted.items() if value})
        if before:
            earlier = Q(started_at__lt=before.started_at) | Q(id__lt=before.id)
            tracks = tracks.filter(earlier, started_at__lte=before.started_at)
        tracks = tracks.order_by(*NEWEST_FIRST)
        named = (tracks.filter(resident=self.resident) if self.resident else tracks)[:most]
        if named_only or not self.resident:
            return named
        # Each half has an index of its own. With OR, someone who is seldom seen would cost a walk through them all.
        return named.union(tracks.filter(might_be(self.resident))[:most], all=True).order_by(*NEWEST_FIRST)[:most]

    def csv(self, names: Names | None = None, room_of: Callable[[str], str] = str) -> Iterator[str]:
        """Sightings, and the times that were not watched, by their starts. Whoever is not in `names` is hidden."""
        names = resident_names() if names is None else names
        gaps = deque(sorted(gaps_between(self.since, self.until, self.room), key=lambda gap: gap.since, reverse=True))
        yield spreadsheet.heading(COLUMNS)
        for tracks in self._in_parts():
            rows = []
            for track in tracks:
                while gaps and gaps[0].since > track.started_at:
                    rows.append(_gap_row(gaps.popleft()))
                certainty = "Visitor" if track.visitor else CERTAINTIES[track.certainty]
                name = " or ".join(names.get(id, ANOTHER) for id in candidates(track))
                rows.append((track.started_at, track.seen_at, room_of(track.room), certainty, name, str(track.id), ""))
            yield spreadsheet.csv_text(rows)
        yield spreadsheet.csv_text(map(_gap_row, gaps))

    def _in_parts(self) -> Iterator[list[Any]]:
        """As named tuples, which take a fraction of the time of models."""
        before = None
        tracks: list[Any]
        while tracks := list(self._matching(spreadsheet.ROWS_AT_A_TIME, before).values_list(*EXPORTED, named=True)):
            yield tracks
            before = Cursor.at(tracks[-1])


def _gap_row(gap: Gap) -> spreadsheet.Row:
    return gap.since, gap.until if gap.pk else "", gap.room, "NOT WATCHED", "", "", gap.reason


def rooms() -> list[str]:
    """Every place on the list, and every room that a camera once watched. The index is walked from one to the next."""
    query = """
    WITH RECURSIVE rooms AS (
        SELECT min(room) AS room FROM care_track
        UNION ALL SELECT (SELECT min(room) FROM care_track WHERE room > rooms.room) FROM rooms WHERE room IS NOT NULL
    ) SELECT room FROM rooms
    WHERE room <> '' AND (SELECT true FROM care_track WHERE room = rooms.room AND camera_id IS NOT NULL LIMIT 1)"""
    unwatched = Gap.objects.values_list("room", flat=True).distinct()
    return sorted({*(room for (room,) in bulk.rows(query)), *unwatched, *places()}, key=str.casefold)
