"""Where things are in the default method's descriptors. A template is one row of the same form."""

from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats
from analysis.default.outfit import STRIPES, WIDTH, Stripes, mean_outfit
from analysis.default.shape import DIMENSIONS, Belief, fuse

LOOKS, MERGED, FAULTS = range(3)  # how many looks it stands for; the share that were merged; their mean faults
POSTURES = slice(3, 5)  # how many of them measured the body standing, and how many seated
_SHAPE = slice(POSTURES.stop, POSTURES.stop + 2 * DIMENSIONS)
_OUTFIT = slice(_SHAPE.stop, _SHAPE.stop + STRIPES * WIDTH)


def row(
    looks: int, merged: float, faults: float, postures: Sequence[float], belief: Belief | None, outfit: Stripes | None
) -> Floats:
    values = np.zeros(_OUTFIT.stop, np.float32)
    values[: POSTURES.stop] = looks, merged, faults, *postures
    values[_SHAPE] = 0 if belief is None else belief.ravel()
    values[_OUTFIT] = 0 if outfit is None else outfit.ravel()
    return values


def beliefs(rows: Floats) -> Floats:
    return np.array(rows[:, _SHAPE].reshape(-1, 2, DIMENSIONS))


def outfits(rows: Floats) -> Floats:
    return rows[:, _OUTFIT].reshape(-1, STRIPES, WIDTH)


def template(descriptors: Floats) -> Floats:
    merged, faults = descriptors[:, MERGED], descriptors[:, FAULTS]
    outfit = mean_outfit(outfits(descriptors), 1 / (1 + faults))
    postures, belief = descriptors[:, POSTURES].sum(0), fuse(beliefs(descriptors))
    return row(len(descriptors), merged.mean(), faults.mean(), postures, belief, outfit)[None]
