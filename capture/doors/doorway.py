"""Where a door is, and whether it is shut."""

import math

import numpy as np

from analysis.arrays import Floats
from analysis.geometry import Floor
from capture.detection import Detection
from capture.doors.sight import metres_beyond
from capture.frame import Frame
from capture.messages import Door

JAMB_M = 0.3  # allowed beyond each end of the threshold, which is drawn by hand
SWEEP_M = 1.3  # a leaf's width and a body: whoever pulls it open stands about this near
LEAST_SPEED_M_S = 0.15  # slower than this is jitter
FAN = 2.0  # metres aside for each metre out: a camera at the side sees out at a slant
# The doorway is read in columns. Their tops show over people's heads, and are still under any lintel.
COLUMNS = np.linspace(0.12, 0.88, 7)
HEIGHTS_M = np.array([0.7, 1.1, 1.5, 1.75, 1.9])
ON_LEAF_M = 0.33  # along the line of sight: a leaf may be recessed, and the threshold drawn a little off
LEAF_HEIGHT_M = 1.97  # the lowest usual door
MOST_BLANK = 0.2  # share of a shut door that gives no reading, in the shadows of people before it


class Doorway:
    def __init__(self, door: Door) -> None:
        self.door = door
        self._left, across = np.array(door.left), np.subtract(door.right, door.left)
        self._width_m = max(math.hypot(*across), 0.01)
        self._along = across / self._width_m
        self.outward = np.array([-self._along[1], self._along[0]])
        self._points = np.array([[(x, y, z) for y in HEIGHTS_M] for x, z in self._left + COLUMNS[:, None] * across])
        self.in_picture = False
        self.shut_s = -math.inf  # when it was last seen shut: never, if it is glass, black, propped open or unseen
        self.passable_s = -math.inf  # and when it last was not
        self.opened_s = -math.inf  # when it was last seen to open, and not just to be hidden
        self.passed_s = -math.inf  # when someone was last counted going through

    @property
    def shut(self) -> bool:
        return self.shut_s > self.passable_s

    def read(self, frame: Frame, floor: Floor) -> None:
        beyond_m = metres_beyond(self._points, frame, floor)
        shown = ~np.isnan(beyond_m)
        solid = (abs(beyond_m) < ON_LEAF_M).any(1)
        # One far reading may be noise.
        see_through = ((beyond_m > ON_LEAF_M) & np.isfinite(beyond_m)).sum(1) >= 2
        self.in_picture = bool(shown.any(1).all())
        gaping = see_through.any() or np.isinf(beyond_m).mean() > MOST_BLANK
        if solid.all() and not gaping:
            self.shut_s = frame.time_s
            return
        self.passable_s = frame.time_s
        swung_in = np.mean((beyond_m[:, -1] > -SWEEP_M) & (beyond_m[:, -1] < -ON_LEAF_M)) > 0.5
        if (gaping or swung_in) and self.opened_s < self.shut_s:
            self.opened_s = frame.time_s

    def past_m(self, spot: Floats) -> float:
        """How far outside the threshold's line; negative inside."""
        return float((spot - self._left) @ self.outward)

    def aside_m(self, spot: Floats) -> float:
        """How far to the side of the nearer jamb; 0 between them."""
        along_m = float((spot - self._left) @ self._along)
        return max(-along_m, along_m - self._width_m, 0)

    def distance_m(self, spot: Floats) -> float:
        return math.hypot(self.past_m(spot), self.aside_m(spot))

    def may_be_leaf(self, found: Detection) -> bool:
        """Seen from above or edge on, the top corner of an open leaf can pass for a head."""
        return found.height_m > LEAF_HEIGHT_M and self.distance_m(found.torso[::2]) < self._width_m

    def is_left_behind(self, spot: Floats, velocity: Floats) -> bool:
        """By someone who is coming in, or walking away inside."""
        inward = velocity @ self.outward < -LEAST_SPEED_M_S
        away = self.past_m(spot) < 0 and self.distance_m(spot + velocity) > self.distance_m(spot) + LEAST_SPEED_M_S
        return bool(inward or (away and velocity @ self.outward < LEAST_SPEED_M_S))

    def is_beyond(self, spot: Floats) -> bool:
        """Outside, where only someone seen through the doorway could be."""
        return self.past_m(spot) > 0 and self.aside_m(spot) <= JAMB_M + FAN * self.past_m(spot)

    def is_left_by(self, before: Floats, after: Floats) -> bool:
        return self.past_m(before) <= 0 < self.past_m(after) and self.is_crossed(before, after)

    def is_crossed(self, inner: Floats, outer: Floats) -> bool:
        """Whether the way between two spots, on the two sides of the line, is between the jambs."""
        before_m, after_m = self.past_m(inner), self.past_m(outer)
        share = min(max(before_m / (before_m - after_m), 0), 1) if before_m != after_m else 0
        return self.aside_m(inner + share * (outer - inner)) <= JAMB_M
