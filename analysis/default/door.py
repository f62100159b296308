"""Whom a track rules out at a door. That is easier than naming, but a mistake lets someone leave unnoticed."""

from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats, Mask
from analysis.default import layout
from analysis.default.table import MOST_MERGED
from analysis.method import Descriptors, Template

# If the ratios are true ones, a person's own track falls below this less than once in exp(-EXCLUDED) times.
EXCLUDED = -7.0
LEAST_MEASURED_LOOKS = 2
POSTURE_SHARE = 0.25  # of a track's measured looks; fewer are someone rising, or the detector's mistakes
POSTURE_LOOKS = 4  # this many in an enrolment count, however long it was


def enrolled_postures(templates: Sequence[Template]) -> Mask:
    """Whether someone was measured standing, and whether seated."""
    looks = np.concatenate(templates)[:, layout.POSTURES].sum(0)
    return np.asarray((looks >= POSTURE_LOOKS) | (looks > POSTURE_SHARE * looks.sum()))


def excluded(descriptors: Descriptors, postures: Mask, shape: Floats, clothes: Floats) -> Mask:
    """For each person, from their enrolled postures and the track's log likelihood ratios for them.

    Only shape rules anyone out, since a coat changes the outfit. A fit of the clothes can only keep someone in.
    """
    looks, merged = descriptors[:, layout.POSTURES].sum(0), descriptors[:, layout.MERGED]
    if looks.sum() < LEAST_MEASURED_LOOKS or merged.mean() > MOST_MERGED or merged[-1]:
        return np.zeros(len(shape), bool)
    # From behind, someone in a wheelchair may be taken to be standing, and must not pass for someone who can walk.
    comparable = postures[:, looks > POSTURE_SHARE * looks.sum()].all(1)
    seated = descriptors[:, layout.POSTURES][:, 1]
    if (seated.any() and not seated[-1]) or (shape[~comparable] > 0).any():
        return np.zeros(len(shape), bool)
    # The other account is as likely to be a stranger as one of the other people, so a good fit to a carer helps.
    fits = np.exp(np.minimum(shape.astype(float), 30))
    someone_else = np.log((1 + (fits.sum() - fits) / max(len(fits) - 1, 1)) / 2)
    return np.asarray(comparable & (shape + np.maximum(clothes, 0) - someone_else < EXCLUDED))
