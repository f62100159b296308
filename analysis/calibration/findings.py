"""What has been found out about each camera. It holds nothing of any person."""

import hashlib
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from analysis.calibration.correction import NONE, Correction
from analysis.geometry import Floor
from analysis.look import Look

MOVED_DEG, MOVED_M = 3.0, 0.1  # beyond any unsteadiness of the floor that a box finds
MOST_EXCESS, MOST_SLOPE = (
    0.06,
    0.07,
)  # no working camera is so far out, so the cause is something else
USUAL_CROWN_M = 1.5  # of walkers and wheelchairs together

CameraKey = int | str | None  # None for recordings that people were enrolled from


class Mount(NamedTuple):
    """One camera in one position. Another device has another focal length, and a moved one another floor.

    The enrolments that were made on it are judged apart, since the camera may have changed since.
    """

    camera: CameraKey
    focal_px: float
    floor: Floor
    enrolments: bool = False

    def distance(self, other: "Mount") -> float:
        """Under 1 if they are the same."""
        if (self.camera, self.enrolments) != (other.camera, other.enrolments):
            return math.inf
        one, two = self.floor, other.floor
        turn_deg = math.degrees(math.dist((one.a, one.b, one.c), (two.a, two.b, two.c)))
        return max(turn_deg / MOVED_DEG, abs(one.d - two.d) / MOVED_M, abs(self.focal_px - other.focal_px) / 0.1)


@dataclass(frozen=True)
class Finding:
    mount: Mount
    # The latest measurement: the log of how much taller it reads people than the others do, and its standard error.
    measured: float = 0.0
    doubt: float = 1.0
    measured_s: float = 0.0
    # What is acted on. These stay 0 for a sound camera, and change only when a measurement is surely different.
    excess: float = 0.0
    slopes: tuple[float, float] = (0.0, 0.0)
    pivot_m: tuple[float, float] = (0.0, 0.0)  # the middle of where people walk, whose heights the slopes leave alone

    @property
    def too_far_out(self) -> bool:
        return abs(self.excess) > MOST_EXCESS or math.hypot(*self.slopes) > MOST_SLOPE

    @property
    def correction(self) -> Correction:
        """Heights cannot tell a wrong scale from a wrong floor. The floor is blamed only if it is also out of level."""
        if self.too_far_out:
            return NONE
        if not any(self.slopes):
            return Correction(math.exp(self.excess))
        at_pivot_m = self.slopes[0] * self.pivot_m[0] + self.slopes[1] * self.pivot_m[1]
        return Correction(1.0, USUAL_CROWN_M * math.expm1(self.excess) - at_pivot_m, self.slopes)

    @property
    def words(self) -> str:
        """For the installer. Empty if there is nothing to say."""
        if any(self.slopes):
            fault = f"Its floor is {math.degrees(math.hypot(*self.slopes)):.0f}° out of level."
            cure = "Point it so that more bare, level floor shows."
        elif self.excess:
            way = "long" if self.excess > 0 else "short"
            fault = f"Reads {100 * abs(math.expm1(self.excess)):.0f} % {way} beside the others."
            cure = "Check that the lines on its set-up page lie on the floor. If they do, replace the camera."
        else:
            return ""
        if self.too_far_out:
            return f"{fault} That is too much to correct, so its names cannot be trusted. {cure}"
        return f"{fault} This is corrected."


@dataclass(frozen=True)
class Calibration:
    findings: tuple[Finding, ...] = ()  # the last seen first

    def finding(self, mount: Mount) -> Finding:
        """Enrolments that are too few to be judged go by their camera."""
        nearest = min(self.findings, key=lambda each: mount.distance(each.mount), default=None)
        if nearest and mount.distance(nearest.mount) < 1:
            return nearest
        if mount.enrolments:
            return replace(self.finding(mount._replace(enrolments=False)), mount=mount)
        return Finding(mount)

    def in_use(self, camera: CameraKey, floor: Floor) -> Finding | None:
        """Of the device that was last seen to hang like this."""
        same = (each for each in self.findings if Mount(camera, each.mount.focal_px, floor).distance(each.mount) < 1)
        return next(same, None)

    def corrected(self, look: Look, camera: CameraKey, enrolment: bool = False) -> Look:
        return self.finding(Mount(camera, look.lens.fx, look.floor, enrolment)).correction.applied(look)

    def stamp(self, camera: CameraKey) -> str:
        """What was described under another stamp must be described again. Empty while nothing of it is corrected."""
        own = {each.mount: each.correction for each in self.findings if each.mount.camera == camera}
        if all(correction == NONE for correction in own.values()):
            return ""
        return hashlib.sha256(repr(sorted(map(repr, own.items()))).encode()).hexdigest()[:16]
