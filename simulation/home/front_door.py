"""The leaf of the home's front door. It opens outward for whoever comes to it, and swings shut."""

from collections.abc import Callable, Sequence

import numpy as np

from simulation.doors.doorway import Doorway, Swing
from simulation.home.layout import THRESHOLD
from simulation.home.visit import TIME, Visit, X, Z
from simulation.mesh import Mesh

OPENS_WITHIN_M = 1.3  # of the threshold's middle: a little more than the leaf sweeps


def swung_by(visits: Sequence[Visit]) -> Callable[[float], list[Mesh]]:
    (x, z), swings = np.mean(THRESHOLD, axis=0), []
    for visit in visits:
        if visit.leaves or visit.arrives:
            near_s = visit.keys[np.hypot(visit.keys[:, X] - x, visit.keys[:, Z] - z) < OPENS_WITHIN_M, TIME]
            swings.append(Swing(near_s[0] - 0.5 * visit.arrives, near_s[-1] - 0.5))
    return lambda time_s: [leaf.moved((x, 0, z)) for leaf in Doorway().leaf_at(time_s, swings)]
