"""A look: one person cut out of one frame."""

import math
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property

import numpy as np

from analysis.arrays import Colour, Depth, Floats, Mask
from analysis.geometry import Floor, Lens

JOINT_COUNT = 20


class Joint(IntEnum):
    """The rows of a Kinect SDK v1 skeleton that the methods use."""

    HIP_CENTRE = 0
    SHOULDER_CENTRE = 2
    HEAD = 3
    LEFT_SHOULDER = 4
    RIGHT_SHOULDER = 8
    LEFT_FOOT = 15
    RIGHT_FOOT = 19


class Posture(StrEnum):
    STANDING = "standing"
    SEATED = "seated"
    LYING = "lying"


@dataclass(frozen=True)
class Quality:
    """What is wrong with a look. The box reports it, and each method decides what to use."""

    head_clipped: bool = False
    head_holed: bool = False
    hidden: bool = False
    merged: bool = False
    far: bool = False

    @property
    def faults(self) -> int:
        return self.head_clipped + self.head_holed + self.hidden + self.merged + self.far

    @property
    def advice(self) -> str:
        """What to do to be measured well. Empty if all is well."""
        cures = (
            (self.head_clipped, "Step back, your head is cut off"),
            (self.merged, "Stand apart from other people"),
            (self.hidden, "Step into the open, you are partly hidden"),
            (self.far, "Come closer"),
            (self.head_holed, "Come closer, your hair gives no depth"),
        )
        return next((cure for needed, cure in cures if needed), "")


@dataclass(frozen=True, eq=False)
class Look:
    depth_mm: Depth  # 0 off the person
    colour: Colour | None  # black off the person and on their head, and nowhere else
    lens: Lens  # of the cut-out, not of the whole frame
    floor: Floor
    head: tuple[float, float, float]  # a room point near its centre; the highest point may be a hand
    posture: Posture = Posture.STANDING
    quality: Quality = Quality()
    skeleton: Floats | None = None  # (JOINT_COUNT, 3) camera points, where the source has one

    @cached_property
    def mask(self) -> Mask:
        return self.depth_mm > 0

    @cached_property
    def area_px(self) -> int:
        return int(np.count_nonzero(self.depth_mm))

    @property
    def merit(self) -> float:
        """More of the body comes before more pixels, so that a whole figure beats a close head and shoulders."""
        return float(self.area_px * math.hypot(*self.head[::2]) ** 1.5 / (1 + 4 * self.quality.faults))

    @cached_property
    def room_points(self) -> Floats:
        """(area_px, 3) in the order of `depth_mm[mask]`."""
        rows, columns = np.nonzero(self.mask)
        return self.floor.to_room(self.lens.unproject(columns * 1.0, rows * 1.0, self.depth_mm[rows, columns] / 1000))
