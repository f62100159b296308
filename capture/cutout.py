"""Cut a look out of a frame."""

import math
from dataclasses import replace

import numpy as np

from analysis.arrays import Colour, Depth, Floats, kernel
from analysis.geometry import Floor, pixel_to_room
from analysis.look import Joint, Look
from capture.detection import Detection
from capture.frame import Frame

HEAD_RADIUS_M = 0.19  # from the head's estimated centre: past the chin, with room for error
DARK_LEVEL = 12  # of 255: a frame dimmer than this shows only the sensor's noise
LEAST_HEAD_M2 = 0.008  # a third of a head
SKELETON_REACH_M = 0.4


def is_lit(frame: Frame) -> bool:
    return frame.colour is not None and float(frame.colour[::32, ::32].mean()) > DARK_LEVEL


def faceless_look(frame: Frame, floor: Floor, person: Detection) -> Look:
    """An outline with no head where it was expected may hold a face somewhere else, so it loses all its colour."""
    look = cut_out(frame, floor, person)
    if look.colour is None or person.quality.head_clipped:
        return look
    blanked_px = np.count_nonzero(look.depth_mm[look.colour[..., 0] == 0])
    has_head = blanked_px * person.distance_m**2 / (look.lens.fx * look.lens.fy) >= LEAST_HEAD_M2
    return look if has_head else replace(look, colour=None)


def cut_out(frame: Frame, floor: Floor, person: Detection) -> Look:
    depth_mm = frame.depth_mm[person.window] * person.outline()
    lens, colour = frame.lens.cropped(*person.box[:2]), None
    if frame.colour is not None and is_lit(frame):
        colour = _clothes(
            np.ascontiguousarray(frame.colour[person.window]), depth_mm, pixel_to_room(lens, floor), person.head
        )
    across, up, ahead = person.head.tolist()
    skeleton = _skeleton_of(frame, floor, person)
    return Look(depth_mm, colour, lens, floor, (across, up, ahead), person.posture, person.quality, skeleton)


@kernel
def _clothes(colour: Colour, depth_mm: Depth, m: Floats, head: Floats) -> Colour:
    """The person's colours, with the head left black."""
    clothes = np.zeros_like(colour)
    for v in range(depth_mm.shape[0]):
        for u in range(depth_mm.shape[1]):
            z, from_head = depth_mm[v, u] * 0.001, 0.0
            if z == 0:
                continue
            for axis in range(3):
                off_m = m[axis, 3] + z * (m[axis, 0] * u + m[axis, 1] * v + m[axis, 2]) - head[axis]
                # The blank reaches farther upward, and along the line of sight, where an edge's depth is least sure.
                from_head += (off_m * (0.5 if axis == 2 or (axis == 1 and off_m > 0) else 1)) ** 2
            if from_head > HEAD_RADIUS_M**2:
                for channel in range(3):
                    clothes[v, u, channel] = max(colour[v, u, channel], 1)
    return clothes


def _skeleton_of(frame: Frame, floor: Floor, person: Detection) -> Floats | None:
    def away_m(skeleton: Floats) -> float:
        return math.dist(floor.to_room(skeleton[Joint.SHOULDER_CENTRE])[::2], person.torso[::2])

    nearest = min(frame.skeletons, key=away_m, default=None)
    return nearest if nearest is not None and away_m(nearest) < SKELETON_REACH_M else None
