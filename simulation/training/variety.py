"""People and days more varied than the home's, so that real bodies fall inside what the shape network has seen.

Beside real depth, the plain simulated people lean forward, stand with their feet apart, have square shoulders and
are thin. Each of those is spread here to cover both.
"""

from dataclasses import replace

import numpy as np

from simulation.fabrics import Random
from simulation.people import poses
from simulation.people.figure import Figure
from simulation.people.outfit import Outfit
from simulation.people.person import Person
from simulation.people.rig import RIGHT, Bone, Pose

LEAN_BACK = 0.03  # radians, on average
HABIT, DAY = 0.85, 0.5  # how much of the spread of a bearing is the person's, and how much the day's


def varied_person(random: Random) -> tuple[Person, Pose]:
    """And the way in which they hold themselves."""
    person = Person.random(random, older=bool(random.random() < 0.5))
    sides, top, front = random.normal(0, 0.3, 3)
    # A holed head is never measured, so few are worth learning from.
    fabric = replace(person.hair.fabric, absorbs=person.hair.fabric.absorbs * random.random() ** 2)
    varied = replace(
        person,
        hair=replace(person.hair, cut=(sides, top, front), fabric=fabric),
        shoulder_droop=random.normal(0.18, 0.075),
        gait=replace(person.gait, stance=random.uniform(-0.05, 0.05)),
        padding_m=random.exponential(0.008) - 0.004,
    )
    return varied, HABIT * _bearing(random) + _leaning(LEAN_BACK)


def varied_day(random: Random, person: Person, habit: Pose) -> Figure:
    outfit = Outfit.random(random, person.woman)
    if random.random() < 0.25:  # close-fitting
        outfit = replace(outfit, ease_m=outfit.ease_m / 2, taper=random.uniform(0.1, 0.6), trouser_ease_m=0.005)
    return Figure(person, replace(outfit, bearing=habit + DAY * _bearing(random)))


def _leaning(back: float) -> Pose:
    """The hips go forward, while the arms hang and the head stays level."""
    pose = poses.upright()
    pose[Bone.PELVIS, 0] = -back
    pose[[Bone.HEAD, Bone.LEFT_ARM, Bone.RIGHT_ARM, Bone.LEFT_FOOT, Bone.RIGHT_FOOT], 0] = back
    return pose


def _bearing(random: Random) -> Pose:
    lean, arch, neck, hunch, arms_back, arms_out = random.normal(0, (0.035, 0.035, 0.09, 0.07, 0.05, 0.025))
    pose = _leaning(lean)
    pose[[Bone.WAIST, Bone.CHEST, Bone.NECK, Bone.HEAD], 0] += np.array([-arch, arch, neck, -neck])
    for side, offset in zip(poses.SIDES, (0, RIGHT), strict=True):
        pose[Bone.LEFT_COLLAR + offset, 2] -= side * hunch
        pose[Bone.LEFT_ARM + offset] += arms_back, -side * arms_out, side * hunch
    return pose
