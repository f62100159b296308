"""Train the detector's scout and inspector."""

import itertools
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from analysis.arrays import Floats, Ints
from capture.detector import answers
from capture.detector.scout import Scout
from capture.detector.windows import CHANNELS, INSPECTING, SCOUTING
from simulation.fabrics import Random
from simulation.training.fitting import Module, Tensor, convolution, export, fit, from_bytes, gather, run, to_bytes
from simulation.training.scenes import inspector_examples, random_shots, scout_examples

SHOTS_A_JOB = 250
SCOUT_SHOTS, SCOUT_STEPS, SCOUT_BATCH = 12_000, 8000, 256
INSPECTOR_SHOTS, INSPECTOR_STEPS, INSPECTOR_BATCH = 24_000, 24_000, 64


def scout_network() -> Any:
    return nn.Sequential(
        convolution(CHANNELS, 16, 2),
        convolution(16, 32, 2),
        convolution(32, 32, 2),
        nn.Flatten(),
        nn.Linear(32 * (SCOUTING.cells // 8) ** 2, 96),
        nn.ReLU(),
        nn.Linear(96, 4),
    )


class Inspector(Module):  # type: ignore[misc]
    """A small U-Net. The summary of the whole window also steers the outline, so that it is of one person."""

    def __init__(self) -> None:
        super().__init__()
        self.fine, self.medium = convolution(CHANNELS, 16, 2), convolution(16, 32, 2)
        self.coarse = nn.Sequential(convolution(32, 48, 2), convolution(48, 48))
        self.whole = nn.Sequential(convolution(48, 64, 2), nn.Flatten(), nn.Linear(64 * 16, 128), nn.ReLU())
        self.answer, self.steer = nn.Linear(128, answers.COUNT), nn.Linear(128, 16 * 64)
        self.coarse_up, self.medium_up = convolution(64, 32), convolution(32, 16)
        self.fine_up = nn.Sequential(convolution(16, 16, size=1), nn.Conv2d(16, 4, 3, padding=1), nn.PixelShuffle(2))

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(windows)
        medium = self.medium(fine)
        coarse = self.coarse(medium)
        whole = self.whole(coarse)
        up = self.coarse_up(torch.cat([coarse, self.steer(whole).reshape(-1, 16, 8, 8)], 1))
        up = self.medium_up(medium + functional.interpolate(up, scale_factor=2))
        return self.answer(whole), self.fine_up(fine + functional.interpolate(up, scale_factor=2))[:, 0]


class HardFirst:
    """Draws examples that were lately got wrong more often, since most furniture is easy."""

    def __init__(self, count: int, random: Random) -> None:
        self._random, self._losses = random, np.ones(count, np.float32)

    def draw(self, size: int) -> Ints:
        offered = self._random.integers(len(self._losses), size=8 * size)
        weights = np.minimum(self._losses[offered], 1) + 0.2
        return self._random.choice(offered, size, replace=False, p=weights / weights.sum())

    def note(self, chosen: Ints, losses: Tensor) -> None:
        self._losses[chosen] = losses.detach().numpy()


def _mirrored(windows: Ints, labels: Floats, across: list[int], flip: bool) -> tuple[Tensor, Tensor]:
    if flip:
        windows, labels[:, across] = windows[..., ::-1].copy(), -labels[:, across]
    return from_bytes(windows), torch.from_numpy(labels)


def _scout_job(seed: tuple[int, ...]) -> list[Any]:
    random = np.random.default_rng(seed)
    made = [scout_examples(shot, floor, random) for shot, floor in itertools.islice(random_shots(random), SHOTS_A_JOB)]
    return [np.concatenate([to_bytes(windows) for windows, _ in made]), np.concatenate([labels for _, labels in made])]


def _inspector_job(scout_weights: Path, seed: tuple[int, ...]) -> list[Any]:
    random, scout = np.random.default_rng(seed), Scout(scout_weights)
    shots = itertools.islice(random_shots(random), SHOTS_A_JOB)
    windows, labels, outlines = zip(
        *(inspector_examples(shot, floor, random, scout) for shot, floor in shots), strict=True
    )
    return [to_bytes(np.concatenate(windows)), np.concatenate(labels), np.packbits(np.concatenate(outlines), axis=-1)]


def train_scout(path: Path, seed: int, scale: float = 1) -> None:
    windows, labels = gather("scout", _scout_job, (seed, 1), round(scale * SCOUT_SHOTS / SHOTS_A_JOB))
    random, network = np.random.default_rng(seed), scout_network()
    sampler = HardFirst(len(labels), random)

    def next_loss() -> Tensor:
        chosen = sampler.draw(SCOUT_BATCH)
        batch, right = _mirrored(windows[chosen], labels[chosen], [1], random.random() < 0.5)
        given = run(network, batch).float()
        wrong = functional.binary_cross_entropy_with_logits(given[:, 0], right[:, 0], reduction="none")
        sampler.note(chosen, wrong + 0.1 * right[:, 0])
        return (wrong + 4 * right[:, 0] * (given[:, 1:] - right[:, 1:]).abs().sum(1)).mean()

    fit("scout", network, round(scale * SCOUT_STEPS), next_loss)
    export(network, (CHANNELS, SCOUTING.cells, SCOUTING.cells), path)


def train_inspector(path: Path, scout_weights: Path, seed: int, scale: float = 1) -> None:
    jobs = round(scale * INSPECTOR_SHOTS / SHOTS_A_JOB)
    windows, labels, outlines = gather("inspector", partial(_inspector_job, scout_weights), (seed, 2), jobs)
    random, network = np.random.default_rng(seed), Inspector()
    sampler, cross_entropy = (
        HardFirst(len(labels), random),
        partial(functional.binary_cross_entropy_with_logits, reduction="none"),
    )

    def next_loss() -> Tensor:
        chosen, flip = sampler.draw(INSPECTOR_BATCH), random.random() < 0.5
        batch, right = _mirrored(windows[chosen], labels[chosen], [answers.CHEST.start, answers.HEAD.start], flip)
        outline = torch.from_numpy(np.unpackbits(outlines[chosen], axis=-1)).float()
        given, drawn = (output.float() for output in run(network, batch))
        wrong = cross_entropy(given[:, answers.PERSON], right[:, answers.PERSON])
        sampler.note(chosen, 2 * wrong + 0.05 * right[:, answers.PERSON])
        places = slice(answers.CHEST.start, answers.HEAD.stop)
        details = 1.5 * (given[:, places] - right[:, places]).abs().sum(1)
        details += 0.3 * functional.cross_entropy(
            given[:, answers.POSTURE], right[:, answers.POSTURE], reduction="none"
        )
        details += 0.15 * cross_entropy(given[:, answers.HIDDEN :], right[:, answers.HIDDEN :]).sum(1)
        details += 25 * (cross_entropy(drawn, outline.flip(-1) if flip else outline) * (batch[:, 2] > 0)).mean((1, 2))
        return (2 * wrong + right[:, answers.PERSON] * details).mean()

    fit("inspector", network, round(scale * INSPECTOR_STEPS), next_loss, rate=3e-3)
    export(network, (CHANNELS, INSPECTING.cells, INSPECTING.cells), path)
