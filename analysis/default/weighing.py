"""The four kinds of evidence on one sighting, each as a log likelihood ratio against "someone else"."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analysis.arrays import Floats, Mask, kernel
from analysis.default.metric import Metric
from analysis.default.rivals import elsewhere, seen_otherwise
from analysis.default.shape import Belief, fuse, same_figure, same_person
from analysis.default.table import Facts, Table
from analysis.default.today import evidence_of_today
from analysis.method import best_of

LINK = 6.0  # two tracks are taken for one person from this ratio of colours and figure together
MOST_LINKS = 12
SAME_DAY_SHARED_ERROR = 0.6
OUTFIT_LIFE_S = 16 * 3600


class Likeness(NamedTuple):
    """Of one sighting to each row of the table."""

    cosines: Floats  # of the outfits
    figure: Floats

    @classmethod
    def of(cls, table: Table, outfit: Floats, belief: Belief) -> Self:
        return cls(table.outfits @ outfit, same_figure(belief, table.beliefs))


@dataclass(frozen=True)
class Weighing:
    # For each row of the table.
    apart: Mask  # it cannot be the same person
    others: Mask  # it can, and is of the same day
    links: Mask  # it is taken to be
    alike: Floats  # colours and figure together
    # For each person.
    shape: Floats
    outfit: Floats
    linked: Floats
    building: Floats
    unmerged: Belief  # this track's, pooled with those of the linked tracks that are of one person alone
    unmerged_shape: Floats


def weigh(table: Table, metric: Metric, row: int, likeness: Likeness, apart: Mask, people: Floats) -> Weighing:
    """`people` are the beliefs about those enrolled."""
    fit, figure = metric.evidence(likeness.cosines), likeness.figure
    alike, (others, links, pure_links) = fit + figure, _related(table.facts, row, apart, fit, figure)
    shape, unmerged = same_person(table.beliefs[row], people), _pooled(table, row, pure_links)
    pooled_shape = unmerged_shape = same_person(unmerged, people) if pure_links.any() else shape
    if (links != pure_links).any():
        pooled_shape = same_person(_pooled(table, row, links), people)
    outfit, by_figure = evidence_of_today(table, metric, others, fit, figure, shape)
    # The linked tracks are often those that today's outfit was learned from, so only the stronger account counts.
    by_pooling, by_today = pooled_shape - shape, outfit + by_figure
    linked = by_figure + np.where(by_today > 0, np.maximum(by_pooling - by_today, 0), by_pooling)
    building = elsewhere(table.facts, apart, len(shape)) + seen_otherwise(table.facts, others, alike, len(shape))
    return Weighing(apart, others, links, alike, shape, outfit, linked, building, unmerged, unmerged_shape)


@kernel
def _related(facts: Facts, row: int, apart: Mask, fit: Floats, figure: Floats) -> tuple[Mask, Mask, Mask]:
    others, links, pure_links = np.zeros((3, len(facts)), np.bool_)
    for n, other in enumerate(facts):
        others[n] = other.used and n != row and not apart[n] and abs(other.start_s - facts[row].start_s) < OUTFIT_LIFE_S
        # A merged track may have one person's colours and the other's shape, so its figure alone must fit.
        if figure[n] + other.pure * fit[n] >= LINK and fit[n] >= 0 and others[n]:
            links[n], pure_links[n] = True, other.pure
    return others, links, pure_links


def _pooled(table: Table, row: int, linked: Mask) -> Belief:
    """With the beliefs of other tracks of the same figure and clothes, which saw other sides and postures."""
    rows = np.flatnonzero(linked)
    if not len(rows):
        return np.array(table.beliefs[row])
    return fuse(
        table.beliefs[[row, *rows[best_of(table.facts["information"][rows], MOST_LINKS)]]], SAME_DAY_SHARED_ERROR
    )
