"""People as the volume paper finds them: the upper-body template, then a slab of depth."""

from functools import partial

import cv2
import numpy as np

from analysis.arrays import Depth, Mask
from analysis.geometry import Floor
from analysis.look import Look, Quality
from analysis.volume.segment import segment_body
from analysis.volume.upper_body import find_upper_bodies
from capture.detection import Detection
from capture.frame import Frame

WORKING_FOCAL_PX = 190  # the image is thinned to about this
REACH_M = 0.5
HEAD_CENTRE_M = 0.12  # below the crown
SAME_SURFACE_MM = 100


def detect_by_template(frame: Frame, floor: Floor) -> list[Detection]:
    step = max(1, round(frame.lens.fx / WORKING_FOCAL_PX))
    scene = Look(np.ascontiguousarray(frame.depth_mm[::step, ::step]), None, frame.lens.thinned(step), floor, (0, 0, 0))
    rows, columns = np.nonzero(scene.mask)
    found = []
    for upper_body in find_upper_bodies(scene.depth_mm, scene.lens, floor):
        points = scene.room_points
        body = segment_body(scene, upper_body) & (np.linalg.norm((points - upper_body.top)[:, ::2], axis=1) < REACH_M)
        if not (upper := body & upper_body.holds(points)).any():
            continue
        (top, left), (bottom, right) = (end([rows[body], columns[body]], axis=1) for end in (np.min, np.max))
        coarse = np.zeros_like(scene.depth_mm)
        coarse[rows[body], columns[body]] = scene.depth_mm[rows[body], columns[body]]
        window = slice(top * step, bottom * step + 1), slice(left * step, right * step + 1)
        torso = np.median(points[upper], axis=0)
        found.append(
            Detection(
                (int(left * step), int(top * step), int(right * step), int(bottom * step)),
                torso,
                upper_body.top - np.array([0, HEAD_CENTRE_M, 0]),
                float(floor.to_camera(torso)[2]),
                float(points[body, 1].max()),
                partial(_outline, frame.depth_mm[window], coarse[top : bottom + 1, left : right + 1], step),
                quality=Quality(head_clipped=bool(top == 0)),
            )
        )
    return found


def _outline(depth_mm: Depth, coarse_mm: Depth, step: int) -> Mask:
    grown = np.where(coarse_mm, coarse_mm, cv2.dilate(coarse_mm, np.ones((3, 3), np.uint8))).astype(int)
    expected = grown.repeat(step, 0).repeat(step, 1)[: depth_mm.shape[0], : depth_mm.shape[1]]
    return np.asarray((depth_mm > 0) & (abs(depth_mm - expected) < SAME_SURFACE_MM))
