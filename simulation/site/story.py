"""Who comes, goes and is seen, and when. Nobody leaves who is not in, or is seen indoors while out."""

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from simulation.doors.manners import ALONE, NO_PASSAGE, TOGETHER, WITH_BYSTANDER, Manner, Way, can, second_way
from simulation.fabrics import Random
from simulation.home.cast import Attire, Member, Role
from simulation.site.clip import Part, Tag

HOUR_S, DAY_S = 3600, 86400
DAYLIGHT_H = 7, 20.5  # outside these hours the lights are off
APART_S = 60  # between two clips of one person; longer than any clip
PUT_OFF_S = 1200
GUEST_WALKS = 2
EXIT_MANNERS = (*ALONE, *WITH_BYSTANDER, *TOGETHER, Manner.SLIPS_OUT)
GUEST_MANNERS = (Manner.OPENS, Manner.OPENS, Manner.OPENS, Manner.WALKS_THROUGH, *ALONE)
PAIR_MANNERS = Manner.HELD_FOR, Manner.TAILGATED, Manner.ARM_IN_ARM
# Shares of the times that each could happen.
COAT_OUTDOORS, COAT_CHANGE, LEAVE_TOGETHER, LIKE_A_VISITOR, OUT_AGAIN = 0.6, 0.3, 0.2, 0.2, 0.3


@dataclass(frozen=True)
class Happening:
    time_s: float  # from the first day's midnight
    at_door: bool
    manner: Manner
    people: tuple[Part, ...]


def is_night(time_s: float) -> bool:
    return not DAYLIGHT_H[0] <= time_s % DAY_S / HOUR_S < DAYLIGHT_H[1]


