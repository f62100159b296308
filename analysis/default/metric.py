"""How alike two outfits are, as a likelihood ratio. The shipped metric can be adapted to a site's own cameras."""

import io
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from analysis.arrays import Floats
from analysis.default import layout
from analysis.default.outfit import BLOCKS, STRIPES

SHIPPED = Path(__file__).parents[1] / "weights" / "outfit.npz"
BLOCK_WEIGHTS = (0.75, 1.6, 0.35, 1.2)
ADAPTED_DIMENSIONS = 140
RIDGE = 0.0008  # against a total variance of 1
LEAST_PEOPLE = 24
HALF_TRUST_PEOPLE = 8  # with this many people to learn from, the site's metric counts as much as the shipped one
# Cardigans come off, so a misfit never rules anyone out. Uniforms exist, so a fit never proves anything alone.
LEAST_EVIDENCE, MOST_EVIDENCE = -3.0, 6.0


@dataclass(frozen=True, eq=False)
class Metric:
    mean: Floats  # (STRIPES, WIDTH)
    projections: tuple[Floats, ...]  # each (d + 1, dimensions); the last row is where its people's mean falls
    shares: tuple[float, ...]
    # The log likelihood ratio of one outfit against two is a straight line in the cosine.
    slope: float
    offset: float

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as file:
            projections = tuple(file[f"arr_{n}"].astype(np.float32) for n in range(len(file["shares"])))
            return cls(file["mean"], projections, tuple(file["shares"].tolist()), *file["line"].tolist())

    def to_bytes(self) -> bytes:
        buffer, halves = io.BytesIO(), (projection.astype(np.float16) for projection in self.projections)
        np.savez(buffer, *halves, mean=self.mean, shares=self.shares, line=(self.slope, self.offset))
        return buffer.getvalue()

    def standardise(self, outfits: Floats) -> Floats:
        """(n, STRIPES, WIDTH) to (n, d) of length 1. A hidden stripe says nothing either way."""
        centred = (outfits - self.mean) * outfits[..., :1]
        blocks = (centred[..., block].reshape(len(outfits), -1) for block in BLOCKS)
        return _unit(np.hstack([weight * _unit(block) for weight, block in zip(BLOCK_WEIGHTS, blocks, strict=True)]))

    def embed(self, outfits: Floats) -> Floats:
        """Rows whose dot products are cosines. An outfit with no stripe gives zeros."""
        standard = self.standardise(outfits)
        parts = zip(self.projections, self.shares, strict=True)
        embedded = np.hstack([share**0.5 * _unit(standard @ each[:-1] - each[-1]) for each, share in parts])
        return np.asarray(embedded * standard.any(1, keepdims=True))

    def evidence(self, cosines: Floats) -> Floats:
        """A cosine of exactly 0 comes from a missing outfit."""
        line = self.slope * cosines + self.offset
        return np.asarray(np.minimum(np.maximum(line, LEAST_EVIDENCE), MOST_EVIDENCE) * (cosines != 0))

    def adapted(self, people: Sequence[Floats]) -> Self:
        """Learn from several people, each seen in one outfit by two or more cameras, as (views, STRIPES, WIDTH)."""
        trust = len(people) / (len(people) + HALF_TRUST_PEOPLE)
        # The weights are a guess at what matters, which a site's own examples can better.
        weights = np.repeat(BLOCK_WEIGHTS, [STRIPES * (block.stop - block.start) for block in BLOCKS])
        evened = (np.sqrt(np.mean(np.square(BLOCK_WEIGHTS))) / weights).astype(np.float32)
        learned = discriminants([evened * self.standardise(views) for views in people], ADAPTED_DIMENSIONS, RIDGE)
        learned[:-1] *= evened[:, None]
        return replace(self, projections=(self.projections[0], learned), shares=(1 - trust, trust))

    def calibrated(self, people: Sequence[Floats]) -> Self:
        """On other people than it has learned from."""
        from sklearn.linear_model import LogisticRegression

        cosines = self.cross_view_cosines(people)
        fit = LogisticRegression(C=100, class_weight="balanced").fit(
            cosines.reshape(-1, 1), np.eye(len(people)).ravel()
        )
        return replace(self, slope=float(fit.coef_[0, 0]), offset=float(fit.intercept_[0]))

    def cross_view_cosines(self, people: Sequence[Floats]) -> Floats:
        """Each person's last view, a row each, against everyone's first."""
        first, last = (self.embed(np.stack([views[end] for views in people])) for end in (0, -1))
        return last @ first.T


@cache
def shipped_metric() -> Metric:
    return Metric.from_bytes(SHIPPED.read_bytes())


def discriminants(people: Sequence[Floats], dimensions: int, ridge: float) -> Floats:
    """The directions in which people differ much and one person's views little: cross-view discriminant analysis."""
    from scipy.linalg import eigh

    views = np.concatenate(people)
    # There are fewer views than numbers in each, so the work is done in the space that they span.
    variances, mixes = eigh((views @ views.T).astype(float))
    kept = np.flatnonzero(variances > 1e-6)[-1200:]
    basis = views.T @ (mixes[:, kept] / np.sqrt(variances[kept])).astype(np.float32)
    spread = np.concatenate([person - person.mean(0) for person in people]) @ basis
    within = 2 * spread.T @ spread / (len(views) - len(people))
    ratios, directions = eigh(2 * np.cov((views @ basis).T), within + ridge * np.eye(len(within)))
    ratios, directions = ratios[-dimensions:], directions[:, -dimensions:]
    projection = basis @ (directions * np.sqrt(np.maximum(1 - ratios.min(initial=1) / ratios, 1e-3)))
    return np.asarray(np.vstack([projection, views.mean(0) @ projection]) / abs(projection).max(), np.float32)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.sqrt(np.vecdot(rows, rows))[:, None], 1e-9))


def adapt_if_better(people: Sequence[Floats]) -> Metric | None:
    """None unless learning from half of these people tells the other half apart better than the shipped metric."""
    if len(people) < LEAST_PEOPLE:
        return None
    shipped, held_out = shipped_metric(), people[1::2]
    trial = shipped.adapted(people[::2]).calibrated(held_out)

    def cost(metric: Metric) -> float:
        evidence, same = metric.evidence(metric.cross_view_cosines(held_out)), np.eye(len(held_out), dtype=bool)
        return float(np.logaddexp(0, -evidence[same]).mean() + np.logaddexp(0, evidence[~same]).mean())

    return trial if cost(trial) < cost(shipped.calibrated(held_out)) else None


def adapted_to_site(sure_tracks: Iterable[tuple[Hashable, int, Floats]]) -> Metric | None:
    """From each track's occupant, camera and template. Give it only tracks that may teach."""
    views: defaultdict[Hashable, dict[int, Floats]] = defaultdict(dict)
    for occupant, camera, template in sure_tracks:
        if (outfit := layout.outfits(template)[0]).any():
            views[occupant][camera] = outfit
    return adapt_if_better([np.stack(list(cameras.values())) for cameras in views.values() if len(cameras) > 1])
