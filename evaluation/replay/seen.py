"""What a camera's box and a worker's describing make of one recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from analysis.method import Descriptor, Passage
from evaluation.replay.kept import KeptLook


@dataclass
class SeenTrack:
    """Times are seconds from the recording's start."""

    number: int
    first_s: float
    last_s: float = 0
    ended_s: float = 0  # when the box gave it up
    frames: int = 0
    looks: list[tuple[float, Descriptor]] = field(default_factory=list)  # with when each was sent; in 16 bits
    kept: Sequence[KeptLook] = ()  # one for each of those; without them its camera is not calibrated


@dataclass(frozen=True)
class SeenPassage:
    track: int
    door: str
    passage: Passage
    sent_s: float


@dataclass
class Seen:
    name: str
    camera: str
    start: datetime
    tracks: dict[int, SeenTrack] = field(default_factory=dict)
    passages: list[SeenPassage] = field(default_factory=list)
    watched: bool = True  # false if its floor was never found
