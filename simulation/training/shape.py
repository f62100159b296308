"""Train the shape network.

Its trunk learns to give a mean and a variance for a person's lasting traits. Which mixtures of traits to report is
learned with it, as orthonormal directions among the whitened traits. Every look is then an example with a full
answer, which teaches far faster than pairs of looks do.
"""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from analysis.arrays import Floats
from analysis.default.shape_view import COLUMNS, ROWS, network_input, shape_view
from simulation.training.fitting import Module, Tensor, convolution, fit, gather, run, to_bytes
from simulation.training.looks import random_looks, traits
from simulation.training.shape_head import add_head

LOOKS_A_JOB = 2000
LOOKS, STEPS, BATCH = 220_000, 28_000, 96
# How far each trait drifts between enrolment and today, as a share of its spread: stature, stoop, shoulders, hair.
DRIFT = np.array([0.03, 0.25, 0.3, 0.5, 0.6])
TRAITS = 20
SHAPE_DRIFT = 0.15
LEAST_VARIANCE = 0.004


class Trunk(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        widths = (3, 16, 2), (16, 32, 2), (32, 32, 1), (32, 64, 2), (64, 64, 1), (64, 96, 2), (96, 96, 1)
        summary = nn.Linear(96 * (ROWS // 16) * (COLUMNS // 16), 256, bias=False)
        self.trunk = nn.Sequential(*itertools.starmap(convolution, widths), nn.Flatten(), summary, nn.BatchNorm1d(256))
        self.with_height = nn.Sequential(nn.Linear(257, 256), nn.SiLU())
        self.belief = nn.Linear(513, 2 * TRAITS)

    def forward(self, views: Tensor) -> Tensor:
        """A summary, the height, and then each trait's mean and log variance. The height skips the 16-bit layers."""
        seen = run(self.trunk, views).float() if self.training else self.trunk(views)
        known = torch.cat([nn.functional.silu(seen), views[:, 2, 0, :1] / 0.1], 1)
        belief = self.belief(torch.cat([known, self.with_height(known)], 1))
        variance = LEAST_VARIANCE + (1 - LEAST_VARIANCE) * torch.sigmoid(belief[:, TRAITS:])
        return torch.cat([known, belief[:, :TRAITS], variance.log()], 1)


def _job(seed: tuple[int, ...]) -> list[Any]:
    seen = ((person, view) for person, look in random_looks(np.random.default_rng(seed)) if (view := shape_view(look)))
    made = [
        (to_bytes(view), crown_m, traits(person)) for person, (view, crown_m) in itertools.islice(seen, LOOKS_A_JOB)
    ]
    return [np.array(column) for column in zip(*made, strict=True)]


def _whitened(lasting: Floats, random: np.random.Generator) -> Floats:
    standard = (lasting - lasting.mean(0)) / lasting.std(0)
    standard += random.normal(size=standard.shape) * np.append(DRIFT, [SHAPE_DRIFT] * (standard.shape[1] - len(DRIFT)))
    return np.asarray(np.linalg.solve(np.linalg.cholesky(np.cov(standard.T)), standard.T).T, np.float32)


def train_shape(path: Path, seed: int, scale: float = 1) -> None:
    views, crowns_m, lasting = gather("shape", _job, (seed, 3), round(scale * LOOKS / LOOKS_A_JOB))
    random, network = np.random.default_rng(seed), Trunk()
    targets = torch.from_numpy(_whitened(lasting, random))
    directions = nn.Linear(targets.shape[1], TRAITS, bias=False)
    nn.init.eye_(directions.weight)

    def next_loss() -> Tensor:
        chosen = random.integers(len(views), size=BATCH)
        batch = views[chosen]
        batch[::2] = batch[::2, ..., ::-1]
        given = torch.from_numpy(network_input(batch / np.float32(127), crowns_m[chosen]))
        mean, log_variance = network(given.contiguous(memory_format=torch.channels_last))[:, -2 * TRAITS :].chunk(2, 1)
        right = targets[chosen] @ torch.linalg.qr(directions.weight.T)[0]
        return 0.5 * ((mean - right) ** 2 / log_variance.exp() + log_variance - 1).sum(1).mean()

    fit("shape", nn.ModuleList([network, directions]), round(scale * STEPS), next_loss, rate=2.5e-3)
    add_head(network, path, seed, scale)
