"""People at the front door, through the pipeline, the exit watch and the rule for dropping an alert."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.look import Look, Posture
from analysis.method import Day, Method, Sighting, describe_all
from capture.exits import ExitWatch, is_alone
from capture.messages import Door
from capture.pipeline import LookCutter, scenes
from simulation.home import layout
from simulation.home.cast import Member, Mobility, Role
from simulation.home.day import Home
from simulation.home.rooms import Room
from simulation.home.schedule import Group, walking_together
from simulation.home.visit import Hands, Visit, walk
from simulation.world.film import Film
from simulation.world.stage import Actor

FPS = 5
CLOSE_BEHIND_M = (0.55, 1.1)
LONE_VISITOR, LONE_CARER, NO_EXIT = "a lone visitor", "a lone carer", ("walking past", "coming in")


@dataclass(frozen=True)
class Crossing:
    alone: bool
    looks: list[Look]  # those that had been sent by then


def cases(home: Home, each: int) -> Iterator[tuple[str, Group]]:
    """Everyone leaves alone once, and there are `each` of every other case."""
    random, out = np.random.default_rng((home.seed, 11, home.day)), layout.OUT_OF_THE_DOOR
    on_foot, wheeled = (
        [member for member in home.enrolled if member.mobility == mobility]
        for mobility in (Mobility.WALKS, Mobility.WHEELCHAIR)
    )
    others = [member for member in home.members if member.role != Role.RESIDENT]

    def any_of(members: Sequence[Member]) -> Member:
        return members[int(random.integers(len(members)))]

    def going(route: Sequence[layout.Spot], *party: Member) -> Group:
        return walking_together(random, party, Room.HALL, route, Hands.FREE)

    def in_file(first: Member, second: Member) -> Group:
        speed_m_s = min(first.speed_m_s, second.speed_m_s)
        ahead, behind = (Visit(who, Room.HALL, walk(out, speed_m_s, random.normal(0, 0.06))) for who in (first, second))
        return [ahead, behind.later(random.uniform(*CLOSE_BEHIND_M) / speed_m_s)]

    for member in home.members:
        lone = "a lone resident, in a wheelchair" if member in wheeled else f"a lone {member.role}"
        yield lone, going(out, member)
    for _ in range(each):
        yield "a resident close behind someone", in_file(any_of(others), any_of(on_foot))
        yield "a resident close in front of someone", in_file(any_of(on_foot), any_of(others))
        yield "a resident arm in arm", going(out, any_of(on_foot), any_of(others))
        yield "a resident who is pushed", going(out, any_of(wheeled), any_of(others))
        yield NO_EXIT[0], going(layout.PAST_THE_DOOR[:: random.choice([-1, 1])], any_of(home.members))
        yield NO_EXIT[1], going(out[::-1], any_of(home.members))


def crossings(home: Home, each: int) -> Iterator[tuple[str, list[Crossing]]]:
    stage = layout.build_stage(Room.HALL, home.seed, not home.night, home.shrink)
    left, right = layout.exit_threshold()
    door = Door(1, (left[0], left[1]), (right[0], right[1]))
    for number, (case, group) in enumerate(cases(home, each)):

        def actors_at(time_s: float, group: Group = group) -> list[Actor]:
            return [visit.actor(time_s, home.day) for visit in group if visit.start_s <= time_s <= visit.end_s]

        # The first frame is of the empty hall.
        film = Film(stage, actors_at, max(visit.end_s for visit in group), FPS, number, -1 / FPS)
        yield case, list(_watch(replace(film, give_floor=True), door))


def _watch(film: Film, door: Door) -> Iterator[Crossing]:
    watch, cutter, looks = ExitWatch(), LookCutter(), defaultdict(list)
    for scene in scenes(film):
        for picked in cutter.step(scene):
            looks[picked.track].append(picked.look)
        for track in (tracks := scene.seen + scene.ended):
            if watch.crossed(track, (door,), track in scene.ended):
                yield Crossing(is_alone(track, tracks), list(looks[track.number]))


def raises_alert(crossing: Crossing, residents: Sequence[Member], method: Method, day: Day) -> bool:
    """The day knows residents by their place in the list. Those in wheelchairs are on record as unable to walk."""
    excluded = set[int]()
    if (descriptors := describe_all(method, crossing.looks)) is not None:
        excluded = day.excluded_at_door(Sighting("leaver", method.template(descriptors)), descriptors)
    walked = bool(crossing.looks) and crossing.looks[-1].posture == Posture.STANDING
    return not crossing.alone or not all(
        number in excluded or (walked and bool(excluded) and member.mobility == Mobility.WHEELCHAIR)
        for number, member in enumerate(residents)
    )


def score_exits(
    seen: Sequence[tuple[str, list[Crossing]]], residents: Sequence[Member], method: Method, day: Day
) -> dict[str, tuple[int, int]]:
    """For each case, how many raised an alert, and how many there were."""
    counts = Counter(case for case, _ in seen)
    alerts = Counter(case for case, made in seen if any(raises_alert(each, residents, method, day) for each in made))
    return {case: (alerts[case], count) for case, count in counts.items()}
