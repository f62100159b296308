"""What pages say quietly: nothing here sounds or escalates."""

from dataclasses import dataclass

from care.doors import arrivals, lingering
from care.models import Lingering, Outing, Passage, Track
from care.naming.labels import label, resident_names

HEAVY = ("template", "silhouette")
MOST_BUTTONS = 3  # fit across a phone; more names go in a list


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
    out: set[int]  # every resident who is signed out

    @property
    def buttons(self) -> list[tuple[int, str]]:
        """Among many, those who are expected back."""
        if len(self.residents) <= MOST_BUTTONS:
            return self.residents
        return [each for each in self.residents if each[0] in self.out][:MOST_BUTTONS]

    @property
    def unseen(self) -> list[tuple[int, str]]:
        """Those who are in doubt only until a carer sees them indoors."""
        return [each for each in self.residents if each[0] not in self.out]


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
    out = set(Outing.objects.open().values_list("resident", flat=True)) if came_in else set()
    for arrival in came_in:
        if residents := [(id, names[id]) for id in arrival.may_be or [] if id in names]:
            found.append(WhoCameIn(arrival, sorted(residents, key=lambda each: each[1].casefold()), out))
    return found
