"""Where each resident was last seen, and who is in each room."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from care.models import Outing, Resident, Template, Track
from care.models.tracks import IN_VIEW_FOR

BOARD_FIELDS = [
    "room",
    "camera",
    "started_at",
    "seen_at",
    "ended",
    "certainty",
    "resident",
    "best_look",
    "visitor",
    "hidden",
]


@dataclass(frozen=True)
class Whereabouts:
    resident: Resident
    track: Track | None
    enrolled: bool
    outing: Outing | None  # that is open


def in_view() -> QuerySet[Track]:
    """Oldest first."""
    lately = timezone.now() - IN_VIEW_FOR
    return Track.objects.light().filter(ended=False, seen_at__gt=lately).order_by("started_at", "id")


def whereabouts() -> list[Whereabouts]:
    """Of two cameras that see someone at once, the one that saw them first is kept, so the room does not flap."""
    theirs = Track.objects.filter(resident=OuterRef("pk"))
    residents = list(
        Resident.objects.filter(staff=False).annotate(
            latest=Subquery(theirs.order_by("-seen_at").values("id")[:1]),
            enrolled=Exists(Template.objects.filter(resident=OuterRef("pk"))),
        )
    )
    tracks = {track.resident_id: track for track in in_view().exclude(resident=None).only(*BOARD_FIELDS).reverse()}
    latest = [resident.latest for resident in residents if resident.latest and resident.pk not in tracks]
    tracks |= {track.resident_id: track for track in Track.objects.filter(id__in=latest).only(*BOARD_FIELDS)}
    outings = {outing.resident_id: outing for outing in Outing.objects.open()}
    return [Whereabouts(each, tracks.get(each.pk), each.enrolled, outings.get(each.pk)) for each in residents]


def by_room() -> dict[str, list[Track]]:
    """Who is in view now. Someone whom two cameras have named shows once."""
    rooms, named = defaultdict(list), set()
    for track in in_view():
        if not track.hidden and track.resident_id not in named:
            rooms[track.room].append(track)
            named |= {track.resident_id} - {None}
    return rooms
