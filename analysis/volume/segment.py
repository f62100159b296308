"""The volume paper's segmentation: a slab of depth around the upper body, and its connected component."""

import cv2
import numpy as np

from analysis.arrays import Mask
from analysis.look import Look
from analysis.volume.upper_body import UpperBody

SLAB_M = 0.5  # each way: the paper gives a person one square metre
FLOOR_CLEARANCE_M = 0.05  # or the floor would join everyone who stands on it


def segment_body(look: Look, upper_body: UpperBody) -> Mask:
    """Which of the look's `room_points` belong to the person with this upper body."""
    points = look.room_points
    near = np.linalg.norm(points[:, ::2] - upper_body.top[::2], axis=1)
    boxed = upper_body.holds(points) & (near < SLAB_M)
    if not boxed.any():
        return np.zeros(len(points), bool)
    # A tilted camera sees the feet farther off than the head, so the slab is level and not along the optical axis.
    level_m = np.hypot(points[:, 0], points[:, 2])
    slab = np.zeros(look.mask.shape, np.uint8)
    slab[look.mask] = (abs(level_m - level_m[boxed].mean()) <= SLAB_M) & (points[:, 1] > FLOOR_CLEARANCE_M)
    labels = cv2.connectedComponents(slab)[1][look.mask]
    return np.asarray((labels == np.bincount(labels[boxed], labels[boxed] > 0).argmax()) & (labels > 0))
