"""The five landmarks of the volume paper, from the body's outline or from a skeleton."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from analysis.arrays import Floats, Ints
from analysis.look import Joint
from analysis.upright import facing
from analysis.volume.upper_body import UpperBody

TORSO_M = 0.55  # the paper's mean distance from neck to hip
ROW_M = 0.015  # a little more than a pixel at the far end of a Kinect's range
GAP_M = 0.03
MIN_NECK_M = 0.06
EDGE_M = 0.02  # depth is taken from this much of each end of a row, since one edge pixel is noisy


@dataclass(frozen=True)
class Landmarks:
    """Room points."""

    head: Floats
    neck: Floats
    left: Floats
    right: Floats
    hip: Floats


def outline_landmarks(body: Floats, upper_body: UpperBody) -> Landmarks | None:
    across = (body - upper_body.top) @ facing(upper_body.top[0], upper_body.top[2])[0]
    below_m = upper_body.top[1] - body[:, 1]

    def segment(at_m: float) -> Ints:
        """The unbroken stretch of a row that is nearest the middle, left to right. A raised arm is another."""
        row = np.flatnonzero((abs(below_m - at_m) <= ROW_M / 2) & (abs(across) <= upper_body.side_m * 0.6))
        row = row[np.argsort(across[row])]
        stretches = np.split(row, np.flatnonzero(np.diff(across[row]) > GAP_M) + 1)
        return min(stretches, key=lambda stretch: abs(across[stretch]).min(initial=np.inf))

    # The crown is narrower than any neck, so the search starts a third of the way down the box.
    rows = [segment(at_m) for at_m in np.arange(upper_body.side_m / 3, upper_body.side_m, ROW_M / 2)]
    widths_m = np.array([np.ptp(across[row]) if len(row) else 0 for row in rows])
    if widths_m[-1] < MIN_NECK_M:
        return None
    smooth_m = gaussian_filter1d(np.where(widths_m < MIN_NECK_M, widths_m.max(), widths_m), 2)
    neck = body[rows[np.where(widths_m < MIN_NECK_M, np.inf, smooth_m).argmin()]].mean(0)
    left, right = (_row_end(body[rows[-1]], side * across[rows[-1]]) for side in (-1, 1))
    return Landmarks(body[body[:, 1].argmax()], neck, left, right, neck - np.array([0, TORSO_M, 0]))


def _row_end(row: Floats, outward: Floats) -> Floats:
    end = row[outward.argmax()]
    distance = np.hypot(row[:, 0], row[:, 2])
    scale = np.median(distance[outward > outward.max() - EDGE_M]) / distance[outward.argmax()]
    return np.asarray(end * (scale, 1, scale))


def skeleton_landmarks(body: Floats, joints: Floats) -> Landmarks:
    """The head joint is at the centre of the skull, so the top of the head still comes from the body."""
    return Landmarks(
        body[body[:, 1].argmax()],
        joints[Joint.SHOULDER_CENTRE],
        joints[Joint.LEFT_SHOULDER],
        joints[Joint.RIGHT_SHOULDER],
        joints[Joint.HIP_CENTRE],
    )
