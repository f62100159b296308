"""What a door needs to remember of one track, which may be only a piece of someone's way."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats
from capture.detection import Detection

TRAIL_S = 1.0  # a velocity is taken over this long: one stride
MEASURES = 30  # of height and tint, whose medians outvote a leaf, an arm or a sunbeam
WEAK_FRAME = 0.2  # what a frame with a fault is worth, against a clean one


class Footprint(NamedTuple):
    time_s: float
    spot: Floats  # (across, ahead)
    at_edge: bool


class Piece:
    def __init__(self, number: int) -> None:
        self.number = number
        self.opening: list[Footprint] = []  # the first TRAIL_S
        self.trail: deque[Footprint] = deque()  # the last
        self.heights_m: deque[float] = deque(maxlen=MEASURES)
        self.tints: deque[Floats] = deque(maxlen=MEASURES)
        self.tall_m = 0.0  # as last measured, even with the head cut off
        self.frames = 0
        self.merit = 0.0  # how well it shows them

    @property
    def first(self) -> Footprint:
        return self.opening[0]

    @property
    def last(self) -> Footprint:
        return self.trail[-1]

    def see(self, person: Detection, time_s: float) -> None:
        footprint = Footprint(time_s, person.torso[::2], person.at_edge)
        if not self.opening or time_s - self.first.time_s <= TRAIL_S:
            self.opening.append(footprint)
        self.trail.append(footprint)
        while len(self.trail) > 2 and time_s - self.trail[0].time_s > TRAIL_S:
            self.trail.popleft()
        self.frames, self.tall_m = self.frames + 1, person.height_m
        self.merit += WEAK_FRAME if person.quality.faults or not person.sure else 1
        if person.sure and not person.quality.head_clipped:
            self.heights_m.append(person.height_m)
        if person.sure and person.tint is not None:
            self.tints.append(person.tint)

    @property
    def height_m(self) -> float | None:
        return median(self.heights_m) if self.heights_m else None

    @property
    def tint(self) -> Floats | None:
        return np.median(self.tints, axis=0) if self.tints else None


def velocity(footprints: Sequence[Footprint]) -> Floats:
    first, last = footprints[0], footprints[-1]
    return (last.spot - first.spot) / max(last.time_s - first.time_s, TRAIL_S / 4)


def apart_m(one: Floats, other: Floats) -> float:
    return math.hypot(*(one - other).tolist())
