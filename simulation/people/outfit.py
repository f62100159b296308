"""What belongs to the day: clothes, shoes, things carried, and small changes of posture and weight."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

from analysis.arrays import Floats
from simulation.fabrics import Fabric, Random
from simulation.mesh import AROUND


class Garment(StrEnum):
    T_SHIRT = "t-shirt"
    SHIRT = "shirt"
    JUMPER = "jumper"
    COAT = "coat"
    DRESS = "dress"
    BLANKET = "blanket"


# The least and the most that each stands off the body, in metres.
EASE_M = {
    Garment.T_SHIRT: (0.003, 0.022),
    Garment.SHIRT: (0.006, 0.028),
    Garment.JUMPER: (0.01, 0.035),
    Garment.COAT: (0.02, 0.042),
    Garment.DRESS: (0.004, 0.016),
    Garment.BLANKET: (0.008, 0.02),
}
COAT_CLOTH_M = 0.006  # the least that a coat adds to what is under it
UNIFORM = Fabric.plain(np.array([0.35, 0.6, 0.75])), Fabric.plain(np.array([0.08, 0.1, 0.22]))


@dataclass(frozen=True, eq=False)
class Outfit:
    garment: Garment
    ease_m: float
    taper: float  # how fast the cloth comes back in below the chest, in metres a metre; 0 hangs straight
    hem: float  # the top's lower edge, as a share of the hips' height
    skirt_hem: float | None  # likewise, of a skirt, a dress or a long coat
    long_sleeves: bool
    trouser_ease_m: float
    heel_m: float
    front: Fabric
    back: Fabric
    legs: Fabric
    shoes: Fabric
    wrap: Fabric  # of a blanket, a scarf, a hat or a bag
    creases: Floats  # (waves, 4): wave vector and phase
    folds: Floats  # (AROUND,)
    hood: bool
    scarf: bool
    hat: bool
    backpack: bool
    lap_blanket: bool  # worn when seated
    hair_fullness: float
    hair_tied: bool
    slouch: float  # radians
    weight_change_m: float
    bearing: Floats | float = 0  # a pose that is added to every other

    @classmethod
    def random(cls, random: Random, woman: bool, garment: Garment | None = None) -> Self:
        chances = np.array([2, 2, 3, 1.5, 2 * woman, 0.5])
        garment = garment or list(Garment)[random.choice(len(Garment), p=chances / chances.sum())]
        long = garment == Garment.DRESS or random.random() < (0.5 if garment == Garment.COAT else 0.2 * woman)
        front, outdoors = Fabric.random(random), garment == Garment.COAT
        return cls(
            garment,
            random.uniform(*EASE_M[garment]),
            random.uniform(0, 0.08 if outdoors else 0.35) * random.random(),
            random.uniform(0.88, 1.08),
            random.uniform(0.25, 0.7) if long else None,
            garment != Garment.T_SHIRT and (garment != Garment.DRESS or random.random() < 0.5),
            random.uniform(0.003, 0.028),
            random.triangular(0.005, 0.022, 0.05 if woman else 0.04),
            front,
            Fabric.random(random) if random.random() < 0.2 else front,
            front if garment == Garment.DRESS else Fabric.random(random, sober=0.45),
            Fabric.random(random, sober=0.6),
            Fabric.random(random),
            np.column_stack([random.normal(0, 16, (6, 3)), random.uniform(0, 7, 6)]),
            random.uniform(0, 0.03, AROUND),
            hood=garment in (Garment.JUMPER, Garment.COAT) and random.random() < 0.25,
            scarf=random.random() < (0.3 if outdoors else 0.08),
            hat=random.random() < (0.15 if outdoors else 0.01),
            backpack=random.random() < (0.2 if outdoors else 0.02),
            lap_blanket=random.random() < 0.25,
            hair_fullness=random.uniform(0.75, 1.25),
            hair_tied=random.random() < 0.2,
            slouch=random.normal(0, 0.03),
            weight_change_m=random.normal(0, 0.0015),
        )

    def under(self, coat: Self) -> Self:
        """With the top of `coat` put on over it. A coat that is worn with a skirt is as long as the skirt."""
        return replace(
            coat,
            ease_m=max(coat.ease_m, self.ease_m + COAT_CLOTH_M),
            skirt_hem=coat.skirt_hem if self.skirt_hem is None else self.skirt_hem,
            trouser_ease_m=self.trouser_ease_m,
            heel_m=self.heel_m,
            legs=self.legs,
            shoes=self.shoes,
            lap_blanket=self.lap_blanket,
        ).worn_as(self)

    def worn_as(self, other: Self) -> Self:
        """These clothes, with the hair, the posture and the weight of whoever wears `other`."""
        return replace(
            self,
            hair_fullness=other.hair_fullness,
            hair_tied=other.hair_tied,
            slouch=other.slouch,
            weight_change_m=other.weight_change_m,
            bearing=other.bearing,
        )

    @classmethod
    def uniform(cls, random: Random) -> Self:
        plain = cls.random(random, woman=False, garment=Garment.T_SHIRT)
        return replace(
            plain, front=UNIFORM[0], back=UNIFORM[0], legs=UNIFORM[1], scarf=False, hat=False, backpack=False
        )
