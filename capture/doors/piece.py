"""What a door needs to remember of one track, which may be only a piece of someone's way."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats
from capture.detection import Detection

TRAIL_S = 1.0  # a velocity is taken over one stride
MEASURES = 30  # of height and tint, whose medians outvote a leaf, an arm or a sunbeam
FAULTY_MERIT = 0.2  # what a frame with a fault is worth, against a clean one


class Footprint(NamedTuple):
    time_s: float
    spot: Floats  # (across, ahead)
    at_edge: bool
    sure: bool


class Piece:
    def __init__(self, number: int) -> None:
        self.number = number
        self.opening: list[Footprint] = []  # its first TRAIL_S
        self.trail: deque[Footprint] = deque()  # and its last
        self.heights_m: deque[float] = deque(maxlen=MEASURES)
        self.rough_heights_m: deque[float] = deque(maxlen=MEASURES)  # which another head may have spoiled
        self.tints: deque[Floats] = deque(maxlen=MEASURES)
        self.top_m = 0.0  # of what last showed, which may not have been the head
        self.strayed_m = 0.0  # the farthest from where it began
        self.distinct_s = 0.0  # for how long it was surely someone, and not a part of someone else
        self.merit = 0.0  # how well it shows them

    @property
    def first(self) -> Footprint:
        return self.opening[0]

    @property
    def last(self) -> Footprint:
        return self.trail[-1]

    @property
    def height(self) -> tuple[float, int] | None:
        """In metres, and how many good frames that is worth."""
        if len(self.heights_m) > 1:
            return median(self.heights_m), len(self.heights_m)
        every_m = [*self.heights_m, *self.rough_heights_m]
        return (median(every_m), min(len(every_m), 2)) if every_m else None

    @property
    def tint(self) -> Floats | None:
        return np.median(self.tints, axis=0) if self.tints else None

    def see(self, person: Detection, time_s: float, frame_s: float, crowded: bool) -> None:
        """`crowded` if someone better known is too near for there to be room for two."""
        footprint = Footprint(time_s, person.torso[::2], person.at_edge, person.sure)
        if not self.opening or time_s - self.first.time_s <= TRAIL_S:
            self.opening.append(footprint)
        self.trail.append(footprint)
        while len(self.trail) > 2 and time_s - self.trail[0].time_s > TRAIL_S:
            self.trail.popleft()
        self.top_m = person.height_m
        self.merit += FAULTY_MERIT if person.quality.faults or not person.sure else 1
        if person.sure:
            self.distinct_s += 0 if crowded else frame_s
            self.strayed_m = max(self.strayed_m, apart_m(footprint.spot, self.first.spot))
            if not person.quality.head_clipped:
                rough = person.quality.merged or person.at_edge
                (self.rough_heights_m if rough else self.heights_m).append(person.height_m)
            if person.tint is not None:
                self.tints.append(person.tint)


def velocity(footprints: Sequence[Footprint]) -> Floats:
    """In metres a second. Over a few quick frames, jitter must not pass for speed."""
    first, last = footprints[0], footprints[-1]
    return (last.spot - first.spot) / max(last.time_s - first.time_s, TRAIL_S / 4)


def apart_m(one: Floats, other: Floats) -> float:
    return math.dist(one.tolist(), other.tolist())
