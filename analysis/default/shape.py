"""Body shape, as a belief about a person's lasting traits.

A belief is (2, DIMENSIONS): a reading of each trait, and the reading's precision. Traits are standard normal over
the population, and a precision of 0 says nothing.
"""

from pathlib import Path

import numpy as np

from analysis.arrays import Floats, kernel
from analysis.default.shape_view import network_input, shape_view
from analysis.look import Look, Posture
from analysis.network import Network

WEIGHTS = Path(__file__).parents[1] / "weights" / "shape.onnx"
DIMENSIONS = 16
# Clothes, shoes and the camera's floor are the same in every look of a track, so their errors never average out.
SHARED_ERROR = 0.4
OUTLIER_SCALE = 4.0  # the degrees of freedom with which a look that disagrees with the others is discounted
MERGED_TRUST = 0.7
SIMULATED_WEIGHT = 0.3  # of the simulated population's centre, in people; set with real data

Belief = Floats


class ShapeReader:
    def __init__(self) -> None:
        self._network = Network(WEIGHTS)

    def read(self, look: Look) -> Belief | None:
        quality = look.quality
        if (
            quality.head_clipped
            or quality.head_holed
            or look.posture == Posture.LYING
            or not (seen := shape_view(look))
        ):
            return None
        view, crown_m = seen
        (both,) = self._network(network_input(np.stack([view, view[..., ::-1]]), np.full(2, crown_m)))
        # The look and its mirror image err a little differently.
        precision = both[:, 1].mean(0) * (MERGED_TRUST if quality.merged else 1)
        return np.stack([np.average(both[:, 0], axis=0, weights=both[:, 1]), precision])


def fuse(beliefs: Floats, shared_error: float = SHARED_ERROR) -> Belief:
    """Of (n, 2, DIMENSIONS) from one day. A hundred looks are not a hundred proofs."""
    readings, precisions = beliefs[:, 0], beliefs[:, 1] + 1e-6
    weights = precisions
    for _ in range(4):
        reading = (weights * readings).sum(0) / weights.sum(0)
        misfit = (precisions * (readings - reading) ** 2).sum(1, keepdims=True)
        weights = precisions * np.minimum(1, (1 + OUTLIER_SCALE) / (OUTLIER_SCALE + misfit))
    total = weights.sum(0)
    typical = (weights * precisions).sum(0) / total
    variance = shared_error / typical + (1 - shared_error) / np.maximum(total, typical)
    return np.stack([reading, np.where(beliefs[:, 1].any(), 1 / variance, 0)])


def population_centre(beliefs: Floats) -> Belief:
    """What to take from a belief so that it is relative to these people.

    Real cameras and clothes shift everyone's readings alike. Left in, that shift would pass for a rare shape that
    any two people have in common.
    """
    weights = beliefs[:, 1] / (1 + beliefs[:, 1])
    centre = (weights * beliefs[:, 0]).sum(0) / (weights.sum(0) + SIMULATED_WEIGHT)
    return np.stack([centre, 0 * centre])


def information(belief: Belief) -> float:
    """In nats."""
    return float(np.log1p(belief[1]).sum() / 2)


@kernel
def same_body(belief: Belief, others: Floats) -> Floats:
    """For each of (n, 2, DIMENSIONS), the log likelihood ratio of one body against two."""
    ratios = np.empty(len(others), np.float32)
    for n in range(len(others)):
        total, volumes = 0.0, 1.0
        for k in range(DIMENSIONS):
            p, q = belief[1, k], others[n, 1, k]
            a, b = p * belief[0, k], q * others[n, 0, k]
            total += (a + b) ** 2 / (1 + p + q) - a * a / (1 + p) - b * b / (1 + q)
            volumes *= (1 + p) * (1 + q) / (1 + p + q)
        ratios[n] = (total + np.log(volumes)) / 2
    return ratios
