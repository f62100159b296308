"""Areas of a camera's picture in which nothing is seen."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Mask
from analysis.errors import UserError
from care.cameras import configuration, exits
from care.cameras.mounting import Point
from care.models import Camera

MOST = 20
SAMPLES = np.random.default_rng(0).random((40_000, 2))  # a grid would have points on the line of a flat area
LEAST_SAMPLES = 8  # about as much as a head that is far away


@dataclass(frozen=True)
class Area:
    number: int  # on the page; it changes when an earlier one is removed
    corners: Sequence[Point]

    @property
    def id(self) -> str:
        return hashlib.sha256(np.array(self.corners, float).tobytes()).hexdigest()[:16]

    @property
    def middle(self) -> Point:
        return list(np.mean(self.corners, 0))


def areas(camera: Camera) -> list[Area]:
    return [Area(number, corners) for number, corners in enumerate(camera.masks, 1)]


def add(camera: Camera, corners: Sequence[Point]) -> None:
    if covers(corners, SAMPLES).sum() < LEAST_SAMPLES:
        raise UserError("Those corners enclose nothing. Tap round the area, not along a line.")
    with configuration.changing(camera):
        if corners in camera.masks:
            raise UserError("That area is masked already.")
        if len(camera.masks) >= MOST:
            raise UserError(f"A camera may have {MOST} masked areas.")
        camera.masks.append(corners)
        camera.save(update_fields=["masks"])
        camera.doors.update(**exits.untested())  # The mask may hide the way to one.


def remove(camera: Camera, id: str) -> None:
    with configuration.changing(camera):
        kept = [area.corners for area in areas(camera) if area.id != id]
        if len(kept) == len(camera.masks):
            raise UserError("That area has been removed already.")
        camera.masks = kept
        camera.save(update_fields=["masks"])


def covers(corners: Sequence[Point], points: Floats) -> Mask:
    """By the even-odd rule, as the box fills it."""
    inside, (x, y) = np.zeros(len(points), bool), points.T
    for (x0, y0), (x1, y1) in zip(corners, [*corners[1:], corners[0]], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
