"""Train the shape network.

It learns from single looks whether two are of one person, on one day and on two. It must also tell the person's
traits and the day's profile: every look is then an example with a full answer, which teaches far faster than pairs do.
"""

from typing import Any

import numpy as np
import torch
from scipy import special, stats
from torch import nn

from analysis.arrays import Floats, Ints
from analysis.default.shape import DIMENSIONS, LASTING, TODAY
from analysis.default.shape_view import CELL_M, COLUMNS, ROWS
from simulation.fabrics import Random
from simulation.training.fitting import Module, Tensor, convolution, fit, run
from simulation.training.shape_examples import DAY_OF_TRACK, LOOKS_A_TRACK
from simulation.training.shape_ratios import pair_loss

PEOPLE, STEPS, BATCH_PEOPLE = 22_000, 6500, 96
SUMMARY = 256
PROFILE_TRAITS = 28
TRAITS_WEIGHT = 0.25
MOST_SHIFT = 2  # cells


class Residual(Module):  # type: ignore[misc]
    def __init__(self, *layers: Any) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, given: Tensor) -> Tensor:
        return given + self.layers(given)


class Trunk(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.seeing = nn.Sequential(
            nn.Conv2d(3, 32, 6, 4, 1, bias=False),
            nn.BatchNorm2d(32),
            nn.ReLU(),
            Residual(convolution(32, 32)),
            convolution(32, 64, 2),
            Residual(convolution(64, 64), convolution(64, 64)),
            convolution(64, 96, 2),
            Residual(convolution(96, 96)),
            nn.Flatten(),
            nn.Linear(96 * (ROWS // 16) * (COLUMNS // 16), SUMMARY - 1, bias=False),
            nn.BatchNorm1d(SUMMARY - 1),
        )
        self.thinking = nn.Sequential(
            *(Residual(nn.Linear(SUMMARY, SUMMARY), nn.SiLU(), nn.Linear(SUMMARY, SUMMARY)) for _ in range(2))
        )
        self.sixteen_bits = True

    def forward(self, views: Tensor) -> Tensor:
        """A summary of each view. The height skips the 16-bit layers, which would blur it."""
        seen = (
            run(self.seeing, views.contiguous(memory_format=torch.channels_last))
            if self.sixteen_bits
            else self.seeing(views)
        )
        return self.thinking(torch.cat([seen.float(), views[:, 2, 0, :1] / 0.05], 1))


class Head(Module):  # type: ignore[misc]
    def __init__(self, traits: int) -> None:
        super().__init__()
        self.traits, self.layer = traits, nn.Linear(SUMMARY, 2 * traits)
        self.layer.weight.data *= 0.1

    def forward(self, summaries: Tensor) -> Tensor:
        """(n, 2, traits): readings and precisions."""
        given = self.layer(summaries)
        return torch.stack([given[:, : self.traits], torch.exp(6 * torch.tanh(given[:, self.traits :] / 6))], 1)


def network_batch(views: Ints, crowns_m: Floats, mirrored: bool) -> Tensor:
    """`network_input`, from a byte a cell."""
    planes = torch.from_numpy(views).flip(-1) if mirrored else torch.from_numpy(views)
    heights = torch.from_numpy(crowns_m)[:, None, None, None] - 1.5 - CELL_M * torch.arange(ROWS)[:, None]
    return torch.cat([planes / 127, heights.expand(-1, 1, ROWS, COLUMNS)], 1)


def _normal(columns: Floats) -> Floats:
    """Each column made standard normal by its ranks, so that a rare blanket does not outweigh the rest."""
    return np.asarray(special.ndtri(stats.rankdata(columns, axis=0) / (len(columns) + 1)), np.float32)


def _answers(traits: Floats, profiles: Floats) -> Tensor:
    """(people, days, answers): the traits, the day's height, and the main ways in which profiles differ."""
    days = profiles.reshape(-1, profiles.shape[-1])
    rows = _normal(days[:, 1:])
    main = rows @ np.linalg.eigh(np.cov(rows.T))[1][:, -PROFILE_TRAITS:]
    answers = _normal(np.column_stack([traits.repeat(profiles.shape[1], 0), days[:, 0], main]))
    return torch.from_numpy(answers.reshape(*profiles.shape[:2], -1))


def _jostled(views: Ints, random: Random) -> Ints:
    """So that a look is not the same each time round. It changes the views that it is given."""
    for view, (mirror, hide, row), shift in zip(
        views, random.random((len(views), 3)), random.integers(-MOST_SHIFT, MOST_SHIFT + 1, len(views)), strict=True
    ):
        kept = (view[..., ::-1] if mirror < 0.5 else view)[..., max(-shift, 0) : COLUMNS - max(shift, 0)].copy()
        view[:] = 0
        view[..., max(shift, 0) : COLUMNS + min(shift, 0)] = kept
        if hide < 0.08:
            view[:, int(ROWS * (0.4 + 0.6 * row)) :] = 0
    return views


def fit_trunk(examples: list[Any], seed: int, steps: int) -> tuple[Trunk, Head]:
    views, crowns_m, traits, profiles = examples
    random, answers, tracks = np.random.default_rng(seed), _answers(traits, profiles), np.arange(len(DAY_OF_TRACK))
    torch.manual_seed(seed)
    trunk, head, teller = Trunk(), Head(DIMENSIONS), Head(answers.shape[-1])

    def next_loss() -> Tensor:
        people = random.choice(len(views), BATCH_PEOPLE, replace=False)
        chosen = people[:, None], tracks, random.integers(LOOKS_A_TRACK, size=(BATCH_PEOPLE, len(tracks)))
        seen = _jostled(views[chosen].reshape(-1, 2, ROWS, COLUMNS), random)
        summaries = trunk(network_batch(seen, crowns_m[chosen].ravel(), mirrored=False))
        told, precisions = teller(summaries).unbind(1)
        # Laplace, since a look is sometimes far off.
        misfit = (told - answers[people][:, DAY_OF_TRACK].flatten(0, 1)).abs() * precisions - precisions.log()
        one, other, later = head(summaries).unflatten(0, (BATCH_PEOPLE, -1)).unbind(1)
        lasting = sum(pair_loss(each[..., LASTING], later[..., LASTING], 3) for each in (one, other)) / 2
        return lasting + pair_loss(one[..., TODAY], other[..., TODAY], 3) / 2 + TRAITS_WEIGHT * misfit.sum(1).mean()

    matrices = [each for each in trunk.parameters() if each.ndim > 1]
    fit("shape", nn.ModuleList([trunk, head, teller]), steps, next_loss, 2e-3, matrices)
    return trunk, head
