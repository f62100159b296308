"""Fit the shipped outfit metric, on simulated people seen from two sides by two cameras. It needs no torch."""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from analysis.arrays import Floats
from analysis.default.metric import Metric, discriminants
from analysis.default.outfit import describe_outfit, mean_outfit
from analysis.look import Look
from simulation.fabrics import Random
from simulation.training.looks import random_look
from simulation.world.sensor import Sensor
from simulation.world.tableau import Activity, random_figure

PEOPLE, CALIBRATION_PEOPLE = 1200, 250
DIMENSIONS = 144
RIDGE = 0.003  # more than for a site: real clothes and light vary in ways that these do not
ACTIVITIES = (Activity.WALKING, Activity.WALKING, Activity.STANDING, Activity.SEATED, Activity.WHEELCHAIR)


def train_outfits(path: Path, seed: int, scale: float = 1) -> None:
    random, people = np.random.default_rng((seed, 4)), list[Floats]()
    held_out = round(scale * CALIBRATION_PEOPLE)
    while len(people) < round(scale * PEOPLE) + held_out:
        figure, activity = random_figure(random), ACTIVITIES[random.integers(len(ACTIVITIES))]
        looks = (random_look(random, figure, Sensor.random(random, shrink=2), activity, lit=True) for _ in range(2))
        views = [view for look in looks if look and (view := describe_outfit(_relit(look, random))) is not None]
        if len(views) == 2:
            people.append(np.stack(views))
            if len(people) % 200 == 0:
                print(f"outfits: {len(people)} people", file=sys.stderr)
    everything = np.concatenate(people)
    metric = Metric(mean_outfit(everything, np.ones(len(everything), np.float32)), (), (1.0,), 1, 0)
    projection = discriminants([metric.standardise(views) for views in people[held_out:]], DIMENSIONS, RIDGE)
    path.write_bytes(replace(metric, projections=(projection,)).calibrated(people[:held_out]).to_bytes())


def _relit(look: Look, random: Random) -> Look:
    """Creases, shadows, glare and haze, which the renderer's flat shading lacks."""
    assert look.colour is not None
    size = look.colour.shape[1::-1]

    def mottle(cells: int, spread: float) -> Floats:
        coarse = random.normal(0, spread, (2 * cells, cells)).astype(np.float32)
        return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), np.float32)

    shade = np.exp(mottle(2, 0.15) + mottle(10, random.uniform(0.03, 0.15)) + random.normal(0, 0.25))[..., None]
    lit = (look.colour * shade / 255) ** random.uniform(0.8, 1.25) + random.uniform(0, 0.12)
    colour = np.clip(255 * lit + random.normal(0, 2, lit.shape), 1, 255).astype(np.uint8)
    return replace(look, colour=colour * look.colour.any(2, keepdims=True))
