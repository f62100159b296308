"""The two measurements. Each gives a value and its standard error, and one odd person moves neither."""

import warnings
from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats, Ints

LEAST_PEOPLE = 5
LEAST_SPREAD = 0.006  # of one person's height on two cameras, as a share: shoes, hair and bearing
BOB_M = 0.012  # of a walker's crown
LEAST_WALKED_M2 = 1.0  # a direction with less spread than this says little, as across a corridor


def slopes(tracks: Sequence[Floats], people: Ints, before: Floats) -> tuple[Floats, Floats]:
    """How crowns rise across and ahead within a track, though nobody grows as they walk.

    Each track is (n, 3) room points, and `people` numbers whose it is.
    """
    points, track = np.concatenate(tracks), np.repeat(np.arange(len(tracks)), [len(each) for each in tracks])
    found, weights = before, np.ones(len(points))
    for bob_m in BOB_M * np.array([8, 4, 2, 1, 1, 1]):  # Ever less heed to someone who bends, or is sitting down.
        centred = points - (_sums(track, weights[:, None] * points) / _sums(track, weights[:, None]))[track]
        spots, heights = centred[:, ::2], centred[:, 1]
        inverse = np.linalg.inv(spots.T * weights @ spots + LEAST_WALKED_M2 * np.eye(2))
        found = before + inverse @ (spots.T * weights @ (heights - spots @ before))
        weights = (1 + ((heights - spots @ found) / (2 * bob_m)) ** 2) ** -2
    # A habit is repeated in all of a person's tracks, so it is people who count as independent.
    pulls = _sums(people[track], spots * (weights * (heights - spots @ found))[:, None]) @ inverse
    return found, np.sqrt((pulls**2).sum(0) + BOB_M**2 * inverse.diagonal())


def excess(own: Floats, others: Floats) -> tuple[float, float] | None:
    """How much taller one mount reads people than the others do: logs of heights, (people,) against (people, mounts).

    NaN is where someone was not seen.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of people whom no other has seen
        gaps = own - np.nanmedian(others, axis=1)
    if len(gaps := gaps[~np.isnan(gaps)]) < LEAST_PEOPLE:
        return None
    middle = float(np.median(gaps))
    spread = max(1.48 * float(np.median(abs(gaps - middle))), LEAST_SPREAD)  # as a standard deviation
    return middle, 1.25 * spread / (len(gaps) - 2) ** 0.5  # The spread of a few is itself unsure.


def _sums(groups: Ints, values: Floats) -> Floats:
    return np.stack([np.bincount(groups, column) for column in values.T], 1)
