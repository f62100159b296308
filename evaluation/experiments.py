"""The two papers' experiments, and the product's own, on simulated people whom no network was trained on."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.geometry import Floor
from analysis.method import Claim, Entry, Verdict, describe_all
from analysis.methods import load_method
from capture.offline import subject_tracks
from evaluation.metrics import Tally
from evaluation.progress import counted
from evaluation.trial import Result, Trial
from simulation.home.cast import Member, Mobility, Role, aid, dressed
from simulation.home.day import ENROLMENT_DAY, Home
from simulation.home.rooms import Room
from simulation.home.visit import Visit, walk
from simulation.mesh import Mesh
from simulation.people import poses
from simulation.people.figure import Figure, Stance
from simulation.people.outfit import Garment
from simulation.people.person import Person
from simulation.people.poses import Arms
from simulation.world import furniture
from simulation.world.film import Film
from simulation.world.raster import Viewpoint
from simulation.world.rooms import ground, paint, wall
from simulation.world.sensor import Sensor
from simulation.world.stage import Actor, Stage
from simulation.world.tableau import actor_at

SEED = 500
FPS = 3
METHODS = ("default", "volume", "mcd")  # the simulator gives no skeleton
ROBOT = Floor.seen_from(1.3, 3)  # the volume paper's camera
POSES = {
    "arms crossed": poses.arms(Arms.CROSSED),
    "hands behind the head": poses.arms(Arms.BEHIND_HEAD),
    "bending aside": poses.back(aside=0.35) + poses.arms(Arms.HANGING),
    "bending forward": poses.back(0.6) + poses.arms(Arms.HANGING),
    "bending back": poses.back(-0.3) + poses.arms(Arms.HANGING),
}


def people(count: int, mobility: Mobility, seed: int = SEED) -> list[Member]:
    randoms = (np.random.default_rng((seed, number)) for number in range(count))
    return [
        Member(str(n), Role.RESIDENT, mobility, Person.random(random), (seed, n)) for n, random in enumerate(randoms)
    ]


def some_room(
    member: Member, take: int, floor: Floor | None = None, things: Sequence[Mesh] = (), lit: bool = False
) -> Stage:
    """Each take has a camera of its own, with its own errors."""
    random = np.random.default_rng((*member.seed, 8, take))
    sensor, height_m = Sensor.random(random), random.uniform(1.6, 2.5)
    floor = floor or Floor.seen_from(height_m, np.degrees(np.arctan2(height_m - 1, 3)), random.normal(0, 4))
    scenery = [ground(random), *wall((-6, 6), (6, 6), paint(random)), *things]
    return Stage(Viewpoint(sensor.lens, sensor.size, floor), sensor, scenery, lit)


def crossing(member: Member, stage: Stage, day: int, toward: bool | None = None, chair: int = 0) -> Film:
    """A few metres in any direction, or straight toward or away from the camera."""
    random = np.random.default_rng((*member.seed, 9, day))
    heading = random.uniform(0, 2 * np.pi) if toward is None else np.pi * toward + random.normal(0, 0.1)
    ends = [(1.2 * side * np.sin(heading), 3.2 + 1.2 * side * np.cos(heading)) for side in (-1, 1)]
    visit = Visit(member, Room.HALL, walk(ends, 0.65))
    return Film(stage, lambda time_s: [visit.actor(time_s, day, chair)], visit.end_s, FPS, member.seed[1])


def posing(
    member: Member, stage: Stage, figure: Figure, stance: Stance, props: Sequence[Mesh], away_m: float, heading: float
) -> Film:
    def actors_at(time_s: float) -> list[Actor]:
        fidget = poses.fidget(np.random.default_rng((*member.seed, round(time_s * FPS))), 0.6)
        return [actor_at(member.name, figure, replace(stance, pose=stance.pose + fidget), props, (0, away_m, heading))]

    return Film(stage, actors_at, 4, 2, member.seed[1])


def _enrolled(members: Sequence[Member], methods: Sequence[str]) -> Trial:
    trial = Trial(methods)
    for number, member in counted(list(enumerate(members)), "enrolling"):
        trial.enrol(number, subject_tracks(Home(seed=SEED + number).enrolment(member), enrolling=True))
    return trial


def on_foot(count: int, methods: Sequence[str] = METHODS[:2], seed: int = SEED, days: int = 2) -> Trial:
    """Another day, other clothes, another camera, depth alone, and as many strangers."""
    members = people(2 * count, Mobility.WALKS, seed)
    trial = _enrolled(members[:count], methods)
    for day, (number, member) in counted(
        list(itertools.product(range(1, days + 1), enumerate(members))), "another day"
    ):
        random = np.random.default_rng((*member.seed, 10, day))
        trial.probe("another day, walking", number, crossing(member, some_room(member, day), day))
        seat_m = random.uniform(0.42, 0.5)
        stance = Stance(poses.sitting(1, random.normal(0.1, 0.06)) + poses.arms(Arms.IN_LAP), seat_m=seat_m, seated=1)
        chair = (furniture.chair if random.random() < 0.5 else furniture.armchair)(random, seat_m)
        place = random.uniform(2.2, 4), np.pi + random.uniform(-1.3, 1.3)
        trial.probe(
            "another day, seated",
            number,
            posing(member, some_room(member, day), dressed(member, day), stance, [chair], *place),
        )
    return trial


def in_wheelchairs(count: int, methods: Sequence[str] = METHODS[:2], seed: int = SEED + 1) -> Trial:
    members = people(2 * count, Mobility.WHEELCHAIR, seed)
    trial = _enrolled(members[:count], methods)
    for number, member in counted(list(enumerate(members)), "wheelchairs"):
        trial.probe("wheelchair, their own", number, crossing(member, some_room(member, 1), 1))
        trial.probe("wheelchair, swapped", number, crossing(member, some_room(member, 2), 2, chair=1))
        wrapped = Figure(member.person, replace(dressed(member, 3).outfit, garment=Garment.BLANKET, lap_blanket=True))
        (chair, seat_m), turn = aid(member), np.random.default_rng(member.seed).uniform(-1.3, 1.3)
        stance = Stance(poses.sitting(1, 0.05) + poses.arms(Arms.IN_LAP), seat_m=seat_m, seated=1)
        trial.probe(
            "wheelchair, blanket",
            number,
            posing(member, some_room(member, 3), wrapped, stance, [chair], 3, np.pi + turn),
        )
    return trial


def volume_paper(groups: int) -> Iterator[Result]:
    """Its Tables 1 and 2: three people enrolled, and then poses and a chair in the way. Several such threes."""
    totals: dict[tuple[str, str], Tally] = {}
    chair, standing = furniture.chair(np.random.default_rng(0)), poses.arms(Arms.HANGING)
    for group in range(groups):
        members = people(3, Mobility.WALKS, SEED + 10 + group)
        trial = _enrolled(members, METHODS[:2])
        cases = [(f"pose, {name}", pose, 2.8, list[Mesh]()) for name, pose in POSES.items()]
        cases += [(f"chair at {m:g} m", standing, m + 0.5, [chair.placed(0, m, 0)]) for m in (1, 2.5, 5)]
        for (number, member), (name, pose, away_m, things) in itertools.product(enumerate(members), cases):
            stage = some_room(member, 1, ROBOT, things)
            trial.probe(name, number, posing(member, stage, dressed(member, 1), Stance(pose), [], away_m, np.pi))
        for experiment, method, tally in trial.results():
            total = totals.setdefault((experiment, method), Tally(3))
            total.ranks += tally.ranks
            total.frame_ranks += tally.frame_ranks
    return ((experiment, method, tally) for (experiment, method), tally in totals.items())


def appearance_paper(count: int) -> Iterator[Result]:
    """One day. Camera A sees fronts and B backs; each in turn fills the template list, which probes do not join."""
    members, methods = people(count, Mobility.WALKS, SEED + 2), {name: load_method(name) for name in METHODS}
    seen = {}
    for camera, (number, member) in counted(list(itertools.product((0, 1), enumerate(members))), "two cameras"):
        film = crossing(member, some_room(members[0], camera, lit=True), ENROLMENT_DAY, toward=not camera)
        looks = next(iter(subject_tracks(film, enrolling=False)), [])
        seen[camera, number] = {name: describe_all(method, looks) for name, method in methods.items()}
    for name, method in methods.items():
        tally = Tally(count)
        for listed in (0, 1):
            register = method.register({})
            for number in range(count):
                if (descriptors := seen[listed, number][name]) is not None:
                    register.put(Entry(number, method.template(descriptors)), Claim())
            for number in range(count):
                descriptors = seen[1 - listed, number][name]
                ranking: list[Any] = [] if descriptors is None else register.similar(descriptors, count)
                tally.ranks.append(tally.rank_of(number, Verdict(ranking)))
        yield "front and back, one day", name, tally


def simulated_results(count: int) -> Iterator[Result]:
    yield from on_foot(count).results()
    yield from in_wheelchairs(count).results()
    yield from volume_paper(max(1, count // 12))
    yield from appearance_paper(round(count * 1.08))
