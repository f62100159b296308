"""Simulated people at doors, through the pipeline and the door watch, scored against the truth."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from capture.doors import DoorEvent, DoorWatch, Kind
from capture.messages import Door
from capture.pipeline import Follower, Scene
from evaluation.detection_trial import pairs
from simulation.doors.hall import JAMBS, Hall
from simulation.doors.manners import Way
from simulation.home.cast import Role
from simulation.site.clip import Clip

DRAWING_ERROR_M = 0.06  # of each jamb, as an installer marks it


@dataclass(frozen=True)
class Watched:
    clip: Clip
    events: list[DoorEvent]
    names: dict[int, str]  # whom each track mostly showed


def drawn_door(clip: Clip) -> Door:
    assert isinstance(clip.place, Hall)
    spots = clip.place.view.to_room(np.array([(x, 0, z) for x, z in JAMBS]))[:, ::2]
    left, right = (spots + np.random.default_rng(clip.seed).normal(0, DRAWING_ERROR_M, (2, 2))).tolist()
    return Door(1, tuple(left), tuple(right))


def named_scenes(clip: Clip) -> Iterator[tuple[Scene, dict[int, str]]]:
    follower = Follower()
    for shot in clip.film().shots():
        scene = follower.step(shot.frame)
        yield scene, {track.number: truth.actor.name for truth, track in pairs(shot, scene.seen) if track}


def watch(clip: Clip, scenes: Iterable[tuple[Scene, Mapping[int, str]]] | None = None) -> Watched:
    door_watch, doors, events = DoorWatch(), [drawn_door(clip)], []
    shown: dict[int, Counter[str]] = defaultdict(Counter)
    for scene, names in scenes or named_scenes(clip):
        events += door_watch.step(scene, doors)
        for track, name in names.items():
            shown[track][name] += 1
    events += door_watch.finish()
    return Watched(clip, events, {track: names.most_common(1)[0][0] for track, names in shown.items()})


def score(watched: Watched) -> Counter[str]:
    """A resident's exit is silent unless it comes with her own track, or with a warning that it may be two people."""
    total, people = Counter[str](), watched.clip.people
    for way, kind in ((Way.IN, Kind.IN), (Way.OUT, Kind.OUT)):
        went, events = sum(part.way == way for part in people), [each for each in watched.events if each.kind == kind]
        surplus = "false" if went == 0 else "repeated"
        total[way] = went
        total.update({f"{way} missed": max(went - len(events), 0), f"{way} {surplus}": max(len(events) - went, 0)})
    exits = [each for each in watched.events if each.kind == Kind.OUT]
    doubts, leavers = sum(not each.alone for each in exits), {watched.names.get(each.track) for each in exits}
    residents = [part for part in people if part.role == Role.RESIDENT and part.way == Way.OUT]
    total["residents out"] = len(residents)
    total["residents silent"] = 0 if doubts else sum(part.name not in leavers for part in residents)
    total["needlessly not alone"] = doubts if len(exits) >= total[Way.OUT] else 0
    return +total
