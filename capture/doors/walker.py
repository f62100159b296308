"""One person near a camera's doors, followed across the breaks in their track."""

import math
from dataclasses import dataclass, field

from analysis.arrays import Floats
from capture.doors.doorway import Doorway
from capture.doors.piece import Piece


@dataclass(eq=False)
class Walker:
    pieces: list[Piece]
    beyond: Doorway | None = None  # the door that they are outside, if they are
    entered: tuple[Doorway, float] | None = None  # where and when, until it is reported
    appeared_at: Doorway | None = None  # first seen just inside it: they came in by it, if they walk on
    inner: Floats | None = None  # the last spot at which they were seen inside every door
    left_s: float = -math.inf
    came_s: float = -math.inf
    presumed_out: bool = False  # and not seen to cross
    companion: "Walker | None" = None  # who was with them when they were last seen
    rivals: list["Walker"] = field(default_factory=list)  # who fitted one of their pieces nearly as well
    merged_frames: int = 0
    clear_frames: int = 0
    near_since_s: float | None = None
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
