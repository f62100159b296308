"""Cut a look out of a frame."""

import math

import numpy as np

from analysis.arrays import Floats
from analysis.geometry import Floor
from analysis.look import Joint, Look, Posture
from capture.detection import Detection
from capture.frame import Frame

HEAD_M = 0.28  # from the crown to under the chin, with room for a hat
DARK_LEVEL = 12  # of 255: a frame dimmer than this shows only the sensor's noise
SKELETON_REACH_M = 0.4


def is_lit(frame: Frame) -> bool:
    return frame.colour is not None and float(frame.colour[::32, ::32].mean()) > DARK_LEVEL


def cut_out(frame: Frame, floor: Floor, person: Detection) -> Look:
    depth_mm = frame.depth_mm[person.window] * person.outline()
    # Where a lying person's head is cannot be told from heights, so they give no colour at all.
    keep_colour = frame.colour is not None and is_lit(frame) and person.posture != Posture.LYING
    colour = np.zeros((*depth_mm.shape, 3), np.uint8) if keep_colour else None
    lens = frame.lens.cropped(*person.box[:2])
    look = Look(depth_mm, colour, lens, floor, person.posture, person.quality, _skeleton_of(frame, floor, person))
    if colour is not None and frame.colour is not None:
        clothed = look.mask.copy()
        clothed[look.mask] = look.room_points[:, 1] < person.height_m - HEAD_M
        np.copyto(colour, np.maximum(frame.colour[person.window], 1), where=clothed[..., None])
    return look


def _skeleton_of(frame: Frame, floor: Floor, person: Detection) -> Floats | None:
    def away_m(skeleton: Floats) -> float:
        return math.dist(floor.to_room(skeleton[Joint.SHOULDER_CENTRE])[::2], person.torso[::2])

    nearest = min(frame.skeletons, key=away_m, default=None)
    return nearest if nearest is not None and away_m(nearest) < SKELETON_REACH_M else None
