"""One person in a door camera's view, followed across the breaks in their track."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from analysis.arrays import Floats
from capture.doors.doorway import Doorway
from capture.doors.piece import Piece, apart_m, velocity

GLIMPSE_S = 0.6  # what the detector makes out of an arm, a leaf or a bag seldom lasts longer
MOVED_M = 0.3  # more than jitter
SURE_SHARE = 0.7  # of the time for which someone stands in view


class Crossing(NamedTuple):
    doorway: Doorway
    time_s: float


@dataclass(eq=False)
class Walker:
    pieces: list[Piece]  # in the order that they were joined
    footing: Floats  # the last spot that was on their own side of every threshold
    beyond: Doorway | None = None  # the door that they are outside, if they are
    appeared_at: Doorway | None = None  # they were first seen just inside it, so came in by it if they walk on
    entering: Crossing | None = None  # not yet reported
    came_in: Crossing | None = None
    went_out: Crossing | None = None
    presumed_out: bool = False  # they vanished, and were not seen to cross
    companion: "Walker | None" = None  # who was moving with them when they were last seen
    appeared_beside: "Walker | None" = None
    confused: bool = False  # one of the pieces fitted someone else nearly as well
    merged_s: float = 0  # for how long they have lately looked like two, with nobody near to account for it
    pushed_m: float = 0  # how far something low has gone just ahead of them
    looked_like_two: bool = False
    near_since_s: float = math.inf  # a door
    lingered: bool = False

    @property
    def latest(self) -> Piece:
        return max(self.pieces, key=lambda piece: piece.last.time_s)

    @property
    def best(self) -> Piece:
        return max(self.pieces, key=lambda piece: piece.merit)

    @property
    def spot(self) -> Floats:
        return self.latest.last.spot

    @property
    def seen_s(self) -> float:
        return self.latest.last.time_s

    @property
    def velocity(self) -> Floats:
        return velocity(self.latest.trail)

    @property
    def distinct_s(self) -> float:
        return sum(piece.distinct_s for piece in self.pieces)

    @property
    def is_glimpse(self) -> bool:
        return self.distinct_s < GLIMPSE_S

    @property
    def is_shadow(self) -> bool:
        """Only glimpsed, and beside someone else: perhaps a part of them, and perhaps a person whom they hide."""
        return self.appeared_beside is not None and self.is_glimpse

    @property
    def is_alive(self) -> bool:
        """A coat on a stand does not move, and the detector is seldom sure of it."""
        start = self.pieces[0].first
        strayed_m = max(max(piece.strayed_m, apart_m(piece.first.spot, start.spot)) for piece in self.pieces)
        return strayed_m > MOVED_M or self.distinct_s > max(2 * GLIMPSE_S, SURE_SHARE * (self.seen_s - start.time_s))
