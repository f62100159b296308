"""The shape network's second stage: a head that is trained on the very ratio that naming uses.

The trunk's own beliefs are not Gaussian enough to multiply, since men and women, for one, differ in spread as well as
in mean. So the trunk is frozen, and a head learns from people whom the trunk has never seen, each on two days.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from analysis.arrays import Floats
from analysis.default.shape import DIMENSIONS, SHARED_ERROR
from analysis.default.shape_view import COLUMNS, ROWS, network_input, shape_view
from analysis.network import Network
from simulation.fabrics import Random
from simulation.people.figure import Figure
from simulation.people.outfit import Outfit
from simulation.people.person import Person
from simulation.training.fitting import Module, Tensor, export, fit, gather
from simulation.training.looks import MIX, random_look
from simulation.world.sensor import Sensor
from simulation.world.tableau import Activity

PEOPLE, PEOPLE_A_JOB = 12_000, 200
LOOKS_A_DAY = 4
STEPS, BATCH = 3500, 256
SUMMARY = 256  # the trunk's outputs that are not its own beliefs


class Head(Module):  # type: ignore[misc]
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.standard, self.forget = nn.BatchNorm1d(inputs, affine=False), nn.Dropout(0.3)
        self.mixed = nn.Sequential(nn.Linear(inputs, 128), nn.SiLU())
        self.belief = nn.Linear(inputs - SUMMARY + 128, 2 * DIMENSIONS)

    def forward(self, features: Tensor) -> Tensor:
        """(n, 2, DIMENSIONS), as in analysis.default.shape."""
        standard = self.standard(features)
        summary, beliefs = self.forget(standard[:, :SUMMARY]), standard[:, SUMMARY:]
        given = self.belief(torch.cat([beliefs, self.mixed(torch.cat([summary, beliefs], 1))], 1))
        return torch.stack([given[:, :DIMENSIONS], torch.exp(6 * torch.tanh(given[:, DIMENSIONS:] / 6))], 1)


def _day(random: Random, person: Person) -> list[tuple[Floats, float]]:
    """One outfit and one camera. Often one activity too, as in a short track."""
    figure = Figure(person, Outfit.random(random, person.woman))
    sensor, steady = Sensor.random(random, shrink=2 if random.random() < 0.6 else 1, variety=0.4), random.random() < 0.5
    views: list[tuple[Floats, float]] = []
    activities = random.choice(len(Activity), 100, p=MIX)
    for activity in np.full_like(activities, activities[0]) if steady else activities:
        if (look := random_look(random, figure, sensor, list(Activity)[activity])) and (view := shape_view(look)):
            views.append(view)
        if len(views) == LOOKS_A_DAY:
            break
    return views


def _job(trunk: Path, seed: tuple[int, ...]) -> list[Any]:
    random, network, people = np.random.default_rng(seed), Network(trunk), []
    for _ in range(PEOPLE_A_JOB):
        person = Person.random(random, older=bool(random.random() < 0.6))
        if len(views := _day(random, person) + _day(random, person)) == 2 * LOOKS_A_DAY:
            (features,) = network(network_input(np.stack([view for view, _ in views]), np.array([m for _, m in views])))
            people.append(features)
    return [np.stack(people)]


def _fused(beliefs: Tensor, used: Tensor) -> tuple[Tensor, Tensor]:
    """`fuse`, in torch, and without its discount for wild looks."""
    precisions = beliefs[..., 1, :] * used[..., None]
    total = precisions.sum(-2)
    variance = SHARED_ERROR * total / (precisions**2).sum(-2) + (1 - SHARED_ERROR) / total
    return (precisions * beliefs[..., 0, :]).sum(-2) / total, 1 / variance


def _same_body(readings: Tensor, precisions: Tensor) -> Tensor:
    """`same_body`, in torch, of everyone's first day against everyone's second."""
    p, q = precisions[:, None, 0], precisions[None, :, 1]
    a, b, both = p * readings[:, None, 0], q * readings[None, :, 1], 1 + p + q
    apart = (a * a / (1 + p) - (1 + p).log()).sum(2) + (b * b / (1 + q) - (1 + q).log()).sum(2)
    return (((a + b) ** 2 / both - both.log()).sum(2) - apart) / 2


def add_head(trunk: Any, path: Path, seed: int, scale: float = 1) -> None:
    export(trunk, (3, ROWS, COLUMNS), path)
    (features,) = gather("shape head", partial(_job, path), (seed, 5), round(scale * PEOPLE / PEOPLE_A_JOB))
    export(nn.Sequential(trunk, fit_head(features, seed, round(scale * STEPS))), (3, ROWS, COLUMNS), path)


def fit_head(features: Floats, seed: int, steps: int) -> Head:
    random, head, size = np.random.default_rng(seed), Head(features.shape[-1]), min(BATCH, len(features))
    same = torch.eye(size, dtype=torch.bool)

    def next_loss() -> Tensor:
        batch = torch.from_numpy(features[random.choice(len(features), size, replace=False)])
        beliefs = head(batch.flatten(0, 1)).reshape(size, 2, LOOKS_A_DAY, 2, DIMENSIONS)
        used = torch.rand(size, 2, LOOKS_A_DAY)
        ratios = _same_body(*_fused(beliefs, (used > 0.25) | (used == used.amax(2, keepdim=True))))
        ranking = functional.cross_entropy(ratios, torch.arange(size)) + functional.cross_entropy(
            ratios.T, torch.arange(size)
        )
        # The ratios must also be true ones, above all at the odds where names are given.
        truth = functional.softplus(4 - ratios[same]).mean() + np.exp(4) * functional.softplus(ratios[~same] - 4).mean()
        return ranking / 2 + truth / 2

    fit("shape head", head, steps, next_loss, rate=5e-3)
    return head
