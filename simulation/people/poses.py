"""Poses. The arms, the legs and the back are set apart, so that any of each can be combined."""

import math
from enum import Enum

import numpy as np

from simulation.fabrics import Random
from simulation.people.person import Gait
from simulation.people.rig import RIGHT, Bone, Pose

SIDES = (-1, 1)  # left, right


class Arms(Enum):
    """Degrees: raised to the front, raised to the side, turned inward, and bent at the elbow."""

    HANGING = (0, 0, 10, 12)
    CROSSED = (28, 2, 72, 100)
    BEHIND_HEAD = (150, 42, 60, 125)
    BEHIND_BACK = (-28, 6, 75, 55)
    ON_HIPS = (-15, 32, 70, 85)
    IN_POCKETS = (-10, 6, 45, 42)
    WIDE = (0, 80, 0, 8)
    RAISED = (25, 75, -80, 85)
    HAND_TO_FACE = (35, 4, 35, 135)
    CARRYING = (12, 0, 8, 80)
    PUSHING = (22, 2, 5, 45)
    LINKED = (8, 14, 55, 85)
    IN_LAP = (14, 0, 42, 58)
    ON_ARMRESTS = (2, 8, 5, 78)
    JOGGING = (-12, 4, 22, 92)


def upright() -> Pose:
    return np.zeros((len(Bone), 3))


def arm(side: int, forward: float, outward: float, inward: float, elbow: float) -> Pose:
    pose, offset = upright(), RIGHT * (side > 0)
    shrug = 0.2 * max(0, max(forward, outward) - 45)
    pose[Bone.LEFT_COLLAR + offset] = 0, -side * shrug, 0
    pose[Bone.LEFT_ARM + offset] = -forward, -side * (outward - shrug), -side * inward
    pose[Bone.LEFT_FOREARM + offset] = -elbow, 0, 0
    return np.radians(pose)


def arms(left: Arms, right: Arms | None = None) -> Pose:
    return arm(-1, *left.value) + arm(1, *(right or left).value)


def leg(side: int, forward: float, knee: float, outward: float = 0) -> Pose:
    """In radians. The foot stays nearly level."""
    pose, offset = upright(), RIGHT * (side > 0)
    pose[Bone.LEFT_THIGH + offset] = -forward, -side * outward, 0
    pose[Bone.LEFT_SHIN + offset] = knee, 0, 0
    pose[Bone.LEFT_FOOT + offset] = 0.7 * (forward - knee), 0, side * 0.1
    return pose


def back(forward: float = 0, aside: float = 0, twist: float = 0) -> Pose:
    """Bending, in radians, shared by the hips and the spine."""
    pose, bend = upright(), np.array([forward, aside, twist])
    pose[Bone.WAIST], pose[Bone.CHEST] = bend * (0.3, 0.55, 0.5), bend * (0.2, 0.45, 0.5)
    pose[Bone.PELVIS, 0] = 0.5 * forward
    for offset in (0, RIGHT):
        pose[Bone.LEFT_THIGH + offset, 0] = -0.5 * forward
        pose[Bone.LEFT_ARM + offset, 0] = -0.7 * max(forward, 0)
    return pose


def stooped(stoop: float, shoulder_droop: float) -> Pose:
    pose = upright()
    pose[[Bone.WAIST, Bone.CHEST, Bone.NECK, Bone.HEAD], 0] = stoop * np.array([0.3, 0.7, 0.5, -1.1])
    for side, offset in zip(SIDES, (0, RIGHT), strict=True):
        pose[Bone.LEFT_COLLAR + offset, 1], pose[Bone.LEFT_ARM + offset, :2] = (
            side * shoulder_droop,
            (-stoop, -side * shoulder_droop),
        )
    return pose


def looking(down: float, round_: float) -> Pose:
    pose = upright()
    pose[[Bone.NECK, Bone.HEAD]] = down / 2, 0, round_ / 2
    return pose


def stepping(gait: Gait, phase: float, pace: float = 1, swing_arms: bool = True) -> Pose:
    """`phase` goes once round in two steps. A `pace` of 0 is standing."""
    pose = back(0.04 * pace, 0.025 * pace * math.sin(phase), 0.1 * pace * math.sin(phase))
    for side in SIDES:
        swing = side * pace * gait.stride * math.sin(phase)
        knee = pace * (0.1 + 2.6 * gait.stride * max(0, side * math.cos(phase + 0.5)) ** 2)
        pose += leg(side, swing + 0.35 * knee, knee, gait.stance)
        if swing_arms:
            pose += arm(
                side, -math.degrees(swing) * gait.arm_swing, 0, 0, max(0, -math.degrees(swing)) * gait.arm_swing
            )
    return pose


def sitting(share: float = 1, recline: float = 0.1, knees_apart: float = 0.06) -> Pose:
    """Part of the way down, the back leans over the feet."""
    pose = back(0.6 * math.sin(math.pi * share) - recline * share)
    for side in SIDES:
        pose += leg(side, 1.5 * share, 1.45 * share, knees_apart * share)
    return pose


def squatting(share: float) -> Pose:
    return back(0.5 * share) + sum((leg(side, 1.4 * share, 1.9 * share, 0.15 * share) for side in SIDES), upright())


def any_arms(random: Random, usual: Arms = Arms.HANGING, usual_share: float = 0.5) -> Pose:
    kinds, draw = list(Arms), random.random()
    if draw < usual_share:
        return arms(usual)
    if draw < usual_share + 0.45 * (1 - usual_share):
        return arms(kinds[random.integers(len(kinds))]) * random.uniform(0.7, 1.05)
    wild = [arm(side, *random.uniform((-40, 0, -60, 0), (150, 80, 80, 130))) for side in SIDES]
    busy = [
        wild[i] if random.random() < 0.6 else arm(SIDES[i], *kinds[random.integers(len(kinds))].value) for i in (0, 1)
    ]
    resting = int(random.integers(3))
    return sum((arm(side, *usual.value) if i == resting else busy[i] for i, side in enumerate(SIDES)), upright())


def fidget(random: Random, amount: float = 1) -> Pose:
    """Nobody holds a pose exactly."""
    spread = np.full((len(Bone), 3), 0.02)
    spread[[Bone.LEFT_ARM, Bone.RIGHT_ARM, Bone.LEFT_FOREARM, Bone.RIGHT_FOREARM]] = 0.08, 0.035, 0.12
    spread[Bone.PELVIS] = 0.012
    return amount * (random.normal(0, spread) + looking(random.normal(0.04, 0.14), random.normal(0, 0.3)))
