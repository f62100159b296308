from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    IN = "in"
    OUT = "out"
    LINGERED = "lingered"


@dataclass(frozen=True)
class DoorEvent:
    kind: Kind
    door: int  # its id
    track: int  # of a broken track, the piece that shows them best; it may have ended
    time_s: float  # the frames' time at which it happened, which may be some seconds ago
    alone: bool = True  # false if this one passage may stand for two people
