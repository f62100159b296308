"""Turn a manner into the movements of people and of the leaf."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from analysis.arrays import Floats
from simulation.doors.doorway import Swing
from simulation.doors.hall import Angle, Hall
from simulation.doors.manners import Manner, Way
from simulation.doors.steps import Steps, beside, crossing_s, trailing
from simulation.fabrics import Random
from simulation.home.cast import Member, Mobility
from simulation.home.layout import Spot
from simulation.home.visit import TIME, Hands, X, Z
from simulation.world.tableau import ARM_IN_ARM_M, PUSHER_BEHIND_M

SHUFFLE_M_S = 0.1
HIDDEN_S = 2.0
EVER_S = 100.0  # longer than a clip
AID_AHEAD_M = 0.4  # a frame or a footrest keeps someone this much farther from the leaf, and from whoever is ahead


@dataclass
class Action:
    people: list[Floats] = field(default_factory=list)  # the keys of each, in the order that they were given
    hands: tuple[Hands, Hands] = (Hands.FREE, Hands.FREE)
    swings: list[Swing] = field(default_factory=list)
    trolley: Floats | None = None  # keys

    @property
    def span_s(self) -> tuple[float, float]:
        """From the first movement to the last."""
        moving = [keys[:, TIME] for keys in self.people if np.ptp(keys[:, TIME]) < EVER_S]
        half_shut_s = [swing.until_s + swing.shutting_s / 2 for swing in self.swings]
        return min((times[0] for times in moving), default=0), max([times[-1] for times in moving] + half_shut_s)


class Director:
    """For one clip. `way` is that of the first person."""

    def __init__(self, hall: Hall, party: Sequence[Member], way: Way | None, random: Random) -> None:
        self._hall, self._party, self._random = hall, party, random
        self._out = way != Way.IN
        self._latch = -hall.doorway.hinge
        self._action = Action()

    def direct(self, manner: Manner) -> Action:
        action = self._action
        match manner:
            case Manner.BEHIND_TROLLEY | Manner.BEHIND_SOMEONE:
                keys = self._through(self._random.choice(np.array([Manner.OPENS, Manner.WALKS_THROUGH], object)))
                screen = self._screening(keys)
                action.people, action.trolley = (
                    ([keys], screen) if manner == Manner.BEHIND_TROLLEY else ([keys, screen], None)
                )
            case Manner.PAST_SOMEONE:
                keys = self._through(Manner.OPENS)
                action.people = [keys, self._waiting(keys)]
            case Manner.TAILGATES | Manner.TAILGATED:
                follower = self._party[manner == Manner.TAILGATED]
                gap_m = self._random.uniform(0.55, 1.2) + _reach_m(follower)
                keys = self._through(manner, length_m=gap_m)
                pair = [keys, beside(trailing(keys, gap_m), self._random.normal(0, 0.07))]
                action.people = pair if manner == Manner.TAILGATED else pair[::-1]
            case Manner.ARM_IN_ARM:
                keys = self._through(manner)
                action.people = [beside(keys, side * ARM_IN_ARM_M / 2) for side in (-1, 1)]
                action.hands = Hands.LINKED_RIGHT, Hands.LINKED_LEFT
            case Manner.PUSHED:
                keys = self._through(manner, length_m=PUSHER_BEHIND_M)
                action.people, action.hands = [keys, trailing(keys, PUSHER_BEHIND_M)], (Hands.PUSHING, Hands.PUSHING)
            case Manner.LET_THROUGH | Manner.HELD_FOR:
                action.people = self._holding(follows=manner == Manner.HELD_FOR)
            case Manner.SLIPS_OUT:
                action.people = self._slipping_out()
            case Manner.TRIES | Manner.LOOKS_OUT | Manner.LINGERS:
                action.people = [self._turning_back(manner)]
            case Manner.WALKS_PAST:
                action.people = [self._past(self._random.uniform(0.45, 1.3) + 0.7 * self._hall.doorway.inward)]
            case Manner.DOOR_ALONE:
                action.people = [self._past(self._random.uniform(1.25, 1.8)) for _ in self._party]
                from_s = self._random.uniform(0, 2)
                self._swing(from_s, from_s + self._random.uniform(1, 4), self._random.uniform(0.3, 1))
            case _:
                action.people = [self._through(manner)]
        return action

    def _through(self, manner: Manner, length_m: float = 0) -> Floats:
        """`length_m` is how far behind the last of the party comes."""
        random, sign = self._random, 1 if self._out else -1
        speed_m_s = min(member.speed_m_s for member in self._party)
        steps = self._approach(self._out, random.uniform(1.4, 1.9) if manner == Manner.HURRIES else speed_m_s)
        lane_m = random.normal(0, 0.02 if manner == Manner.ARM_IN_ARM else 0.06) + 0.05 * self._latch
        if manner in (Manner.WALKS_THROUGH, Manner.HURRIES):
            from_s = steps.now_s - 1.3
        else:
            from_s = self._open(steps, self._out, steps_back=len(self._party) == 1)
        route = [(lane_m + 0.1 * self._latch, -0.3 * sign)] if self._pulls(self._out) else []
        if manner == Manner.SHUFFLES:
            steps.go([*route, (lane_m, -0.25 * sign)]).go([(lane_m, 0.4 * sign)], SHUFFLE_M_S)
        elif manner == Manner.PAUSES:
            steps.go([*route, (lane_m, random.uniform(-0.15, 0.15))]).wait(random.uniform(2, 7))
        else:
            steps.go([*route, (lane_m, 0.2 * sign)])
        steps.go(self._onward(self._out, lane_m, length_m))
        self._swing(from_s, crossing_s(trailing(steps.keys, length_m), 0.45 * sign, self._out))
        return steps.keys

    def _pulls(self, out: bool) -> bool:
        return self._hall.doorway.inward == out

    def _approach(self, out: bool, speed_m_s: float) -> Steps:
        """From out of sight to where the leaf can be opened."""
        random, sign = self._random, 1 if out else -1
        x, away_m = (
            (self._latch * random.uniform(0.4, 0.65), 0.85) if self._pulls(out) else (random.normal(0, 0.1), 0.45)
        )
        stand = x, -sign * (away_m + _reach_m(self._party[0]) + random.uniform(0, 0.1))
        if not out:
            start = (self._latch * 2.0, stand[1] + 0.3) if random.random() < 0.6 else (x, random.uniform(1.8, 2.4))
            return Steps(start, speed_m_s).go([stand])
        turn = x + random.normal(0, 0.3), stand[1] - random.uniform(0.4, 1)
        if self._hall.angle == Angle.IN_LINE:
            turn = x, turn[1]
        return Steps(self._hall.way_from_view(turn, random), speed_m_s).go([turn, stand])

    def _open(self, steps: Steps, out: bool, steps_back: bool = True) -> float:
        """Returns when the leaf starts to move."""
        sign, facing, stand = (1, 0.0, steps.spot) if out else (-1, math.pi, steps.spot)
        if self._pulls(out) and steps_back:
            steps.sidle((self._latch * 0.35, stand[1] + 0.4 * sign), 0.7, facing)
        from_s = steps.wait(self._random.uniform(0.4, 2), facing).now_s
        steps.sidle(stand, 1.2 if self._pulls(out) else 0.5)
        return from_s

    def _onward(self, out: bool, lane_m: float, length_m: float = 0) -> list[Spot]:
        """From the doorway until out of sight. Outside, some just vanish, as in sunlight."""
        random = self._random
        if not out:
            turn = lane_m + random.normal(0, 0.2), -random.uniform(1.1, 1.7)
            end = np.array(self._hall.way_from_view(turn, random))
            end += length_m * (end - turn) / math.dist(end.tolist(), turn)
            return [(lane_m, -0.7), turn, (end[0], end[1])]
        if random.random() < 0.4:
            return [(lane_m, random.uniform(0.7, 1.6) + length_m)]
        side = int(random.choice([-1, 1]))
        clear_m = 1.3 if side != self._latch and not self._hall.doorway.inward else random.uniform(0.55, 1)
        return [(lane_m, clear_m), (side * (1.6 + length_m), clear_m + 0.1)]

    def _swing(self, from_s: float, until_s: float, share: float = 1) -> None:
        opening_s, shutting_s = self._random.uniform((0.7, 1), (1.2, 3))
        self._action.swings.append(Swing(from_s, until_s, opening_s, shutting_s, share))

    def _screening(self, keys: Floats) -> Floats:
        """Of someone or something that crosses the hall, and stops in the line of sight of whoever has `keys`."""
        random, view = self._random, self._hall.view
        from_s = crossing_s(keys, random.uniform(-1.4, -0.1) if self._out else random.uniform(-0.5, 0.3), self._out)
        hidden = np.array([np.interp(from_s + HIDDEN_S / 2, keys[:, TIME], keys[:, axis]) for axis in (X, Z)])
        x, z = hidden + random.uniform(0.35, 0.5) * ((view.x, view.z) - hidden)
        stop, across = (x, min(z, -1.3)), view.heading + random.choice([-1, 1]) * np.pi / 2
        steps = Steps(self._hall.way_from_view(stop, random, across), 1.1).go([stop])
        steps.delay(from_s - steps.now_s).wait(HIDDEN_S)
        return steps.go([self._hall.way_from_view(stop, random, across + np.pi)]).keys

    def _waiting(self, keys: Floats) -> Floats:
        """Of someone who stands near the door for the whole clip, out of the way of whoever has `keys`."""
        aside_m, z = self._random.uniform((1.05, -1.5), (1.6, -0.7))
        x = max(-aside_m, aside_m, key=lambda x: np.hypot(keys[:, X] - x, keys[:, Z] - z).min())
        facing = self._random.uniform(0, 2 * np.pi)
        return Steps((x, z), 1, keys[0, TIME] - EVER_S).wait(0, facing).wait(keys[-1, TIME] + 2 * EVER_S).keys

    def _holding(self, follows: bool) -> list[Floats]:
        random, holder_out = self._random, self._out or not follows
        holder = self._approach(holder_out, self._party[1].speed_m_s)
        from_s, sign = self._open(holder, holder_out), 1 if holder_out else -1
        holder.sidle((self._latch * 0.85, -sign * random.uniform(0.35, 0.6)), 1, -self._latch * np.pi / 2)
        other = self._approach(self._out, self._party[0].speed_m_s)
        other.delay(holder.now_s + random.uniform(0, 1) - other.now_s).go([(0, 0), *self._onward(self._out, 0)])
        last = other.keys
        holder.wait(crossing_s(other.keys, 0.3 if self._out else -1.2 + follows, self._out) - holder.now_s)
        if follows:
            last = holder.go([(0.1 * self._latch, -0.35 * sign), (0, 0), *self._onward(self._out, 0)]).keys
        else:
            self._walk_away(holder.wait(random.uniform(0, 2)))
        self._swing(from_s, crossing_s(last, 0.45 if self._out else -0.45, self._out))
        return [other.keys, holder.keys]

    def _slipping_out(self) -> list[Floats]:
        comer = self._approach(False, self._party[1].speed_m_s)
        from_s = self._open(comer, False)
        comer.go([(0, 0), *self._onward(False, 0)])
        waits = self._latch * 0.9, -self._random.uniform(0.7, 1.1)
        leaver = Steps(self._hall.way_from_view(waits, self._random, self._latch * 2), self._party[0].speed_m_s)
        leaver.go([waits]).wait(self._random.uniform(0, 1.5))
        leaver.delay(crossing_s(comer.keys, -0.8, False) + self._random.uniform(0, 0.8) - leaver.now_s)
        leaver.go([(0.15 * self._latch, -0.4), (0, 0), *self._onward(True, 0)])
        self._swing(from_s, crossing_s(leaver.keys, 0.2, True))
        return [leaver.keys, comer.keys]

    def _turning_back(self, manner: Manner) -> Floats:
        random, steps = self._random, self._approach(True, self._party[0].speed_m_s)
        if manner == Manner.LINGERS:
            for _ in range(3):
                steps.wait(random.uniform(7, 8)).go([(random.uniform(-0.7, 0.7), -random.uniform(0.8, 1.1))])
            return self._walk_away(steps).keys
        from_s = self._open(steps, True)
        if manner == Manner.LOOKS_OUT:
            stand = steps.spot
            steps.go([(0.1 * self._latch, -0.35), (0, random.uniform(-0.2, 0.1))]).wait(random.uniform(1, 4))
            self._swing(from_s, steps.go([stand]).now_s)
        elif random.random() < 0.6:  # Otherwise it is locked.
            self._swing(from_s, steps.wait(random.uniform(0.3, 2)).now_s, random.uniform(0.2, 1))
        return self._walk_away(steps).keys

    def _walk_away(self, steps: Steps) -> Steps:
        turn = steps.spot[0], min(steps.spot[1] - 0.4, -1.1)
        return steps.go([turn, self._hall.way_from_view(turn, self._random)])

    def _past(self, away_m: float) -> Floats:
        side = self._random.choice([-1, 1])
        first, last = (side * 0.8, -away_m), (-side * 0.8, -away_m)
        start, end = (
            self._hall.way_from_view(spot, self._random, np.sign(spot[0]) * np.pi / 2) for spot in (first, last)
        )
        return Steps(start, self._party[0].speed_m_s).go([first, last, end]).keys


def _reach_m(member: Member) -> float:
    return 0 if member.mobility == Mobility.WALKS else AID_AHEAD_M
