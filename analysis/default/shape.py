"""Shape, as a belief about a person's traits.

A belief is (2, DIMENSIONS): a reading of each trait, and the reading's precision. Traits are standard normal over
the population, and a precision of 0 says nothing. The LASTING ones are of the body in any clothes. TODAY's are of the
whole figure, with its clothes, hair and bearing: sharper, but only while those stay the same.
"""

import math
from pathlib import Path

import numpy as np

from analysis.arrays import Floats, wide_kernel
from analysis.default.shape_view import network_input, shape_view
from analysis.look import Look, Posture
from analysis.network import Network

WEIGHTS = Path(__file__).parents[1] / "weights" / "shape.onnx"
LASTING, TODAY = slice(0, 20), slice(20, 52)
DIMENSIONS = TODAY.stop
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
        belief: Belief = self._network(network_input(view[None], np.array([crown_m])))[0][0]
        belief[1] *= MERGED_TRUST if quality.merged else 1
        return belief


def fuse(beliefs: Floats, shared_error: float = SHARED_ERROR) -> Belief:
    """Of (n, 2, DIMENSIONS) from one day. A hundred looks are not a hundred proofs."""
    return _fused(np.ascontiguousarray(beliefs, np.float32), shared_error, TODAY.start)


@wide_kernel
def _fused(beliefs: Floats, shared_error: float, today: int) -> Belief:
    fused, trust = np.zeros(beliefs.shape[1:], np.float32), np.ones(len(beliefs))
    for _ in range(4):
        for k in range(beliefs.shape[2]):
            total = reading = 0.0
            for n in range(len(beliefs)):
                weight = trust[n] * (beliefs[n, 1, k] + 1e-6)
                total, reading = total + weight, reading + weight * beliefs[n, 0, k]
            fused[0, k] = reading / total
        for n in range(len(beliefs)):
            misfit = 0.0
            for k in range(today, beliefs.shape[2]):
                misfit += (beliefs[n, 1, k] + 1e-6) * (beliefs[n, 0, k] - fused[0, k]) ** 2
            trust[n] = min(1, (1 + OUTLIER_SCALE) / (OUTLIER_SCALE + misfit))
    for k in range(beliefs.shape[2] if beliefs[:, 1].any() else 0):
        total = squares = 0.0
        for n in range(len(beliefs)):
            precision = beliefs[n, 1, k] + 1e-6
            total, squares = total + trust[n] * precision, squares + trust[n] * precision**2
        typical = squares / total
        fused[1, k] = 1 / (shared_error / typical + (1 - shared_error) / max(total, typical))
    return fused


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
    return float(np.log1p(belief[1, LASTING]).sum() / 2)


def same_body(belief: Belief, others: Floats) -> Floats:
    """For each of (n, 2, DIMENSIONS), the log likelihood ratio of one person, in any clothes, against two."""
    return _log_ratios(belief, others, LASTING.start, LASTING.stop)


def same_figure(belief: Belief, others: Floats) -> Floats:
    """Likewise, of one person in the same clothes."""
    return _log_ratios(belief, others, TODAY.start, TODAY.stop)


def same_person(belief: Belief, others: Floats, same_clothes: float) -> Floats:
    """Likewise, given the chance that the clothes are the same."""
    changed, unchanged = same_body(belief, others), same_figure(belief, others)
    return np.asarray(np.logaddexp(changed + math.log1p(-same_clothes), unchanged + math.log(same_clothes)))


@wide_kernel
def _log_ratios(belief: Belief, others: Floats, first: int, stop: int) -> Floats:
    ratios, one = np.empty(len(others), np.float32), np.float32(1)
    p = np.ascontiguousarray(belief[1, first:stop]).astype(np.float32)
    a = (p * belief[0, first:stop]).astype(np.float32)
    alone = np.sum(np.log1p(p) - a * a / (1 + p))
    for n in range(len(others)):
        y, q = others[n, 0, first:stop], others[n, 1, first:stop]
        total, volume = np.float32(0), 1.0
        for k in range(len(p)):
            b, both = q[k] * y[k], one / (one + p[k] + q[k])
            total += (a[k] + b) * (a[k] + b) * both - b * b / (one + q[k])
            volume *= (one + q[k]) * both
        ratios[n] = (alone + total + np.log(volume)) / 2
    return ratios
