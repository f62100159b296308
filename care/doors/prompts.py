"""What pages say quietly: nothing here sounds or escalates."""

from dataclasses import dataclass

from care.doors import arrivals, lingering
from care.models import Lingering, Outing, Passage, Track
from care.naming.labels import label, resident_names

HEAVY = ("template", "silhouette")


@dataclass(frozen=True)
class AtDoor:
    template = "parts/at_door.html"
    lingering: Lingering
    label: str


@dataclass(frozen=True)
class IsBack:
    template = "parts/is_back.html"
    outing: Outing
    name: str
    track: Track | None
    label: str


@dataclass(frozen=True)
class WhoCameIn:
    template = "parts/who_came_in.html"
    arrival: Passage
    residents: list[tuple[int, str]]


Prompt = AtDoor | IsBack | WhoCameIn


def prompts() -> list[Prompt]:
    """The most pressing first."""
    light = [f"track__{field}" for field in HEAVY]
    waiting = list(lingering.shown().select_related("track", "door").defer(*light).order_by("-at"))
    asked = Outing.objects.open().filter(asked_at__isnull=False).select_related("seen_in")
    outings = list(asked.defer(*(f"seen_in__{field}" for field in HEAVY)).order_by("pk"))
    came_in = list(arrivals.unanswered().select_related("track", "door").defer(*light).order_by("-at"))
    names = resident_names() if waiting or outings or came_in else {}
    found: list[Prompt] = [AtDoor(each, label(each.track, names)) for each in waiting]
    for outing in outings:
        track = outing.seen_in
        found.append(IsBack(outing, names.get(outing.resident_id, ""), track, label(track, names) if track else ""))
    for arrival in came_in:
        if residents := [(id, names[id]) for id in arrival.may_be or [] if id in names]:
            found.append(WhoCameIn(arrival, residents))
    return found
