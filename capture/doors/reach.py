"""Which door someone went to when they vanished. With time reversed, which they came from when they appeared."""

from collections.abc import Iterable, Sequence

import numpy as np

from capture.doors.doorway import LEAST_SPEED_M_S, SWEEP_M, Doorway
from capture.doors.piece import Footprint, velocity

IN_DOORWAY_M = 0.4
BACKED_AWAY_M = 1.8  # where someone stands who backs a wheelchair or a frame out of a leaf's way
WALKED_OFF_M = 2.5  # someone who came in unseen is found within this
UNSEEN_WALK_S = np.linspace(0, 2.5, 11)  # they may be hidden for the last two seconds of their way
OFF_COURSE_M = 0.5


def door_ahead(footprints: Sequence[Footprint], doorways: Iterable[Doorway], backward: bool = False) -> Doorway | None:
    """They are in its doorway, or near it and not walking away, or on course for it."""
    end = footprints[0 if backward else -1]
    going = -velocity(footprints) if backward else velocity(footprints)
    for doorway in sorted(doorways, key=lambda each: each.distance_m(end.spot)):
        now_m, soon_m = doorway.distance_m(end.spot), doorway.distance_m(end.spot + going)
        if now_m < IN_DOORWAY_M and doorway.past_m(end.spot + going) > -IN_DOORWAY_M:
            return doorway
        opened_for_them = not backward and doorway.opened_s > doorway.passed_s
        near = max(now_m, soon_m) < (BACKED_AWAY_M if opened_for_them else SWEEP_M)
        on_course = going @ doorway.outward > LEAST_SPEED_M_S and any(
            doorway.distance_m(end.spot + going * after_s) < OFF_COURSE_M for after_s in UNSEEN_WALK_S
        )
        if end.at_edge and doorway.in_picture:  # They more likely walked out of the picture.
            near, on_course = near and now_m < IN_DOORWAY_M, on_course and now_m < SWEEP_M
        if near or on_course:
            return doorway
    return None


def door_opened_for(opening: Sequence[Footprint], doorways: Iterable[Doorway]) -> Doorway | None:
    """Of doors that have opened for nobody yet, one that this newcomer is walking away from, in mid-picture."""
    first, going = opening[0], velocity(opening)
    for doorway in () if first.at_edge else doorways:
        if doorway.distance_m(first.spot) < WALKED_OFF_M and doorway.is_left_behind(first.spot, going):
            return doorway
    return None
