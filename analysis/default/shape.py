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
AS_ENROLLED = 0.15  # the chance that someone is in the clothes that they were enrolled in, or in ones of that cut
# Half of those are taken to be seen as they were then, by a like camera. Errors that both readings share then cancel,
# and simulated figures agree at least this much more closely than their precisions say.
SAME_VIEW = 2.5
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
    return _log_ratios(belief, others, LASTING)


def same_figure(belief: Belief, others: Floats) -> Floats:
    """Likewise, of one person in the same clothes."""
    return _log_ratios(belief, others, TODAY)


def same_person(belief: Belief, enrolments: Floats) -> Floats:
    """Likewise, of one person who may or may not be dressed as they were then."""
    changed = same_body(belief, enrolments) + math.log1p(-AS_ENROLLED)
    unchanged = np.logaddexp(same_figure(belief, enrolments), _log_ratios(belief, enrolments, TODAY, SAME_VIEW))
    return np.asarray(np.logaddexp(changed, unchanged + math.log(AS_ENROLLED / 2)))


def _log_ratios(belief: Belief, others: Floats, traits: slice, sharpness: float = 1) -> Floats:
    """It is quickest if `others` is in Fortran's order."""
    one, many = np.ascontiguousarray(belief.T[traits], np.float32), np.ascontiguousarray(others.T[traits], np.float32)
    return _by_trait(one, many, np.float32(sharpness))


@wide_kernel
def _by_trait(belief: Floats, others: Floats, sharpness: np.float32) -> Floats:
    """Of (traits, 2) against (traits, 2, n)."""
    totals, volumes, one = np.zeros(others.shape[2], np.float32), np.ones(others.shape[2]), np.float32(1)
    for k in range(len(belief)):
        p, readings, precisions = sharpness * belief[k, 1], others[k, 0], others[k, 1]
        a = p * belief[k, 0]
        alone = a * a / (one + p)
        for n in range(len(totals)):
            q = sharpness * precisions[n]
            b, both = q * readings[n], one / (one + p + q)
            totals[n] += (a + b) * (a + b) * both - b * b / (one + q) - alone
            volumes[n] *= (one + p) * (one + q) * both
    for n in range(len(totals)):  # Exactly 0 where either belief says nothing.
        totals[n] = (totals[n] + np.log(volumes[n])) / 2 if volumes[n] > 1 + 1e-4 else 0
    return totals
