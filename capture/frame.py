"""A frame, and the interface of everything that gives frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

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


def bare_floor() -> tuple[Frame, Floor]:
    """A small frame of nothing but floor, to warm the pipeline up on."""
    lens, floor = Lens(140.0, 140.0, 80.0, 60.0), Floor.seen_from(2.0, 45)
    rows = np.indices((120, 160))[0]
    depth_mm = (-1000 * floor.d / (floor.b * (rows - lens.cy) / lens.fy + floor.c)).astype(np.uint16)
    return Frame("", 0.0, depth_mm, np.full((120, 160, 3), 128, np.uint8), lens), floor
