"""Which door someone went to when they vanished. With time reversed, which they came from when they appeared."""

from collections.abc import Iterable, Sequence

import numpy as np

from capture.doors.doorway import Doorway
from capture.doors.piece import Footprint, velocity

IN_DOORWAY_M = 0.4
SWEEP_M = 1.3  # a leaf's width and a body: whoever pulls it open stands about this near
UNSEEN_WALK_S = 2.5  # they may be hidden for the last two seconds of their way
OFF_COURSE_M = 0.5
LEAST_SPEED_M_S = 0.15


def door_ahead(footprints: Sequence[Footprint], doorways: Iterable[Doorway], backward: bool = False) -> Doorway | None:
    end = footprints[0 if backward else -1]
    going = -velocity(footprints) if backward else velocity(footprints)
    for doorway in sorted(doorways, key=lambda each: each.distance_m(end.spot)):
        now_m, soon_m = doorway.distance_m(end.spot), doorway.distance_m(end.spot + going)
        course_m = min(doorway.distance_m(end.spot + going * s) for s in np.linspace(0, UNSEEN_WALK_S, 11))
        heading = course_m < OFF_COURSE_M and going @ doorway.outward > LEAST_SPEED_M_S
        within = now_m < SWEEP_M and soon_m < SWEEP_M
        if end.at_edge and doorway.in_picture:
            within, heading = now_m < IN_DOORWAY_M and within, heading and now_m < SWEEP_M
        if within or heading or (now_m < IN_DOORWAY_M and doorway.past_m(end.spot + going) > -IN_DOORWAY_M):
            return doorway
    return None
