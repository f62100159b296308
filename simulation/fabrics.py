"""The colours and patterns of clothes."""

import colorsys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np

from analysis.arrays import Colour, Floats, Mask

Random = np.random.Generator
TILE = 8


class Pattern(IntEnum):
    PLAIN = 0
    HOOPS = 1
    STRIPES = 2
    CHECKS = 3
    FLORAL = 4


def cloth_colour(random: Random, sober: float = 0.0) -> Floats:
    """RGB from 0 to 1. `sober` is the extra chance of black, grey, denim or beige, as trousers have."""
    kind = random.random() * (1 - sober)
    if kind < 0.3:
        hsv = random.random(), random.uniform(0, 0.12), random.choice([0.1, 0.15, 0.3, 0.5, 0.7, 0.9])
    elif kind < 0.45:
        hsv = random.normal(0.6, 0.02), random.uniform(0.3, 0.7), random.uniform(0.15, 0.6)
    elif kind < 0.55:
        hsv = random.normal(0.09, 0.02), random.uniform(0.15, 0.55), random.uniform(0.3, 0.85)
    else:
        hsv = random.random(), random.uniform(0.2, 0.9), random.uniform(0.3, 0.95)
    return np.array(colorsys.hsv_to_rgb(*hsv))


@dataclass(frozen=True, eq=False)
class Fabric:
    ground: Floats
    accent: Floats
    pattern: Pattern = Pattern.PLAIN
    repeat_m: float = 0.1
    absorbs: float = 0.0  # the share of it that gives a depth camera no reading

    @classmethod
    def plain(cls, colour: Floats, absorbs: float = 0.0) -> Self:
        return cls(colour, colour, absorbs=absorbs)

    @classmethod
    def random(cls, random: Random, sober: float = 0.0) -> Self:
        pattern = Pattern(int(random.integers(1, 5))) if random.random() < 0.4 - 0.8 * sober else Pattern.PLAIN
        ground = cloth_colour(random, sober)
        absorbs = random.uniform(0.05, 0.5) if ground.max() < 0.2 and random.random() < 0.3 else 0.0
        return cls(ground, cloth_colour(random), pattern, random.uniform(0.04, 0.16), absorbs)

    @cached_property
    def tile(self) -> Floats:
        """One repeat of the pattern, (TILE, TILE, 3)."""
        along_m = (np.arange(TILE) + 0.5) / TILE * self.repeat_m
        return self.at(*np.meshgrid(along_m, along_m))

    def at(self, across_m: Floats, up_m: Floats) -> Floats:
        """The colour, (..., 3), at each place on the cloth."""
        across, up = (np.sin(2 * np.pi * along / self.repeat_m) for along in (across_m, up_m))
        share = (0 * up, up > 0.3, across > 0.3, 0.5 * (up > 0.3) + 0.5 * (across > 0.3), across * up > 0.4)
        return np.asarray(self.ground + share[self.pattern][..., None] * (self.accent - self.ground))


def generated_people(count: int = 800, seed: int = 0) -> Iterator[tuple[Colour, Mask]]:
    """Flat figures in shaded, creased clothes, from which the appearance method's prototypes are built."""
    random = np.random.default_rng(seed)
    up_m, across_m = np.meshgrid(np.linspace(1.7, 0, 128), np.linspace(-0.3, 0.3, 48), indexing="ij")
    mask = abs(across_m) < np.select([up_m > 1.44, up_m > 0.85], [0.08, 0.25], 0.18)
    for _ in range(count):
        top, legs = Fabric.random(random).at(across_m, up_m), Fabric.random(random, 0.4).at(across_m, up_m)
        creases = 0.1 * np.sin(across_m * random.uniform(10, 40) + up_m * random.uniform(-15, 15))
        shade = random.uniform(0.6, 1.1) * (1 + creases + random.normal(0, 0.5) * across_m)
        lit = np.where(up_m[..., None] > 0.9, top, legs) * shade[..., None] * random.normal(1, 0.05, 3)
        yield (255 * np.clip(lit + random.normal(0, 0.015, lit.shape), 0, 1)).astype(np.uint8), mask
