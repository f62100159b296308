"""Plan who goes where and when, so that nobody is in two rooms at once or walks through anyone."""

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
FIRST_EXIT_S = 14  # the first resident sets off for the front door, so that a demo has something to show
REST_S_A_HEAD = 9  # the more people there are, the longer each stays away from the cameras
UNSEEN_S = (3.0, 7.0)  # between two rooms
LANE_M = 0.22
EXIT_SHARES = {Role.RESIDENT: 0.04, Role.CARER: 0.08, Role.VISITOR: 0.4}

Group = list[Visit]  # people who move as one


class Planner:
    def __init__(self, members: Sequence[Member], random: Random) -> None:
        self._members, self._random = members, random
        self._rest_s = REST_S_A_HEAD * len(members)
        self._free_s = {member: random.uniform(0, 0.7 * self._rest_s) - WARM_UP_S for member in members}
        self._current: list[Visit] = []

    def plan(self, seconds: float) -> list[Visit]:
        visits = self._errand(self._members[0], FIRST_EXIT_S, leave=True)
        while (now_s := min(self._free_s.values())) < seconds:
            member = min(self._free_s, key=self._free_s.__getitem__)
            self._current = [visit for visit in self._current if visit.end_s > now_s]
            visits += self._errand(member, now_s, leave=now_s > 60 and self._random.random() < EXIT_SHARES[member.role])
        return sorted(visits, key=lambda visit: visit.start_s)

    def _errand(self, member: Member, now_s: float, leave: bool) -> list[Visit]:
        """Along the corridor to the lounge or the hall, and in time back again."""
        random, draw = self._random, self._random.random()
        staying = not leave and member.role != Role.CARER and draw < 0.6
        party = [member] if staying or now_s == FIRST_EXIT_S else self._with_company(member, now_s)
        hands = Hands.TRAY if member.role == Role.CARER and not leave and random.random() < 0.4 else Hands.FREE
        made: list[Visit] = []

        def go(room: Room, route: Sequence[Spot], wait_s: float = 0, leaves: bool = False) -> None:
            start_s = made[-1].end_s + random.uniform(*UNSEEN_S) + wait_s if made else now_s
            group = [replace(visit, leaves=leaves) for visit in walking_together(random, party, room, route, hands)]
            made.extend(self._fitted(group, start_s))

        go(Room.CORRIDOR, layout.ALONG_CORRIDOR)
        if stay := staying and self._stay(member, made[-1].end_s + random.uniform(*UNSEEN_S)):
            made += stay
        else:
            room, route = (Room.HALL, layout.PAST_THE_DOOR) if draw > 0.7 else (Room.LOUNGE, layout.THROUGH_LOUNGE)
            room, route = (Room.HALL, layout.OUT_OF_THE_DOOR) if leave else (room, route)
            go(room, route, leaves=leave)
            go(room, route[::-1], random.uniform(0.2, 1) * self._rest_s + 40 * leave)
        go(Room.CORRIDOR, layout.ALONG_CORRIDOR[::-1])
        for each in party:
            self._free_s[each] = (
                made[-1].end_s + 5 + random.exponential(self._rest_s * (0.15 if each.role == Role.CARER else 0.6))
            )
        return made

    def _with_company(self, member: Member, now_s: float) -> list[Member]:
        free = [other for other in self._members if other.role != Role.RESIDENT and self._free_s[other] < now_s + 600]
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
