"""A door's leaf, and how it swings."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from simulation.fabrics import Fabric, Random
from simulation.mesh import Mesh, box, join
from simulation.world.furniture import METAL
from simulation.world.rooms import DOOR_HEIGHT_M, DOOR_WIDTH_M

HALF_M = DOOR_WIDTH_M / 2
STILE_M = 0.09  # the frame of a glass leaf
WOOD = np.array([0.55, 0.42, 0.3])


class Leaf(StrEnum):
    SOLID = "solid"
    GLASS = "glass"  # depth passes through it
    BLACK = "black"  # gives no depth
    PROPPED = "propped open"
    NONE = "none"


@dataclass(frozen=True)
class Swing:
    """The leaf starts to open at `from_s`, is let go at `until_s`, and swings shut."""

    from_s: float
    until_s: float
    opening_s: float = 1.0
    shutting_s: float = 2.0
    share: float = 1.0  # of the leaf's widest angle

    def share_at(self, time_s: float) -> float:
        ramp = min((time_s - self.from_s) / self.opening_s, 1 - (time_s - self.until_s) / self.shutting_s)
        return self.share * (1 - math.cos(math.pi * min(max(ramp, 0), 1))) / 2


@dataclass(frozen=True)
class Doorway:
    leaf: Leaf = Leaf.SOLID
    inward: bool = False
    hinge: int = -1  # the sign of its x
    widest_deg: float = 90

    @classmethod
    def random(cls, random: Random) -> Self:
        leaf = list(Leaf)[random.choice(len(Leaf), p=[0.6, 0.1, 0.1, 0.1, 0.1])]
        return cls(leaf, random.random() < 0.55, int(random.choice([-1, 1])), random.uniform(55, 105))

    def leaf_at(self, time_s: float, swings: Iterable[Swing]) -> list[Mesh]:
        if self.leaf == Leaf.NONE:
            return []
        share = 1 if self.leaf == Leaf.PROPPED else max((swing.share_at(time_s) for swing in swings), default=0)
        opened = math.radians(self.widest_deg) * share * (1 if self.inward else -1)
        yaw = opened if self.hinge < 0 else math.pi - opened
        return [_leaf(self.leaf).turned(yaw=yaw).moved((self.hinge * HALF_M, 0, 0))]


def _leaf(kind: Leaf) -> Mesh:
    """Hinged at the origin, and lying along x."""
    wide_m, tall_m = DOOR_WIDTH_M - 0.01, DOOR_HEIGHT_M - 0.01
    fabric = Fabric.plain(np.full(3, 0.05), absorbs=1.2) if kind == Leaf.BLACK else Fabric.plain(WOOD)
    parts = [box((wide_m - 0.1, 1.02, 0), (0.12, 0.03, 0.14), METAL)]
    if kind != Leaf.GLASS:
        return join([*parts, box((wide_m / 2, tall_m / 2, 0), (wide_m, tall_m, 0.045), fabric)])
    parts += [box((x, tall_m / 2, 0), (STILE_M, tall_m, 0.045), fabric) for x in (STILE_M / 2, wide_m - STILE_M / 2)]
    parts += [box((wide_m / 2, y, 0), (wide_m, STILE_M, 0.045), fabric) for y in (STILE_M / 2, tall_m - STILE_M / 2)]
    return join(parts)
