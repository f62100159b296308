"""Which side of a person a look shows, so that an enrolment can ask for the rest."""

from enum import StrEnum

import numpy as np

from analysis.look import Look, Posture
from analysis.upright import facing

WALKING_M_S = 0.3
SHOULDERS_M = (0.24, 0.42)  # below the head's centre
SIDE_ON_WIDTH_M = 0.32
HEAD_BEHIND_M = 0.03  # how far a head lies behind a chest, at most; it lies farther behind a back
LAP_M, LAP_AHEAD_M = (0.55, 0.8), 0.22


class Side(StrEnum):
    FRONT = "front"
    SIDE = "side"
    BACK = "back"


def side_shown(look: Look, velocity: tuple[float, float] = (0, 0)) -> Side:
    """People face the way that they move. For someone still, it is a rough guess from their shape."""
    turn = facing(look.head[0], look.head[2])
    across, _, away = turn @ (velocity[0], 0, velocity[1])
    if np.hypot(across, away) > WALKING_M_S:
        return Side.SIDE if abs(across) > abs(away) else Side.BACK if away > 0 else Side.FRONT
    points = (look.room_points - look.head) @ turn.T
    below_m = -points[:, 1]
    head, shoulders = points[abs(below_m) < 0.08], points[(below_m > SHOULDERS_M[0]) & (below_m < SHOULDERS_M[1])]
    if min(len(head), len(shoulders)) < 5 or np.ptp(np.quantile(shoulders[:, 0], [0.05, 0.95])) < SIDE_ON_WIDTH_M:
        return Side.SIDE
    chest_m, lap = np.median(shoulders[:, 2]), points[(below_m > LAP_M[0]) & (below_m < LAP_M[1])]
    if look.posture == Posture.SEATED and len(lap) and chest_m - np.quantile(lap[:, 2], 0.1) > LAP_AHEAD_M:
        return Side.FRONT
    return Side.FRONT if np.median(head[:, 2]) - chest_m < HEAD_BEHIND_M else Side.BACK
