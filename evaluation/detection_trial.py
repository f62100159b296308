"""How many simulated people the pipeline finds and follows, in rooms that its networks were not trained on."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from capture.pipeline import Follower
from capture.tracker import Track
from simulation.world.film import Film, still
from simulation.world.rooms import random_room
from simulation.world.sensor import Sensor
from simulation.world.stage import Shot, Stage, Truth
from simulation.world.tableau import Activity, populate

SAME_DEPTH_M = 0.6
TRIAL_SEED = 9000


def pairs(shot: Shot, tracks: list[Track]) -> Iterator[tuple[Truth, Track | None]]:
    """A track finds a person if its box holds their chest at the right depth. Clear people first, then near pairs."""
    options = []
    for place, truth in enumerate(shot.truths):
        (column, row), chest = truth.pixel, shot.view.to_room(truth.actor.body.chest)
        options += [
            (truth.hard, math.dist(track.latest.torso.tolist(), chest.tolist()), place, number)
            for number, track in enumerate(tracks)
            if track.latest.box[0] <= column <= track.latest.box[2]
            and track.latest.box[1] <= row <= track.latest.box[3]
            and abs(track.latest.distance_m - shot.frame.depth_mm[row, column] / 1000) <= SAME_DEPTH_M
        ]
    found: dict[int, Track] = {}
    for _, _, place, number in sorted(options):
        if tracks[number] not in found.values():
            found.setdefault(place, tracks[number])
    return ((truth, found.get(place)) for place, truth in enumerate(shot.truths))


def score_film(film: Film, follower: Follower | None = None) -> Counter[str]:
    """A switch is a track that moves to another person. A break is a person who goes on under a new track."""
    follower, total = follower or Follower(), Counter[str]()
    owners: dict[int, str] = {}
    before: dict[str, int] = {}
    for shot in film.shots():
        seen = follower.step(shot.frame).seen
        paired = list(pairs(shot, seen))
        total.update(frames=1, false=len(seen) - sum(track is not None for _, track in paired))
        before = {truth.actor.name: before[truth.actor.name] for truth in shot.truths if truth.actor.name in before}
        for truth, track in paired:
            name = truth.actor.name
            total.update(people=not truth.hard, found=not truth.hard and track is not None)
            if track and not truth.hard:
                total.update(
                    switches=owners.get(track.number, name) != name,
                    breaks=before.get(name, track.number) != track.number,
                )
                owners[track.number], before[name] = name, track.number
    return total


def score_posture(activity: Activity, rooms: int, arriving: bool) -> Counter[str]:
    """One still person in each furnished room: there from the first frame, or after the room has been seen empty."""
    total = Counter[str]()
    for number in range(rooms):
        random = np.random.default_rng((TRIAL_SEED, list(Activity).index(activity), number))
        sensor = Sensor.random(random, shrink=1 + number % 2)
        room = random_room(random, sensor, 8)
        stage, actors = Stage(room.view, sensor, room.scenery, lit=False), populate(random, room, 1, activity)
        follower = Follower()
        if arriving:
            total["false_in_empty"] += score_film(still(stage, [], -0.1), follower)["false"]
        total += score_film(still(stage, actors), follower)
    return total
