"""A frame, and the interface of everything that gives frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from analysis.arrays import Colour, Depth, Floats
from analysis.geometry import Floor, Lens

MIN_SIDE_PX, MAX_SIDE_PX = 64, 2048  # of a depth image; the largest Kinect-class one is 1280x800


@dataclass(frozen=True, eq=False)
class Frame:
    """Unmirrored, with the colour registered to the depth."""

    name: str
    time_s: float  # from any start; it never goes back
    depth_mm: Depth
    colour: Colour | None
    lens: Lens
    floor: Floor | None = None  # where the source knows it
    skeletons: tuple[Floats, ...] = ()  # as in Look


class Source(Protocol):
    def frames(self) -> Iterator[Frame]: ...
