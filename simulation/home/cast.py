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


@lru_cache(256)
def dressed(member: Member, day: int) -> Figure:
    random = np.random.default_rng((*member.seed, 1, day))
    if member.role == Role.CARER:
        return Figure(member.person, Outfit.uniform(random))
    coat = member.role == Role.VISITOR and random.random() < 0.5
    outfit = Outfit.random(random, member.person.woman, Garment.COAT if coat else None)
    return Figure(member.person, replace(outfit, backpack=False, hat=False) if member.role == Role.RESIDENT else outfit)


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
