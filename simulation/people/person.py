"""What lasts about a person: shape, hair, stoop and gait."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from analysis.arrays import Floats, Ints
from simulation.fabrics import Fabric, Random
from simulation.people.rig import Bone

BODIES = Path(__file__).parents[1] / "assets" / "bodies.npz"
STATURES_M = ((1.76, 1.71), (1.63, 1.57))  # men, women; younger, older
STATURE_SPREAD_M = 0.07


@dataclass(frozen=True, eq=False)
class BodyModel:
    """Shapes are 1 high, and hold the vertices and then the joints."""

    mean: Floats
    basis: Floats
    group_means: Floats  # (sex, age, components)
    group_spreads: Floats  # Cholesky factors
    faces: Ints
    bones: Ints  # (vertices, 4), the strongest first
    weights: Floats


@cache
def body_model() -> BodyModel:
    with np.load(BODIES) as file:
        return BodyModel(**file)


@dataclass(frozen=True)
class Hair:
    thickness_m: float
    length_m: float  # below the ears
    bun: bool
    fabric: Fabric
    cut: tuple[float, float, float] = (0, 0, 0)  # the log of how much thicker it is at the sides, on top and in front


@dataclass(frozen=True)
class Gait:
    speed_m_s: float
    stride: float  # the hips' swing, in radians
    arm_swing: float
    stance: float  # how far the legs are apart, in radians


@dataclass(frozen=True, eq=False)
class Person:
    woman: bool
    older: bool
    stature_m: float
    shape: Floats
    hair: Hair
    skin: Fabric
    stoop: float  # radians
    shoulder_droop: float
    gait: Gait
    padding_m: float = 0  # fat on the trunk, beyond what the body model reaches

    @classmethod
    def random(cls, random: Random, older: bool | None = None, woman: bool | None = None) -> Self:
        older = bool(random.random() < 0.6) if older is None else older
        woman = bool(random.random() < 0.55) if woman is None else woman
        model, group = body_model(), (int(woman), int(older))
        shape = model.group_means[group] + model.group_spreads[group] @ random.normal(size=len(model.basis)).clip(-3, 3)
        speed_m_s = random.uniform(0.45, 0.95) if older else random.uniform(0.9, 1.4)
        return cls(
            woman,
            older,
            STATURES_M[woman][older] + STATURE_SPREAD_M * float(np.clip(random.normal(), -2.8, 2.8)),
            shape,
            _hair(random, woman, older),
            Fabric.plain(np.array([0.9, 0.7, 0.6]) * random.uniform(0.35, 1)),
            random.gamma(2, 0.09) if older else random.normal(0.03, 0.04),
            random.normal(0.15, 0.06),
            Gait(
                speed_m_s,
                (0.12 + 0.2 * speed_m_s) * random.uniform(0.85, 1.15),
                random.uniform(0.2, 1),
                random.uniform(0, 0.05),
            ),
        )

    def body(self) -> tuple[Floats, Floats]:
        """The vertices and the joints, in the rest pose."""
        model = body_model()
        points = (model.mean + np.tensordot(self.shape, model.basis, 1)) * self.stature_m
        return points[: -len(Bone)], points[-len(Bone) :]


def _hair(random: Random, woman: bool, older: bool) -> Hair:
    dark = random.random() < (0.15 if older else 0.65)
    colour = np.array([1, 0.8, 0.6]) * random.uniform(0.05, 0.2) if dark else np.full(3, random.uniform(0.4, 0.85))
    long = random.random() < (0.03 if not woman else 0.3 if older else 0.7)
    return Hair(
        random.uniform(0.008, 0.035) if woman else random.uniform(0, 0.028),
        random.uniform(0.08, 0.3) if long else 0.0,
        woman and not long and random.random() < 0.3,
        Fabric.plain(colour, absorbs=random.uniform(0, 0.6) ** 2 * 2 if dark else 0),
    )
