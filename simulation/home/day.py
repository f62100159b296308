"""A home on one day: its people, its plan, and what each camera films."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from capture.frame import Frame
from simulation.home import front_door
from simulation.home.cast import Member, Mobility, Role, cast
from simulation.home.layout import FRONT_DOOR, THRESHOLD, DrawnDoor, Place, build_stage
from simulation.home.rooms import Room
from simulation.home.schedule import Planner
from simulation.home.visit import Visit, walk, walk_and_stay
from simulation.world import furniture
from simulation.world.film import Film
from simulation.world.stage import Actor

ENROLMENT_DAY = 0
ENROLMENT_FPS = 3
# Toward the hall's camera, and round a loop that shows every side.
ENROLMENT_ROUTE = [(2.0, 3.8), (1.9, 2.6), (1.5, 2.3), (1.1, 2.7), (1.4, 3.3), (2.0, 3.2), (2.1, 2.6)]
ENROLMENT_SEAT = Place((2.9, 3.3), np.pi + 0.4, True)


@dataclass(frozen=True)
class Home:
    seed: int = 1
    residents: int = 8
    carers: int = 1
    visitors: int = 1
    seconds: float = 3600
    day: int = 1
    night: bool = False
    shrink: int = 1  # 2 halves the cameras' width and height

    @cached_property
    def members(self) -> list[Member]:
        return cast(self.seed, self.residents, self.carers, self.visitors)

    @property
    def enrolled(self) -> list[Member]:
        return [member for member in self.members if member.role == Role.RESIDENT]

    @cached_property
    def visits(self) -> list[Visit]:
        return Planner(self.members, np.random.default_rng((self.seed, 5, self.day))).plan(self.seconds)

    def film(self, room: Room, fps: float = 10) -> Film:
        visits = [visit for visit in self.visits if visit.room == room]
        starts_s, ends_s = np.array([(visit.start_s, visit.end_s) for visit in visits]).reshape(-1, 2).T

        def actors_at(time_s: float) -> list[Actor]:
            return [
                visits[i].actor(time_s, self.day) for i in np.flatnonzero((starts_s <= time_s) & (time_s <= ends_s))
            ]

        stage = build_stage(room, self.seed, not self.night, self.shrink)
        leaf_at = front_door.swung_by(visits) if room == Room.HALL else None
        return Film(stage, actors_at, self.seconds, fps, self.seed, moving_at=leaf_at)

    def doors(self, room: Room) -> tuple[DrawnDoor, ...]:
        if room != Room.HALL:
            return ()
        return (DrawnDoor.seen_from(build_stage(room, self.seed, False, self.shrink).view, FRONT_DOOR, THRESHOLD),)

    def enrolment(self, member: Member) -> Film:
        """On an earlier day, in that day's clothes: a turn about the hall and, for those who walk, a sit on a chair."""
        turn = Visit(member, Room.HALL, walk(ENROLMENT_ROUTE, 0.6))
        sit = Visit(member, Room.HALL, walk_and_stay(ENROLMENT_ROUTE[-1:], ENROLMENT_SEAT, 0.6, 3)).later(turn.end_s)
        chair = furniture.chair(np.random.default_rng(0)).placed(*ENROLMENT_SEAT.spot, ENROLMENT_SEAT.heading)

        def actors_at(time_s: float) -> list[Actor]:
            actor = (turn if time_s <= turn.end_s else sit).actor(time_s, ENROLMENT_DAY)
            return [replace(actor, props=[*actor.props, chair])]

        seconds = turn.end_s if member.mobility == Mobility.WHEELCHAIR else sit.end_s - 3.5
        return Film(
            build_stage(Room.HALL, self.seed, False, self.shrink), actors_at, seconds, ENROLMENT_FPS, member.seed[1]
        )

    def live(self, room: Room, began_unix_s: Callable[[], float | None], fps: float = 10) -> Iterator[Frame]:
        """In step with the clock, and so with the other cameras. A frame that there is no time for is skipped.

        The room is empty until there is a time at which the day began.
        """
        film, waited = self.film(room, fps), 0
        leaves = film.moving_at(0) if film.moving_at else []
        empty = replace(film, actors_at=lambda _: [], moving_at=lambda _: leaves)
        while (began_s := began_unix_s()) is None:
            yield replace(empty.shot(waited := waited + 1).frame, time_s=time.monotonic())
            time.sleep(1 / fps)
        origin_s, number = time.monotonic() - (time.time() - began_s), -1
        while True:
            number = max(number + 1, int((time.monotonic() - origin_s) * fps))
            time.sleep(max(0, origin_s + number / fps - time.monotonic()))
            lap, within = divmod(number, round(self.seconds * fps))
            yield replace(film.shot(within).frame, time_s=origin_s + number / fps + lap * self.seconds)
