"""A few seconds at one camera, and the truth about them. Nothing is rendered until it is filmed."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cache

import numpy as np

from simulation.doors.director import Action, Director
from simulation.doors.hall import JAMBS, Hall
from simulation.doors.manners import Manner, Way
from simulation.fabrics import Fabric, Random
from simulation.home import layout
from simulation.home.cast import Attire, Member, Role
from simulation.home.layout import DrawnDoor
from simulation.home.rooms import Room
from simulation.home.schedule import walking_together
from simulation.home.visit import HEADING, TIME, Hands, Visit, X, Z
from simulation.mesh import Mesh, box
from simulation.world.film import Film
from simulation.world.stage import Actor

FPS = 4
INDOOR_ROUTES = {Room.CORRIDOR: [(0.56, 0.3), *layout.ALONG_CORRIDOR[1:]], Room.LOUNGE: layout.THROUGH_LOUNGE[:-1]}
BEFORE_S, AFTER_S = 0.5, 1.0  # with nobody in view


class Tag(StrEnum):
    COAT = "coat"
    NIGHT = "night"
    LIKE_A_VISITOR = "dressed like a visitor"
    CAME_BACK = "came back"  # earlier that day
    WAS_AWAY = "away when the day began"


@dataclass(frozen=True)
class Part:
    """One person in a clip."""

    member: Member
    way: Way | None = None
    attire: Attire = field(default_factory=Attire)
    tags: frozenset[Tag] = frozenset()

    @property
    def name(self) -> str:
        return self.member.name

    @property
    def role(self) -> Role:
        return self.member.role


@dataclass(frozen=True)
class Indoors:
    room: Room
    seed: int
    shrink: int = 1


@dataclass(frozen=True)
class Clip:
    name: str
    camera: str
    start: datetime
    place: Hall | Indoors
    manner: Manner
    people: tuple[Part, ...]
    seed: int
    day: int = 1
    night: bool = False
    fps: float = FPS

    @property
    def doors(self) -> tuple[DrawnDoor, ...]:
        if isinstance(self.place, Indoors):
            return ()
        return (DrawnDoor.seen_from(self.place.view, f"{self.camera.lower()} door", JAMBS),)

    def film(self) -> Film:
        random = np.random.default_rng((self.seed, 30))
        return self._at_door(self.place, random) if isinstance(self.place, Hall) else self._indoors(self.place, random)

    def _indoors(self, place: Indoors, random: Random) -> Film:
        route = INDOOR_ROUTES[place.room][:: random.choice([-1, 1])]
        group = walking_together(random, [part.member for part in self.people], place.room, route, Hands.FREE)
        visits = [replace(visit, attire=part.attire) for visit, part in zip(group, self.people, strict=True)]
        stage = layout.build_stage(place.room, place.seed, not self.night, place.shrink)
        return Film(
            stage, lambda at_s: self._actors(visits, at_s - BEFORE_S), visits[0].end_s + BEFORE_S, self.fps, self.seed
        )

    def _at_door(self, hall: Hall, random: Random) -> Film:
        way = self.people[0].way if self.people else None
        action = Director(hall, [part.member for part in self.people], way, random).direct(self.manner)
        visits = [
            Visit(part.member, Room.HALL, keys, hands, attire=part.attire)
            for part, keys, hands in zip(self.people, action.people, action.hands, strict=False)
        ]
        start_s, end_s = action.span_s[0] - BEFORE_S, action.span_s[1]
        return Film(
            hall.stage(not self.night),
            lambda at_s: self._actors(visits, at_s + start_s),
            end_s + AFTER_S - start_s,
            self.fps,
            self.seed,
            moving_at=lambda at_s: (
                hall.doorway.leaf_at(at_s + start_s, action.swings) + _trolley(action, at_s + start_s)
            ),
        )

    def _actors(self, visits: list[Visit], time_s: float) -> list[Actor]:
        return [visit.actor(time_s, self.day) for visit in visits if visit.start_s <= time_s <= visit.end_s]


def _trolley(action: Action, time_s: float) -> list[Mesh]:
    keys = action.trolley
    if keys is None or not keys[0, TIME] <= time_s <= keys[-1, TIME]:
        return []
    x, z, heading = (float(np.interp(time_s, keys[:, TIME], keys[:, column])) for column in (X, Z, HEADING))
    return [_linen_trolley().placed(x, z, heading)]


@cache
def _linen_trolley() -> Mesh:
    return box((0, 1.02, 0), (0.5, 1.85, 0.9), Fabric.plain(np.array([0.3, 0.4, 0.6])))
