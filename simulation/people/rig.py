"""The skeleton that moves a body."""

from enum import IntEnum

import numpy as np

from analysis.arrays import Floats, Ints, kernel


class Bone(IntEnum):
    PELVIS = 0
    WAIST = 1
    CHEST = 2
    NECK = 3
    HEAD = 4
    LEFT_COLLAR = 5
    LEFT_ARM = 6
    LEFT_FOREARM = 7
    LEFT_HAND = 8
    LEFT_THIGH = 9
    LEFT_SHIN = 10
    LEFT_FOOT = 11
    RIGHT_COLLAR = 12
    RIGHT_ARM = 13
    RIGHT_FOREARM = 14
    RIGHT_HAND = 15
    RIGHT_THIGH = 16
    RIGHT_SHIN = 17
    RIGHT_FOOT = 18


RIGHT = Bone.RIGHT_COLLAR - Bone.LEFT_COLLAR  # added to a left bone, it gives the right one
PARENTS = np.array([-1, 0, 1, 2, 3, 2, 5, 6, 7, 0, 9, 10, 2, 12, 13, 14, 0, 16, 17])

# (bones, 3) radians: pitch tips a bone's up toward the front, roll toward the right, and yaw turns its front to the
# right. All zero is standing straight, with the limbs hanging.
Pose = Floats


def both(*left_bones: Bone) -> list[int]:
    return [bone + side for bone in left_bones for side in (0, RIGHT)]


def hanging(joints: Floats) -> Floats:
    """(bones, 3, 3): turns each limb from the mesh's spread rest pose to straight down."""
    turns = np.tile(np.eye(3), (len(Bone), 1, 1))
    for bone in both(Bone.LEFT_ARM, Bone.LEFT_FOREARM, Bone.LEFT_THIGH, Bone.LEFT_SHIN):
        x, y, z = (joints[bone + 1] - joints[bone]) / np.linalg.norm(joints[bone + 1] - joints[bone])
        cross = np.array([[0, x, 0], [-x, 0, -z], [0, z, 0]])
        turns[bone] += cross + cross @ cross / (1 - y)
    turns[both(Bone.LEFT_HAND)] = turns[both(Bone.LEFT_FOREARM)]
    return turns


@kernel
def rotation(pitch: float, roll: float, yaw: float) -> Floats:
    """Yaw first, then roll, then pitch."""
    sp, cp, sr, cr, sy, cy = np.sin(pitch), np.cos(pitch), np.sin(roll), np.cos(roll), np.sin(yaw), np.cos(yaw)
    return np.array(
        (
            (cr * cy, sr, cr * sy),
            (-cp * sr * cy + sp * sy, cp * cr, -cp * sr * sy - sp * cy),
            (-sp * sr * cy - cp * sy, sp * cr, -sp * sr * sy + cp * cy),
        )
    )


@kernel
def skin(
    vertices: Floats, bones: Ints, weights: Floats, joints: Floats, hang: Floats, pose: Pose
) -> tuple[Floats, Floats]:
    """Linear blend skinning. Returns the posed vertices and joints."""
    frames, turns, moved = np.empty((len(joints), 3, 3)), np.empty((len(joints), 3, 3)), joints.copy()
    for bone, parent in enumerate(PARENTS):
        frames[bone] = rotation(pose[bone, 0], pose[bone, 1], pose[bone, 2])
        if parent >= 0:
            frames[bone] = frames[parent] @ frames[bone]
            moved[bone] = moved[parent] + turns[parent] @ (joints[bone] - joints[parent])
        turns[bone] = frames[bone] @ hang[bone]
    posed = np.zeros_like(vertices)
    for i in range(len(vertices)):
        for k in range(bones.shape[1]):
            bone = bones[i, k]
            for axis in range(3):
                along = moved[bone, axis]
                for j in range(3):
                    along += turns[bone, axis, j] * (vertices[i, j] - joints[bone, j])
                posed[i, axis] += weights[i, k] * along
    return posed, moved
