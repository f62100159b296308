"""A depth camera sees a mirror as a hole in the wall, with each person's twin as far behind it as they are before."""

import itertools
import math

import numpy as np

from analysis.arrays import Depth, Floats, kernel
from analysis.geometry import Floor, pixel_to_room
from capture.detection import Detection
from capture.detector.seeds import grid_step
from capture.frame import Frame

SAME_HEIGHT_M = 0.06  # of the chests, which are measured better than far heads
LEAST_APART_M = 0.8
ON_WALL_M = 0.1
STRIP_M, STRIPS = 0.1, 15  # of wall, on each side of where the twin is seen through it
LEAST_STRIPS = 3  # on each side; a wall that crosses the plane fills one or two
LOWEST_M, LEAST_TALL_M = 0.3, 1.2


def without_reflections(detections: list[Detection], frame: Frame, floor: Floor) -> list[Detection]:
    """Nothing is remembered. So a real pair on the two sides of a doorway is whole again as soon as either moves."""
    reflections = {
        far
        for near, far in itertools.combinations(sorted(detections, key=lambda each: each.distance_m), 2)
        if near.posture == far.posture
        and abs(near.torso[1] - far.torso[1]) < SAME_HEIGHT_M
        and _wall_between(near.torso[::2], far.torso[::2], frame, floor)
    }
    return [detection for detection in detections if detection not in reflections]


def _wall_between(near: Floats, far: Floats, frame: Frame, floor: Floor) -> bool:
    """Whether the upright plane half-way between two spots is a wall, with a hole where the far one is seen."""
    if (apart_m := math.dist(near.tolist(), far.tolist())) < LEAST_APART_M:
        return False
    normal = (far - near) / apart_m
    wall_m = float(normal @ (near + far) / 2)
    if wall_m <= 0:  # The camera is on the far one's side.
        return False
    hole, to_room = far * wall_m / (normal @ far), pixel_to_room(frame.lens, floor)
    solid = _wall_heights_m(frame.depth_mm, grid_step(frame.lens), to_room, hole, normal) > LEAST_TALL_M
    return bool(min(solid[:STRIPS].sum(), solid[STRIPS:].sum()) >= LEAST_STRIPS)


@kernel
def _wall_heights_m(depth_mm: Depth, step: int, m: Floats, hole: Floats, normal: Floats) -> Floats:
    """For each strip of the plane, how much of its height has a surface on it."""
    levels = np.zeros((2 * STRIPS, 25), np.bool_)
    for v in range(0, depth_mm.shape[0], step):
        for u in range(0, depth_mm.shape[1], step):
            z = depth_mm[v, u] * 0.001
            across = z * (m[0, 0] * u + m[0, 1] * v + m[0, 2]) - hole[0]
            ahead = z * (m[2, 0] * u + m[2, 1] * v + m[2, 2]) - hole[1]
            if z and abs(across * normal[0] + ahead * normal[1]) < ON_WALL_M:
                strip = math.floor((across * normal[1] - ahead * normal[0]) / STRIP_M) + STRIPS
                level = math.floor((m[1, 3] + z * (m[1, 0] * u + m[1, 1] * v + m[1, 2]) - LOWEST_M) / STRIP_M)
                if 0 <= strip < levels.shape[0] and 0 <= level < levels.shape[1]:
                    levels[strip, level] = True
    return np.asarray(STRIP_M * levels.sum(1))
