"""Who lives in the home, works there and visits."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

import numpy as np

from simulation.mesh import Mesh
from simulation.people.figure import Figure
from simulation.people.outfit import Garment, Outfit
from simulation.people.person import Person
from simulation.world import furniture

WOMEN = ("Ada", "Béatrice", "Clara", "Dora", "Edith", "Flora", "Greta", "Hilda", "Iris", "Joan", "Kitty", "Lena")
MEN = ("Alf", "Bert", "Cyril", "Denis", "Eric", "Frank", "Gus", "Hugo", "Ivor", "José", "Ken", "Len")


class Role(StrEnum):
    RESIDENT = "resident"
    CARER = "carer"
    VISITOR = "visitor"


class Mobility(StrEnum):
    WALKS = "walks"
    FRAME = "frame"
    WHEELCHAIR = "wheelchair"


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    role: Role
    mobility: Mobility
    person: Person
    seed: tuple[int, int]

    @property
    def speed_m_s(self) -> float:
        return self.person.gait.speed_m_s * (1 if self.mobility == Mobility.WALKS else 0.8)


@dataclass(frozen=True)
class Attire:
    """What someone wears at one moment of a day on which coats go on and off."""

    coat: bool = False  # their own, which is the same every day, over the day's clothes
    like: Member | None = None  # in that person's clothes and coat


@lru_cache(256)
def dressed(member: Member, day: int, attire: Attire | None = None) -> Figure:
    """Without `attire`, one outfit lasts the day, and it may be a coat."""
    if attire is None:
        return Figure(member.person, _outfit(member, day))
    owner = attire.like or member
    outfit = _indoor_outfit(owner, day).worn_as(_outfit(member, day))
    coat = Outfit.random(np.random.default_rng((*owner.seed, 4)), owner.person.woman, Garment.COAT)
    if member.mobility == Mobility.WHEELCHAIR:
        coat = replace(coat, backpack=False)
    return Figure(member.person, outfit.under(coat) if attire.coat else outfit)


def _outfit(member: Member, day: int) -> Outfit:
    random = np.random.default_rng((*member.seed, 1, day))
    if member.role == Role.CARER:
        return Outfit.uniform(random)
    coat = member.role == Role.VISITOR and random.random() < 0.5
    outfit = Outfit.random(random, member.person.woman, Garment.COAT if coat else None)
    return replace(outfit, backpack=False, hat=False) if member.role == Role.RESIDENT else outfit


def _indoor_outfit(member: Member, day: int) -> Outfit:
    """The day's outfit, or another if that is a coat already, or a blanket on someone who does not live here."""
    outfit, random = _outfit(member, day), np.random.default_rng((*member.seed, 5, day))
    while outfit.garment == Garment.COAT or (outfit.garment == Garment.BLANKET and member.role != Role.RESIDENT):
        outfit = Outfit.random(random, member.person.woman)
    return replace(outfit, backpack=False, hat=False)


@lru_cache(256)
def aid(member: Member, chair: int = 0) -> tuple[Mesh, float]:
    """Their wheelchair or walking frame, and the height of its seat. Another `chair` is a swapped one."""
    random = np.random.default_rng((*member.seed, 2, chair))
    seat_m = random.uniform(0.47, 0.52)
    wheeled = member.mobility == Mobility.WHEELCHAIR
    return furniture.wheelchair(random, seat_m) if wheeled else furniture.walking_frame(random), seat_m


def cast(seed: int, residents: int, carers: int, visitors: int) -> list[Member]:
    """Every second resident uses a wheelchair, and one in eight a frame."""
    members, named = [], {True: 0, False: 0}
    roles = [Role.RESIDENT] * residents + [Role.CARER] * carers + [Role.VISITOR] * visitors
    for number, role in enumerate(roles):
        random = np.random.default_rng((seed, number))
        older = role == Role.RESIDENT or (role == Role.VISITOR and random.random() < 0.4)
        person, mobility = Person.random(random, older), Mobility.WALKS
        name = f"{role.capitalize()} {number - roles.index(role) + 1}"
        if role == Role.RESIDENT:
            mobility = Mobility.WHEELCHAIR if number % 2 else Mobility.FRAME if number % 8 == 4 else Mobility.WALKS
            names = WOMEN if person.woman else MEN
            lap, place = divmod(named[person.woman], len(names))
            name = f"{names[place]} {lap + 1}" if lap else names[place]
            named[person.woman] += 1
        members.append(Member(f"{name} (simulated)", role, mobility, person, (seed, number)))
    return members
