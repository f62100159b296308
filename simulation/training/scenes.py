"""Examples for the detector's two networks, from random rooms."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analysis.arrays import Floats, Mask
from analysis.geometry import Floor
from analysis.look import Posture
from capture.detector import answers
from capture.detector.scout import Scout, distinct_chests
from capture.detector.seeds import NEAREST_M, find_seeds
from capture.detector.windows import INSPECTING, SCOUTING, cut_windows, window_axes
from simulation.fabrics import Random
from simulation.world.rooms import random_room
from simulation.world.sensor import Sensor
from simulation.world.stage import Shot, Stage, Truth
from simulation.world.tableau import populate

SHOTS_A_ROOM = 2
SEEN_ENOUGH = 0.2  # of the upper body; a person who shows less is neither an example nor a counter-example
SEED_ON_M, SEED_OFF_M = 0.24, 0.45
CHEST_ON_M, CHEST_OFF_M = 0.33, 0.5
LYING_CHEST_ON_M, LYING_WIDTH_M = 0.75, 0.4
OFFERED_VOTE = -1.5  # lower than in use, for more counter-examples
TOUCHING_M = 0.8  # between two chests


def random_shots(random: Random) -> Iterator[tuple[Shot, Floor]]:
    """With a floor that is a little off, as a measured one is."""
    while True:
        sensor = Sensor.random(random, shrink=2 if random.random() < 0.75 else 1, variety=0.4)
        room = random_room(random, sensor, int(random.integers(3, 30)), lowest_camera_m=0.75)
        stage, true = Stage(room.view, sensor, room.scenery, lit=False), room.view.floor
        for _ in range(SHOTS_A_ROOM):
            shot = stage.film(populate(random, room, int(random.integers(1, 7))), random)
            if random.random() < 0.04:  # the background is already removed
                shot.frame.depth_mm[shot.owner == 0] = 0
            error = random.normal(0, 0.008), random.normal(0, 0.008), random.normal(0, 0.025)
            yield shot, replace(sensor, floor_error=error).measured_floor(true)


def scout_examples(shot: Shot, floor: Floor, random: Random) -> tuple[Floats, Floats]:
    """Windows, and for each: 1 or 0, then the way to the chest."""
    frame, view = shot.frame, shot.view
    seeds = find_seeds(frame.depth_mm, frame.lens, floor)
    labels, nearest_m, on_body = (
        np.zeros((len(seeds), 4), np.float32),
        np.full(len(seeds), np.inf),
        np.zeros(len(seeds), bool),
    )
    for truth in shot.truths:
        body = truth.actor.body
        away_m = np.linalg.norm(seeds[:, None] - view.to_camera(body.upper_body), axis=2).min(1, initial=np.inf)
        on_body |= (away_m < SEED_OFF_M) | _along_lying(shot, truth, seeds)
        mine = (away_m < np.minimum(nearest_m, SEED_ON_M)) & (truth.visible > SEEN_ENOUGH)
        labels[mine, 0], labels[mine, 1:] = 1, (view.to_camera(body.chest) - seeds[mine]) @ window_axes(floor).T
        nearest_m = np.minimum(nearest_m, away_m)
    keep = (labels[:, 0] > 0) | (~on_body & (random.random(len(seeds)) < 0.4))
    return cut_windows(frame.depth_mm, frame.lens, floor, seeds[keep], SCOUTING)[0], labels[keep]


def inspector_examples(shot: Shot, floor: Floor, random: Random, scout: Scout) -> tuple[Floats, Floats, Mask]:
    """Windows at the scout's proposals, with the right answers and outlines."""
    frame, truths = shot.frame, shot.truths
    votes = scout.votes(frame.depth_mm, frame.lens, floor, find_seeds(frame.depth_mm, frame.lens, floor))
    chests = shot.view.to_camera(np.array([truth.actor.body.chest for truth in truths]).reshape(-1, 3))
    # A track also proposes where its person just was, which may by now be beside them or nobody.
    guesses = chests + random.normal(0, 1, chests.shape) * random.choice([0.05, 0.12, 0.45], (len(chests), 1))
    points = np.vstack([distinct_chests(votes, OFFERED_VOTE)[:, :3], guesses[random.random(len(guesses)) < 0.4]])
    points = points[points[:, 2] > NEAREST_M]
    windows, pixels = cut_windows(frame.depth_mm, frame.lens, floor, points, INSPECTING)
    labels, outlines = np.zeros((len(points), answers.COUNT), np.float32), np.zeros(pixels.shape, bool)
    keep = np.ones(len(points), bool)
    for i, point in enumerate(points if truths else []):
        away_m = np.linalg.norm(chests - point, axis=1)
        truth = truths[away_m.argmin()]
        lying_here = _along_lying(shot, truth, point[None])[0]
        if away_m.min() < (LYING_CHEST_ON_M if lying_here else CHEST_ON_M) and truth.visible > SEEN_ENOUGH:
            labels[i] = _answers(shot, truth, point, floor)
            outlines[i] = (shot.owner.ravel()[pixels[i]] == shot.actors.index(truth.actor) + 1) & (pixels[i] >= 0)
        else:
            keep[i] = away_m.min() > CHEST_OFF_M and not lying_here
    return windows[keep], labels[keep], outlines[keep]


def _along_lying(shot: Shot, truth: Truth, points: Floats) -> Mask:
    """One end of someone lying looks much like the other, so no part of them is a counter-example."""
    body = truth.actor.body
    away_m = np.linalg.norm(points[:, None] - shot.view.to_camera(body.joints), axis=2).min(1)
    return np.asarray((away_m < LYING_WIDTH_M) & (body.posture == Posture.LYING))


def _answers(shot: Shot, truth: Truth, point: Floats, floor: Floor) -> Floats:
    body, label = truth.actor.body, np.zeros(answers.COUNT)
    chest, head = (shot.view.to_camera(np.array([body.chest, body.head])) - point) @ window_axes(floor).T
    label[answers.PERSON], label[answers.CHEST], label[answers.HEAD] = 1, chest, head
    label[answers.POSTURE] = [body.posture == posture for posture in Posture]
    label[answers.HIDDEN] = truth.visible < 0.7
    others = (actor.body.chest for actor in shot.actors if actor is not truth.actor)
    label[answers.MERGED] = any(np.linalg.norm((other - body.chest)[::2]) < TOUCHING_M for other in others)
    label[answers.HEAD_HOLED] = _crown_lost(shot, truth)
    return label


def _crown_lost(shot: Shot, truth: Truth) -> bool:
    """Whether the top 4 cm of the head give no reading."""
    below_crown = truth.actor.body.crown - np.array([0, 0.04, 0])
    spots = below_crown + np.array([(x, 0, z) for x, z in itertools.product((-0.03, 0, 0.03), repeat=2)])
    columns, rows = np.rint(shot.view.lens.project(shot.view.to_camera(spots))).astype(int).T
    there = rows.clip(0, shot.view.size[1] - 1), columns.clip(0, shot.view.size[0] - 1)
    return bool(np.mean(shot.frame.depth_mm[there] == 0) > 0.7)
