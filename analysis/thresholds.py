"""Where a doorway that is drawn on a camera's picture lies on its floor."""

import math
from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats
from analysis.errors import UserError
from analysis.geometry import Floor, Lens

NEAREST_M, FARTHEST_M = 1.0, 6.0
NARROWEST_M, WIDEST_M = 0.5, 6.0


def threshold(ends: Sequence[Sequence[float]], lens: Lens, floor: Floor) -> Floats:
    """(2, 2): across and ahead, for two points of the picture in the lens's units."""
    columns, rows = np.array(ends, float).T
    rays = lens.unproject(columns, rows, np.ones(2))
    spots = floor.to_room(rays * (floor.d / np.maximum(-(rays @ floor.up), 1e-6))[:, None])[:, ::2]
    if not NEAREST_M < np.linalg.norm(spots.mean(0)) < FARTHEST_M:
        raise UserError(f"Mark both ends on the floor, between {NEAREST_M:g} and {FARTHEST_M:g} m from the camera.")
    if not NARROWEST_M < math.dist(*spots) < WIDEST_M:
        raise UserError(f"That doorway is {math.dist(*spots):.1f} m wide. Mark the floor at each side of it.")
    return spots