class Story:
    def __init__(self, residents: Sequence[Member], random: Random) -> None:
        self._residents, self._random = residents, random
        self._inside = dict.fromkeys(residents, 0.0)  # since when
        self._escorts: set[Member] = set()  # guests who are out with a resident, and will be back
        self._coats: dict[Member, bool] = {}  # of guests
        self._back_on: dict[Member, int] = {}  # the last day on which each resident came back
        self._away_on: dict[Member, int] = {}  # and that began without them
        self._free_s: dict[Member, float] = {}
        self._manners = itertools.cycle([EXIT_MANNERS[i] for i in random.permutation(len(EXIT_MANNERS))])
        self._plans: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._now_s = 0.0
        self._told: list[Happening] = []

    def tell(self, guests: Sequence[Sequence[Member]], walks: int, outings: int, away: int) -> list[Happening]:
        """`guests` are each day's carers and visitors. The other numbers are for each day too."""
        for resident in self._some(self._residents, away):
            del self._inside[resident]
            self._stay_away([resident], 0)
        for day, coming in enumerate(guests):
            for guest in coming:
                self._at(day, (5.5, 14) if guest.role == Role.CARER else (6.5, 18.5), partial(self._arrive, guest))
            for resident, _ in itertools.product(self._residents, range(walks)):
                self._at(day, (6.5, 21.5), partial(self._walk, resident))
            for _ in range(outings):
                self._at(day, (5, 22.5), self._go_out)
            for _ in range(away if day + 1 < len(guests) else 0):
                self._at(day, (17, 22), partial(self._go_out, overnight=True))
            for manner in NO_PASSAGE:
                self._at(day, (6, 22), partial(self._stay_in, manner))
        while self._plans:
            self._now_s, _, plan = heapq.heappop(self._plans)
            plan()
        return sorted((each for each in self._told if each.time_s < len(guests) * DAY_S), key=lambda each: each.time_s)

    def _arrive(self, guest: Member) -> None:
        if guest not in self._inside:
            self._dress_for_outdoors(guest)
            self._pass(self._any_manner(GUEST_MANNERS), Way.IN, [Part(guest)])
        stay_s = HOUR_S * self._random.uniform(*((6, 8.5) if guest.role == Role.CARER else (1, 4)))
        for share in self._random.uniform(0.02, 0.95, GUEST_WALKS):
            self._after(share * stay_s, partial(self._walk, guest))
        self._after(stay_s, partial(self._leave, guest))

    def _walk(self, member: Member) -> None:
        if member in self._inside:
            if self._coats.get(member) and self._random.random() > COAT_CHANGE:
                self._coats[member] = False
            self._note(False, Manner.WALKS_PAST, [Part(member)])
        elif member.role == Role.RESIDENT and not is_night(self._now_s):
            self._after(PUT_OFF_S, partial(self._walk, member))

    def _leave(self, guest: Member) -> None:
        if guest in self._escorts:
            self._after(PUT_OFF_S, partial(self._leave, guest))
        elif guest in self._inside:
            others = [each for each in self._settled_guests() if each is not guest and each.role == guest.role]
            party = [guest, *self._some(others, self._random.random() < LEAVE_TOGETHER)]
            for each in party:  # Most leave as they came.
                self._coats[each] = self._came_in_coat(each) != (self._random.random() < COAT_CHANGE)
            manner = self._any_manner(PAIR_MANNERS if len(party) > 1 else GUEST_MANNERS)
            self._pass(manner, Way.OUT, [Part(each) for each in party])

    def _go_out(self, overnight: bool = False) -> None:
        manner = next(self._manners)
        able = [each for each in self._inside if each.role == Role.RESIDENT and can(each, manner)]
        back = [each for each in able if self._back_on.get(each) == self._day]
        was_away = [each for each in back if self._away_on.get(each) == self._day and self._inside[each] > 0]
        if back and self._random.random() < OUT_AGAIN:
            able = was_away if was_away and self._random.random() < 0.5 else back
        for resident in self._some(able or [each for each in self._inside if each.role == Role.RESIDENT], 1):
            visitors = [each for each in self._inside if each.role == Role.VISITOR]
            like = next(self._some(visitors, self._random.random() < LIKE_A_VISITOR), None)
            coat = self._came_in_coat(like) if like else self._random.random() < COAT_OUTDOORS
            party = [Part(resident, attire=Attire(coat, like))]
            party += [Part(each) for each in self._some(self._company(manner), manner not in ALONE) if able]
            manner = manner if len(party) > 1 or manner in ALONE else Manner.OPENS
            self._pass(manner, Way.OUT, party)
            if overnight:
                self._stay_away([resident], self._day + 1)
                continue
            # Whoever was tailgated has gone home, unless they are at work.
            escort = party[-1].member
            escorted = manner in TOGETHER and (escort.role == Role.CARER or manner != Manner.TAILGATES)
            self._escorts |= {escort} if escorted else set()
            self._after(self._random.uniform(0.1, 1.4) * HOUR_S, partial(self._come_back, party[: 1 + escorted]))

    def _company(self, manner: Manner) -> list[Member]:
        if manner == Manner.SLIPS_OUT:  # past someone who stepped out for a moment
            return [each for each in self._settled_guests() if self._free_s[each] < self._now_s - 10 * APART_S]
        return self._settled_guests()

    def _stay_away(self, residents: Sequence[Member], day: int) -> None:
        for resident in residents:
            self._away_on[resident] = day
            self._at(day, (8, 14), partial(self._come_back, [Part(resident, attire=Attire(coat=True))]))

    def _come_back(self, party: Sequence[Part]) -> None:
        resident = party[0].member
        manners = ALONE if len(party) == 1 else TOGETHER
        self._pass(self._any_manner([each for each in manners if can(resident, each)]), Way.IN, party)
        self._back_on[resident] = self._day
        self._escorts -= {part.member for part in party}

    def _stay_in(self, manner: Manner) -> None:
        residents = [each for each in self._inside if each.role == Role.RESIDENT]
        if residents:
            self._note(True, manner, [Part(each) for each in self._some(residents, manner != Manner.DOOR_ALONE)])

    def _pass(self, manner: Manner, way: Way, party: Sequence[Part]) -> None:
        if manner == Manner.SLIPS_OUT:
            self._note(True, Manner.OPENS, [replace(party[1], way=Way.OUT)], self._now_s - 5 * APART_S)
        parts = [replace(part, way=each) for part, each in zip(party, (way, second_way(manner, way)), strict=False)]
        self._note(True, manner, parts)
        for part in parts:
            if part.way == Way.IN:
                self._inside.setdefault(part.member, self._now_s)
            elif part.way == Way.OUT:
                del self._inside[part.member]

    def _note(self, at_door: bool, manner: Manner, parts: Sequence[Part], time_s: float | None = None) -> None:
        time_s = max([time_s or self._now_s, *(self._free_s.get(part.member, 0) for part in parts)])
        self._free_s |= {part.member: time_s + APART_S for part in parts}
        self._told.append(Happening(time_s, at_door, manner, tuple(self._tagged(part, time_s) for part in parts)))

    def _tagged(self, part: Part, time_s: float) -> Part:
        member = part.member
        attire = part.attire if member.role == Role.RESIDENT else Attire(self._coats[member])
        holds = {
            Tag.COAT: attire.coat,
            Tag.NIGHT: is_night(time_s),
            Tag.LIKE_A_VISITOR: attire.like is not None,
            Tag.CAME_BACK: self._back_on.get(member) == self._day,
            Tag.WAS_AWAY: self._away_on.get(member) == self._day,
        }
        return replace(part, attire=attire, tags=frozenset(tag for tag in Tag if holds[tag]))

    def _dress_for_outdoors(self, guest: Member) -> None:
        self._coats[guest] = self._random.random() < COAT_OUTDOORS

    def _came_in_coat(self, guest: Member) -> bool:
        parts = (part for each in reversed(self._told) for part in each.people)
        return next(part.attire.coat for part in parts if part.member is guest and part.way == Way.IN)

    def _settled_guests(self) -> list[Member]:
        guests = (each for each in self._inside if each.role != Role.RESIDENT)
        return [each for each in guests if self._now_s - self._inside[each] > PUT_OFF_S]

    @property
    def _day(self) -> int:
        return int(self._now_s // DAY_S)

    def _at(self, day: int, hours: tuple[float, float], plan: Callable[[], None]) -> None:
        self._after(day * DAY_S + HOUR_S * self._random.uniform(*hours) - self._now_s, plan)

    def _after(self, wait_s: float, plan: Callable[[], None]) -> None:
        heapq.heappush(self._plans, (self._now_s + wait_s, next(self._order), plan))

    def _some(self, members: Sequence[Member], count: int) -> Iterator[Member]:
        return (members[i] for i in self._random.permutation(len(members))[:count])

    def _any_manner(self, manners: Sequence[Manner]) -> Manner:
        return manners[int(self._random.integers(len(manners)))]
