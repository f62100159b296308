"""Examples for the shape network. Each person has three tracks: two on one day, and one on another."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.arrays import Floats
from analysis.default.shape_view import shape_view
from analysis.geometry import Floor, Lens
from analysis.look import Look
from simulation.fabrics import Random
from simulation.people import poses
from simulation.people.figure import Figure, Stance
from simulation.people.person import Person
from simulation.training.looks import Setting, look_at
from simulation.training.variety import varied_day, varied_person
from simulation.world.raster import Canvas, Viewpoint
from simulation.world.sensor import Sensor
from simulation.world.tableau import Activity, random_stance

PEOPLE_A_JOB = 250
DAY_OF_TRACK = (0, 0, 1)
LOOKS_A_TRACK = 4
WHEELCHAIR_SHARE = 0.24
ON_FOOT = {
    Activity.STANDING: 0.3,
    Activity.WALKING: 0.39,
    Activity.BENDING: 0.08,
    Activity.FRAME: 0.03,
    Activity.CARRYING: 0.02,
    Activity.SEATED: 0.18,
}
SHAPE_TRAITS = 32
PROFILE_ROWS, PROFILE_PIXEL_M, PROFILE_AWAY_M = 64, 0.005, 30.0


def people_job(seed: tuple[int, ...]) -> list[Any]:
    """Views, in a byte a cell, and crowns, as (people, tracks, looks, ...); lasting traits; each day's profile."""
    people = itertools.islice(_people(np.random.default_rng(seed)), PEOPLE_A_JOB)
    views, *others = (np.array(column, np.float32) for column in zip(*people, strict=True))
    return [np.rint(views * 127).astype(np.int8), *others]


def _people(random: Random) -> Iterator[tuple[Any, ...]]:
    while True:
        (person, habit), wheeled = varied_person(random), random.random() < WHEELCHAIR_SHARE
        days = [varied_day(random, person, habit) for _ in range(2)]
        tracks = [_track(random, days[day], wheeled) for day in DAY_OF_TRACK]
        if all(len(track) == LOOKS_A_TRACK for track in tracks):
            views, crowns_m = ([[seen[part] for seen in track] for track in tracks] for part in (0, 1))
            yield views, crowns_m, _traits(person), [_profile(figure) for figure in days]


def _track(random: Random, figure: Figure, wheeled: bool) -> list[tuple[Floats, float]]:
    seen = (
        view for look in itertools.islice(_looks(random, figure, wheeled), 40) if look and (view := shape_view(look))
    )
    return list(itertools.islice(seen, LOOKS_A_TRACK))


def _looks(random: Random, figure: Figure, wheeled: bool) -> Iterator[Look | None]:
    """From one camera. Half of the tracks show one side and one activity, so that their looks err alike."""
    sensor, steady = Sensor.random(random, shrink=2 if random.random() < 0.7 else 1, variety=0.3), random.random() < 0.5
    look, shown = None, False
    while True:
        if not (shown and steady):
            setting = Setting.random(random)
            activity = list(ON_FOOT)[random.choice(len(ON_FOOT), p=list(ON_FOOT.values()))]
        if look is None or not (wheeled or (steady and activity == Activity.SEATED)):
            stance, props = random_stance(random, figure, Activity.WHEELCHAIR if wheeled else activity)
            fidget = poses.upright()
        moved = setting.nudged(random, 0.5 if wheeled or activity == Activity.WALKING else 0.1)
        yield (look := look_at(random, figure, sensor, moved, replace(stance, pose=stance.pose + fidget), props))
        fidget, shown = poses.fidget(random, 0.7), shown or look is not None


def _traits(person: Person) -> Floats:
    hair = person.hair
    lasting = person.stature_m, person.stoop, person.shoulder_droop, person.padding_m, hair.thickness_m
    return np.concatenate([lasting, [min(hair.length_m, 0.2)], person.shape[:SHAPE_TRAITS]])


def _profile(figure: Figure) -> Floats:
    """Standing at ease in the day's clothes: the height, and the width, front and back of each row below the crown."""
    body, rows, columns = figure.body(Stance(poses.stepping(figure.person.gait, 0, 0))), 4 * PROFILE_ROWS, 160
    focal_px = PROFILE_AWAY_M / PROFILE_PIXEL_M
    lens, floor = Lens(focal_px, focal_px, columns / 2, 0), Floor.seen_from(float(body.crown[1]), 0)
    outlines = []
    for x, z, heading in ((0, -PROFILE_AWAY_M, 0), (-PROFILE_AWAY_M, 0, np.pi / 2)):
        view = Viewpoint(lens, (columns, rows), floor, x, z, heading)
        canvas = Canvas.blank(view, lit=False)
        canvas.draw(body.mesh, view, 1)
        outlines.append(canvas.owner > 0)
    from_behind, from_beside = outlines
    edges = from_behind.sum(1), from_beside.argmax(1), from_beside[:, ::-1].argmax(1)
    return np.append(body.crown[1], PROFILE_PIXEL_M * np.reshape(edges, (3, PROFILE_ROWS, 4)).mean(2))
