"""Plan who goes where and when, so that nobody is in two rooms at once or walks through anyone."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simulation.fabrics import Random
from simulation.home import layout
from simulation.home.cast import Member, Mobility, Role
from simulation.home.layout import Spot
from simulation.home.rooms import Room
from simulation.home.visit import HEADING, TIME, Hands, Visit, X, Z, walk, walk_and_stay
from simulation.world.tableau import ARM_IN_ARM_M, PUSHER_BEHIND_M

WARM_UP_S = 40  # planning starts this long before the day, so that it opens with people about
# So that a demo has something to show: the first visitor comes and goes, and then the first resident walks out.
FIRST_VISIT_S, FIRST_EXIT_S, OTHER_EXITS_S = 6, 48, 120
FIRST_ARRIVALS_S = 12  # of the other visitors and the carers, once the cameras have found the floor
OUT_S = 40  # at least
REST_S_A_HEAD = 9  # the more people there are, the longer each stays away from the cameras
UNSEEN_S = (3.0, 7.0)  # between two rooms
LANE_M = 0.22
EXIT_SHARES = {Role.RESIDENT: 0.04, Role.CARER: 0.08, Role.VISITOR: 0.4}

Group = list[Visit]  # people who move as one


class Planner:
    def __init__(self, members: Sequence[Member], random: Random) -> None:
        self._members, self._random = members, random
        self._rest_s = REST_S_A_HEAD * len(members)
        self._free_s = {
            member: random.uniform(0, 0.7 * self._rest_s)
            + (-WARM_UP_S if member.role == Role.RESIDENT else FIRST_ARRIVALS_S)
            for member in members
        }
        # When each carer and visitor had first come in and settled.
        self._settled_s = {member: math.inf for member in members if member.role != Role.RESIDENT}
        self._current: list[Visit] = []

    def plan(self, seconds: float) -> list[Visit]:
        visits = []
        for visitor in [member for member in self._members if member.role == Role.VISITOR][:1]:
            visits += self._arrival(visitor, FIRST_VISIT_S)
            visits += self._errand(visitor, visits[-1].end_s + UNSEEN_S[0], leave=True)
        visits += self._errand(self._members[0], FIRST_EXIT_S, leave=True, alone=True)
        while (now_s := min(self._free_s.values())) < seconds:
            member = min(self._free_s, key=self._free_s.__getitem__)
            self._current = [visit for visit in self._current if visit.end_s > now_s]
            if self._settled_s.get(member) == math.inf:
                visits += self._arrival(member, now_s)
            else:
                leave = now_s > OTHER_EXITS_S and self._random.random() < EXIT_SHARES[member.role]
                visits += self._errand(member, now_s, leave)
        return sorted(visits, key=lambda visit: visit.start_s)

    def _arrival(self, member: Member, now_s: float) -> list[Visit]:
        made = self._go([member], Room.HALL, layout.OUT_OF_THE_DOOR[::-1], now_s)
        made += self._go([member], Room.CORRIDOR, layout.ALONG_CORRIDOR[::-1], made[-1].end_s + UNSEEN_S[0])
        self._settled_s[member] = made[-1].end_s
        self._rest([member], made[-1].end_s)
        return made

    def _errand(self, member: Member, now_s: float, leave: bool, alone: bool = False) -> list[Visit]:
        """Along the corridor to the lounge or the hall, and in time back again."""
        random, draw = self._random, self._random.random()
        staying = not leave and member.role != Role.CARER and draw < 0.6
        party = [member] if staying or alone else self._with_company(member, now_s)
        hands = Hands.TRAY if member.role == Role.CARER and not leave and random.random() < 0.4 else Hands.FREE
        made = self._go(party, Room.CORRIDOR, layout.ALONG_CORRIDOR, now_s, hands)

        def go(room: Room, route: Sequence[Spot], wait_s: float = 0) -> None:
            made.extend(self._go(party, room, route, made[-1].end_s + random.uniform(*UNSEEN_S) + wait_s, hands))

        if stay := staying and self._stay(member, made[-1].end_s + random.uniform(*UNSEEN_S)):
            made += stay
        else:
            room, route = (Room.HALL, layout.PAST_THE_DOOR) if draw > 0.7 else (Room.LOUNGE, layout.THROUGH_LOUNGE)
            room, route = (Room.HALL, layout.OUT_OF_THE_DOOR) if leave else (room, route)
            go(room, route)
            away_s = random.uniform(0.2, 1) * self._rest_s
            go(room, route[::-1], max(away_s + OUT_S, OTHER_EXITS_S - made[-1].end_s) if leave else away_s)
        go(Room.CORRIDOR, layout.ALONG_CORRIDOR[::-1])
        self._rest(party, made[-1].end_s)
        return made

    def _go(
        self, party: Sequence[Member], room: Room, route: Sequence[Spot], start_s: float, hands: Hands = Hands.FREE
    ) -> Group:
        leaves, arrives = (room == Room.HALL and route == layout.OUT_OF_THE_DOOR[::step] for step in (1, -1))
        group = walking_together(self._random, party, room, route, hands)
        return self._fitted([replace(visit, leaves=leaves, arrives=arrives) for visit in group], start_s)

    def _rest(self, party: Sequence[Member], from_s: float) -> None:
        for each in party:
            mean_s = self._rest_s * (0.15 if each.role == Role.CARER else 0.6)
            self._free_s[each] = from_s + 5 + self._random.exponential(mean_s)

    def _with_company(self, member: Member, now_s: float) -> list[Member]:
        free = [other for other, at_s in self._settled_s.items() if at_s < now_s and self._free_s[other] < now_s + 600]
        idle = [other for other in free if all(v.member is not other or v.end_s < now_s - 3 for v in self._current)]
        if member.role == Role.RESIDENT and member.mobility != Mobility.FRAME and idle and self._random.random() < 0.5:
            return [member, idle[self._random.integers(len(idle))]]
        return [member]

    def _stay(self, member: Member, start_s: float) -> Group:
        taken = {visit.place for visit in self._current if visit.end_s > start_s}
        wheeled = member.mobility == Mobility.WHEELCHAIR
        places = [place for place in layout.PLACES if place not in taken and place.has_chair != wheeled]
        if not places:
            return []
        place, stay_s = places[self._random.integers(len(places))], self._random.uniform(0.3, 1) * self._rest_s
        keys = walk_and_stay(layout.INTO_LOUNGE, place, member.speed_m_s, stay_s)
        return self._fitted([Visit(member, Room.LOUNGE, keys, place=place)], start_s)

    def _fitted(self, group: Group, start_s: float) -> Group:
        """Put off until the way is clear."""
        while True:
            moved = [visit.later(start_s) for visit in group]
            if not any(_collide(visit, other) for visit in moved for other in self._current):
                self._current += moved
                return moved
            start_s += 2


def walking_together(random: Random, party: Sequence[Member], room: Room, route: Sequence[Spot], hands: Hands) -> Group:
    """One alone, two arm in arm, or the first pushed by the second."""
    lead, speed_m_s = party[0], party[0].speed_m_s
    if len(party) == 1:
        lane_m = random.uniform(0.5, 1) * LANE_M if lead.mobility == Mobility.WALKS else random.normal(0, 0.04)
        return [Visit(lead, room, walk(route, speed_m_s, lane_m), hands)]
    if lead.mobility == Mobility.WALKS:
        sides = (lead, -1, Hands.LINKED_RIGHT), (party[1], 1, Hands.LINKED_LEFT)
        return [Visit(who, room, walk(route, speed_m_s, side * ARM_IN_ARM_M / 2), held) for who, side, held in sides]
    keys = walk(route, speed_m_s)
    behind = keys.copy()
    behind[:, [X, Z]] -= PUSHER_BEHIND_M * np.column_stack([np.sin(keys[:, HEADING]), np.cos(keys[:, HEADING])])
    return [Visit(lead, room, keys, Hands.PUSHING), Visit(party[1], room, behind, Hands.PUSHING)]


def _collide(one: Visit, other: Visit) -> bool:
    if one.room != other.room or one.start_s > other.end_s or other.start_s > one.end_s:
        return False
    times_s = np.concatenate([one.keys[:, TIME], other.keys[:, TIME]])
    times_s = times_s[(times_s >= max(one.start_s, other.start_s)) & (times_s <= min(one.end_s, other.end_s))]
    clear_m = sum(0.21 if visit.member.mobility == Mobility.WALKS else 0.42 for visit in (one, other))
    return bool((np.linalg.norm(one.spots(times_s) - other.spots(times_s), axis=1) < clear_m).any())
