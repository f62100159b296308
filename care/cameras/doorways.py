"""Whether a camera can see its doorways. One that cannot is not watching, however well it sees the rest."""

from collections.abc import Iterable, Mapping

import numpy as np

from capture.messages import Sight
from care.cameras import masks, mounting
from care.cameras.mounting import Mounting
from care.models import Camera, Door

MOST_MASKED = 1 / 3  # of the way out; a person is wider
WORDS = {
    Sight.BLOCKED: "Something is in the way of the camera's view of {door}. Move it.",
    Sight.BLINDED: "The camera gets no picture of {door}. Sunlight may be blinding it, or its lens be partly covered.",
}


def misplaced(camera: Camera, doors: Iterable[Door]) -> str:
    """What the server can tell from how they are drawn. Empty if nothing is wrong."""
    for door in doors:
        if mounting.knocked(door):
            return f"The camera on {door} has moved. Put it back, or draw the exit again under the same name."
        if _masked(camera, door):
            return f"A masked area hides {door}. Remove it on the camera's set-up page."
    return ""


def hidden(doors: Iterable[Door], sights: Mapping[int, Sight]) -> str:
    """What only the box can tell."""
    return next((WORDS[sights[door.pk]].format(door=door) for door in doors if sights.get(door.pk) in WORDS), "")


def _masked(camera: Camera, door: Door) -> bool:
    if not (camera.masks and (mount := Mounting.of(camera))):
        return False
    points = mount.leavers(door.threshold)
    points = points[((points >= 0) & (points <= 1)).all(1)]
    covered = np.any([masks.covers(corners, points) for corners in camera.masks], 0)
    return bool(covered.sum() > MOST_MASKED * len(points))
