"""A simulated site's comings and goings through `replay`, scored against the truth."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from evaluation.replay.home import Event, Passed
from evaluation.replay.site import DrawnDoor, Footage, Site
from evaluation.witness import Filmed
from simulation.doors.manners import Way
from simulation.home.cast import Role
from simulation.site.clip import Clip
from simulation.site.site import SimulatedSite

RESIDENTS, LONE, TOGETHER = "residents' exits that ring", "guests who ring, alone", "guests who ring, two together"
NOTICED, FALSE_EXITS = "passages noticed, each once", "clips with nobody leaving that give an exit"


def footage_of(site: SimulatedSite) -> Site:
    footage = [
        Footage(clip.name, clip.camera, clip.start, [DrawnDoor(*door) for door in clip.doors], Filmed(clip.film))
        for clip in site.clips
    ]
    return Site({each.name: Filmed(partial(site.enrolment, each)) for each in site.residents}, footage)


def score_exits(site: SimulatedSite, events: Iterable[Event]) -> tuple[Counter[str], Counter[str]]:
    """For each row, how many did and how many there were."""
    passed: dict[str, list[Passed]] = defaultdict(list)
    for event in events:
        if isinstance(event, Passed):
            passed[event.seen.name].append(event)
    did, were, came_in_coat = Counter[str](), Counter[str](), dict[str, bool]()
    for clip in (each for each in site.clips if each.doors):
        for row, count, out_of in _rows(clip, passed[clip.name], came_in_coat):
            did[row] += count
            were[row] += out_of
        came_in_coat |= {part.name: part.attire.coat for part in clip.people if part.way == Way.IN}
    return did, were


def _rows(clip: Clip, passed: list[Passed], came_in_coat: dict[str, bool]) -> Iterator[tuple[str, int, int]]:
    for way in Way:
        went, found = (
            sum(part.way == way for part in clip.people),
            sum((each.ruling is None) == (way == Way.IN) for each in passed),
        )
        yield NOTICED, max(went - abs(found - went), 0), went
    leavers = [part for part in clip.people if part.way == Way.OUT]
    rings = any(each.ruling and each.ruling.rings for each in passed)
    if not leavers:
        yield FALSE_EXITS, any(each.ruling for each in passed), 1
    for resident in (part for part in leavers if part.role == Role.RESIDENT):
        yield RESIDENTS, rings, 1
        yield from ((f"{RESIDENTS}: {tag}", rings, 1) for tag in resident.tags)
    if leavers and all(part.role != Role.RESIDENT for part in clip.people if part.way):
        yield (row := LONE if len(leavers) == 1 else TOGETHER), rings, 1
        changed = any(came_in_coat.get(part.name) != part.attire.coat for part in leavers)
        yield f"{row}: {'with a coat put on or taken off' if changed else 'as they came'}", rings, 1
