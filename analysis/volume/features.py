"""The six features of the volume paper."""

from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats
from analysis.look import Look
from analysis.volume.landmarks import Landmarks, outline_landmarks, skeleton_landmarks
from analysis.volume.segment import segment_body
from analysis.volume.upper_body import find_upper_bodies


class Features(NamedTuple):
    height_m: float
    shoulder_width_m: float
    face_length_m: float
    head_m3: float
    upper_torso_m3: float
    lower_torso_m3: float


def measure(look: Look, use_skeleton: bool = False) -> Features | None:
    """None if the look shows no upper body."""
    areas_m2 = (look.depth_mm[look.mask] / 1000) ** 2 / (look.lens.fx * look.lens.fy)
    if use_skeleton and look.skeleton is not None:
        joints = look.floor.to_room(look.skeleton)
        return _features(look.room_points, areas_m2, skeleton_landmarks(look.room_points, joints))
    upper_bodies = find_upper_bodies(look.depth_mm, look.lens, look.floor)
    if not upper_bodies:
        return None
    inside = segment_body(look, upper_bodies[0])
    landmarks = outline_landmarks(look.room_points[inside], upper_bodies[0])
    return _features(look.room_points[inside], areas_m2[inside], landmarks) if landmarks else None


def _features(body: Floats, areas_m2: Floats, at: Landmarks) -> Features | None:
    along = (at.right - at.left)[::2]
    width_m = float(np.linalg.norm(along))
    if width_m < 0.01:
        return None
    along = along / width_m
    forward = np.array([along[1], -along[0]])
    forward *= -np.sign(forward @ at.left[::2])  # toward the camera
    offsets = body[:, ::2] - at.left[::2]
    between_shoulders = abs(offsets @ along - width_m / 2) <= width_m / 2
    volumes_m3 = areas_m2 * np.maximum(offsets @ forward, 0) * between_shoulders
    # The paper gives no border between the two torsos: it is taken half-way.
    borders = np.maximum.accumulate([at.hip[1], (at.hip[1] + at.neck[1]) / 2, at.neck[1], at.head[1]])
    lower, upper, head = np.histogram(body[:, 1], borders, weights=volumes_m3)[0]
    return Features(
        at.head[1],
        float(np.linalg.norm(at.left - at.right)),
        float(np.linalg.norm(at.head - at.neck)),
        head,
        upper,
        lower,
    )
