"""The shape network's second stage, which makes its ratios true ones for whole tracks of people it has never seen."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from analysis.default.shape import LASTING, SHARED_ERROR, TODAY
from analysis.default.shape_view import COLUMNS, ROWS
from simulation.training.fitting import Module, Tensor, export, fit, gather
from simulation.training.shape import PEOPLE, STEPS, Head, Trunk, fit_trunk, network_batch
from simulation.training.shape_examples import PEOPLE_A_JOB, people_job
from simulation.training.shape_ratios import fused, pair_loss

UNSEEN_PEOPLE, TRACK_STEPS, TRACK_BATCH = 12_000, 1000, 256


class BothWays(Module):  # type: ignore[misc]
    """A look and its mirror image err a little differently."""

    def __init__(self, trunk: Trunk) -> None:
        super().__init__()
        self.trunk = trunk

    def forward(self, views: Tensor) -> Tensor:
        return (self.trunk(views) + self.trunk(views.flip(-1))) / 2


def summaries(trunk: Trunk, examples: list[Any]) -> Tensor:
    """(people, tracks, looks, SUMMARY)."""
    views, crowns_m, network = examples[0].reshape(-1, 2, ROWS, COLUMNS), examples[1].ravel(), BothWays(trunk)
    with torch.no_grad():
        parts = [
            network(network_batch(views[n : n + 96], crowns_m[n : n + 96], False)) for n in range(0, len(views), 96)
        ]
    return torch.cat(parts).unflatten(0, examples[1].shape)


def fit_tracks(head: Head, seen: Tensor, seed: int, steps: int) -> None:
    random, size = np.random.default_rng(seed), min(TRACK_BATCH, len(seen))

    def next_loss() -> Tensor:
        batch = seen[random.choice(len(seen), size, replace=False)]
        beliefs = head(batch.flatten(0, 2)).unflatten(0, batch.shape[:3])
        draws = torch.from_numpy(random.random(batch.shape[:3]))
        used = (draws > 0.15) | (draws == draws.amax(2, keepdim=True))
        one, other, later = fused(beliefs, used, SHARED_ERROR).unbind(1)
        enrolled = fused(beliefs[:, :2].flatten(1, 2), used[:, :2].flatten(1), SHARED_ERROR)
        return pair_loss(enrolled[..., LASTING], later[..., LASTING]) + pair_loss(one[..., TODAY], other[..., TODAY])

    fit("shape, on tracks", head, steps, next_loss, rate=3e-3)


def train_shape(path: Path, seed: int, scale: float = 1) -> None:
    taught, unseen = (max(1, round(scale * people / PEOPLE_A_JOB)) for people in (PEOPLE, UNSEEN_PEOPLE))
    examples = gather("shape", people_job, (seed, 3), taught + unseen)
    trunk, head = fit_trunk([each[: taught * PEOPLE_A_JOB] for each in examples], seed, round(scale * STEPS))
    fit_tracks(
        head, summaries(trunk, [each[taught * PEOPLE_A_JOB :] for each in examples]), seed, round(scale * TRACK_STEPS)
    )
    trunk.sixteen_bits = False
    export(torch.nn.Sequential(BothWays(trunk), head), (3, ROWS, COLUMNS), path)
