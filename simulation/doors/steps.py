"""Someone's movements, put together a step at a time as the keys of a visit."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from analysis.arrays import Floats
from simulation.home.layout import Spot
from simulation.home.visit import HEADING, TIME, WALKED, X, Z, walk

TURN_RAD_S = 3.0


class Steps:
    def __init__(self, spot: Spot, speed_m_s: float, start_s: float = 0) -> None:
        self.speed_m_s = speed_m_s
        self.keys: Floats = np.array([[start_s, *spot, 0, 0, 0]], float)

    @property
    def now_s(self) -> float:
        return float(self.keys[-1, TIME])

    @property
    def spot(self) -> Spot:
        return float(self.keys[-1, X]), float(self.keys[-1, Z])

    def go(self, route: Sequence[Spot], speed_m_s: float | None = None) -> Self:
        more = walk([self.spot, *route], speed_m_s or self.speed_m_s)
        if len(self.keys) == 1:
            self.keys[0, HEADING] = more[0, HEADING]
        turn = abs(math.remainder(more[0, HEADING] - self.keys[-1, HEADING], math.tau))
        more[:, TIME] += self.now_s + max(0, turn - 1) / TURN_RAD_S
        more[:, WALKED] += self.keys[-1, WALKED]
        more[-1, [X, Z]] = route[-1]
        return self._add(more[1:])

    def wait(self, for_s: float, facing: float | None = None) -> Self:
        return self.sidle(self.spot, max(for_s, 0.01), facing)

    def sidle(self, spot: Spot, for_s: float, facing: float | None = None) -> Self:
        """Move without turning to face the way, as when stepping back from a leaf."""
        heading = self.keys[-1, HEADING] if facing is None else facing
        walked_m = self.keys[-1, WALKED] + math.dist(spot, self.spot) + 1e-6
        return self._add(np.array([[self.now_s + for_s, *spot, heading, walked_m, 0]]))

    def delay(self, by_s: float) -> Self:
        self.keys[:, TIME] += by_s
        return self

    def _add(self, more: Floats) -> Self:
        self.keys = np.vstack([self.keys, more])
        self.keys[:, HEADING] = np.unwrap(self.keys[:, HEADING])
        return self


def trailing(keys: Floats, gap_m: float) -> Floats:
    """Of someone who keeps that far behind on the same path."""
    behind, at_m = keys.copy(), keys[:, WALKED] - gap_m
    for column in (X, Z, HEADING):
        behind[:, column] = np.interp(at_m, keys[:, WALKED], keys[:, column])
    behind[:, [X, Z]] += np.minimum(at_m, 0)[:, None] * (math.sin(keys[0, HEADING]), math.cos(keys[0, HEADING]))
    return behind


def beside(keys: Floats, right_m: float) -> Floats:
    moved = keys.copy()
    moved[:, [X, Z]] += right_m * np.column_stack([np.cos(keys[:, HEADING]), -np.sin(keys[:, HEADING])])
    return moved


def crossing_s(keys: Floats, z: float, outward: bool) -> float:
    """When they first get beyond `z`."""
    beyond = keys[:, Z] > z if outward else keys[:, Z] < z
    return float(keys[beyond.argmax() if beyond.any() else -1, TIME])
