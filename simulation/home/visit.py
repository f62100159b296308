"""One person's stay in one room, and how they look at each moment of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from analysis.arrays import Floats
from simulation.home.cast import Attire, Member, Mobility, aid, dressed
from simulation.home.layout import Place, Spot
from simulation.home.rooms import Room
from simulation.mesh import Mesh
from simulation.people import poses
from simulation.people.figure import Stance
from simulation.people.poses import Arms
from simulation.people.rig import Pose
from simulation.world import furniture
from simulation.world.stage import Actor
from simulation.world.tableau import actor_at

KEY_M = 0.15
TURN_S, SIT_S = 1.5, 2.0
LEG_SHARE = 0.5  # of stature
TIME, X, Z, HEADING, WALKED, SAT = range(6)  # the columns of a visit's keys


class Hands(Enum):
    FREE = auto()
    TRAY = auto()
    PUSHING = auto()
    LINKED_LEFT = auto()
    LINKED_RIGHT = auto()


HELD = {
    Hands.TRAY: poses.arms(Arms.CARRYING),
    Hands.PUSHING: poses.arms(Arms.PUSHING) + poses.back(0.12),
    Hands.LINKED_LEFT: poses.arms(Arms.LINKED, Arms.HANGING),
    Hands.LINKED_RIGHT: poses.arms(Arms.HANGING, Arms.LINKED),
}


def walk(route: Sequence[Spot], speed_m_s: float, lane_m: float = 0) -> Floats:
    """Keys along a route with its corners rounded, `lane_m` to the right of it."""
    corners = np.array(route, float)
    at_m = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))])
    walked_m = np.linspace(0, at_m[-1], max(2, round(at_m[-1] / KEY_M)))
    x, z = (gaussian_filter1d(np.interp(walked_m, at_m, corners[:, axis]), 1.5, mode="nearest") for axis in (0, 1))
    heading = np.unwrap(np.arctan2(np.gradient(x), np.gradient(z)))
    x, z = x + lane_m * np.cos(heading), z - lane_m * np.sin(heading)
    return np.column_stack([walked_m / speed_m_s, x, z, heading, walked_m, np.zeros(len(x))])


def walk_and_stay(way_in: Sequence[Spot], place: Place, speed_m_s: float, stay_s: float) -> Floats:
    """Walk up to a place, turn, back into it, stay, and leave by the same way."""
    there, back = walk([*way_in, place.approach], speed_m_s), walk([place.approach, *reversed(way_in)], speed_m_s)
    arrived_s, walked_m, before_m = there[-1, TIME], there[-1, WALKED], np.add(place.spot, place.approach) / 2
    stay = [
        (TURN_S, *before_m, place.heading, 0.6, 0),
        (TURN_S + SIT_S, *place.spot, place.heading, 0.7, 1),
        (TURN_S + SIT_S + stay_s, *place.spot, place.heading, 0.7, 1),
        (TURN_S + 2 * SIT_S + stay_s, *before_m, place.heading, 0.8, 0),
    ]
    later = back + np.array([2 * TURN_S + 2 * SIT_S + stay_s, 0, 0, 0, 1.4, 0])
    keys = np.vstack([there, np.vstack([stay, later]) + np.array([arrived_s, 0, 0, 0, walked_m, 0])])
    keys[:, HEADING] = np.unwrap(keys[:, HEADING])
    return keys


@dataclass(frozen=True, eq=False)
class Visit:
    member: Member
    room: Room
    keys: Floats  # (n, 6), in the columns above
    hands: Hands = Hands.FREE
    place: Place | None = None
    leaves: bool = False  # by the front door
    arrives: bool = False
    attire: Attire | None = None

    @property
    def start_s(self) -> float:
        return float(self.keys[0, TIME])

    @property
    def end_s(self) -> float:
        return float(self.keys[-1, TIME])

    def later(self, by_s: float) -> Self:
        return replace(self, keys=self.keys + np.eye(6)[TIME] * by_s)

    def spots(self, times_s: Floats) -> Floats:
        return np.column_stack([np.interp(times_s, self.keys[:, TIME], self.keys[:, axis]) for axis in (X, Z)])

    def actor(self, time_s: float, day: int, chair: int = 0) -> Actor:
        member, figure = self.member, dressed(self.member, day, self.attire)
        _, x, z, heading, walked_m, sat = (
            float(np.interp(time_s, self.keys[:, TIME], column)) for column in self.keys.T
        )
        ahead_m = float(np.interp(time_s + 0.3, self.keys[:, TIME], self.keys[:, WALKED])) - walked_m
        pace = min(1, ahead_m / 0.3 / member.speed_m_s)
        pose, props = _restless(member, time_s), []
        if member.mobility == Mobility.WHEELCHAIR:
            wheelchair, seat_m = aid(member, chair)
            pushing = poses.arms(Arms.HANGING) + sum(
                poses.arm(s, 18 * math.sin(9 * walked_m), 14, 0, 35) for s in poses.SIDES
            )
            pace *= self.hands == Hands.FREE
            pose += poses.sitting(1, 0.05) + pace * pushing + (1 - pace) * poses.arms(Arms.IN_LAP)
            actor = actor_at(member.name, figure, Stance(pose, seat_m=seat_m, seated=1), [wheelchair], (x, z, heading))
            return replace(actor, wheelchair=True)
        gait, held = member.person.gait, HELD.get(self.hands)
        if member.mobility == Mobility.FRAME:
            held, props = 0.7 * HELD[Hands.PUSHING] + poses.back(0.1), [aid(member)[0]]
        elif self.hands == Hands.TRAY:
            props = [_tray().moved((0, 0.62 * member.person.stature_m, 0.38))]
        phase = math.pi * walked_m / (2 * LEG_SHARE * member.person.stature_m * math.sin(gait.stride))
        walking = poses.stepping(gait, phase, pace, held is None) + (poses.arms(Arms.HANGING) if held is None else held)
        pose += (1 - sat) * walking + poses.sitting(sat) + sat * poses.arms(Arms.IN_LAP)
        return actor_at(member.name, figure, Stance(pose, seat_m=furniture.SEAT_M, seated=sat), props, (x, z, heading))


def _restless(member: Member, time_s: float) -> Pose:
    """A new small fidget every three seconds, eased into."""
    beat, share = divmod(time_s / 3, 1)
    first, second = (poses.fidget(np.random.default_rng((*member.seed, 3, int(beat + n) % 2**32))) for n in (0, 1))
    return first + (second - first) * (1 - math.cos(math.pi * share)) / 2


@cache
def _tray() -> Mesh:
    return furniture.tray(np.random.default_rng(0))
