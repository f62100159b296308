"""What a detector says of one person in one frame."""

from collections.abc import Callable
from dataclasses import dataclass, field

from analysis.arrays import Box, Floats, Mask
from analysis.geometry import Floor
from analysis.look import Posture, Quality
from capture.frame import Frame


@dataclass(frozen=True, eq=False)
class Detection:
    box: Box
    torso: Floats  # room points
    head: Floats
    distance_m: float  # the torso's depth
    height_m: float
    outline: Callable[[], Mask]  # of the box; a call, because most frames never need it
    posture: Posture = Posture.STANDING
    quality: Quality = field(default_factory=Quality)
    at_edge: bool = False  # of the picture, where people come and go
    sure: bool = True  # an unsure detection may continue a track, but never starts one
    tint: Floats | None = None  # a few numbers for the colour of the clothes, where there is light

    @property
    def window(self) -> tuple[slice, slice]:
        left, top, right, bottom = self.box
        return slice(top, bottom + 1), slice(left, right + 1)


Detector = Callable[[Frame, Floor], list[Detection]]
