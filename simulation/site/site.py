"""A site's people and cameras, and its story as clips."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np

from simulation.doors.doorway import Doorway, Leaf
from simulation.doors.hall import Angle, Hall
from simulation.home.cast import Member, Role, cast
from simulation.home.day import Home
from simulation.home.rooms import Room
from simulation.site.clip import FPS, Clip, Indoors
from simulation.site.story import APART_S, DAY_S, Story, is_night
from simulation.world.film import Film
from simulation.world.sensor import MODELS

FIRST_MIDNIGHT = datetime(2027, 1, 4, tzinfo=UTC)
DOOR_CAMERAS = {"Front hall": Angle.HEAD_ON, "Side hall": Angle.SIDE}
REGULAR_SHARE = 1 / 3  # of the visitors come every day


class SimulatedSite:
    def __init__(
        self,
        seed: int = 1,
        residents: int = 40,
        carers: int = 4,
        visitors: int = 12,  # a day, as are the next three
        days: int = 3,
        walks: int = 3,  # of each resident, past an indoor camera
        outings: int = 6,  # residents who go out and come back
        away: int = 1,  # residents who are out when the day begins
        shrink: int = 1,  # 2 halves the cameras' width and height
        fps: float = FPS,
    ) -> None:
        self.seed, self.days, self.shrink, self.fps = seed, days, shrink, fps
        self._resident_count, self._carer_count, self._visitors_a_day = residents, carers, visitors
        self._walks, self._outings, self._away = walks, outings, away

    @cached_property
    def members(self) -> list[Member]:
        return cast(self.seed, self._resident_count, self._carer_count, self._visitors_a_day * self.days)

    @property
    def residents(self) -> list[Member]:
        return self.members[: self._resident_count]

    def enrolment(self, member: Member) -> Film:
        return Home(self.seed, shrink=self.shrink).enrolment(member)

    @cached_property
    def cameras(self) -> dict[str, Hall | Indoors]:
        """One leaf opens inward and the other outward."""
        random = np.random.default_rng((self.seed, 31))
        models, inward = random.permutation(list(MODELS)).tolist(), random.permutation([True, False]).tolist()
        cameras: dict[str, Hall | Indoors] = {}
        for number, (name, angle) in enumerate(DOOR_CAMERAS.items()):
            doorway = replace(Doorway.random(random), leaf=Leaf.SOLID, inward=inward[number])
            cameras[name] = Hall(2 * self.seed + number, angle, models[number], doorway, self.shrink)
        return cameras | {str(room): Indoors(room, self.seed, self.shrink) for room in (Room.CORRIDOR, Room.LOUNGE)}

    @cached_property
    def clips(self) -> list[Clip]:
        """In order of their start. No two of one camera, or of one person, overlap."""
        random = np.random.default_rng((self.seed, 32))
        guests = [self._guests(day) for day in range(self.days)]
        happenings = Story(self.residents, random).tell(guests, self._walks, self._outings, self._away)
        free_s: dict[str | Member, float] = defaultdict(float)
        clips = []
        for each in happenings:
            cameras = [name for name, place in self.cameras.items() if isinstance(place, Hall) == each.at_door]
            camera = cameras[random.integers(len(cameras))]
            busy: list[str | Member] = [camera, *(part.member for part in each.people)]
            time_s = round(max(each.time_s, *(free_s[key] for key in busy)))
            free_s |= dict.fromkeys(busy, time_s + APART_S)
            start, seed = FIRST_MIDNIGHT + timedelta(seconds=time_s), int(random.integers(2**32))
            day, night = 1 + int(each.time_s // DAY_S), is_night(each.time_s)
            clips.append(
                Clip("", camera, start, self.cameras[camera], each.manner, each.people, seed, day, night, self.fps)
            )
        clips.sort(key=lambda clip: clip.start)
        return [replace(clip, name=f"{number:05}") for number, clip in enumerate(clips)]

    def _guests(self, day: int) -> list[Member]:
        carers, visitors = ([each for each in self.members if each.role == role] for role in (Role.CARER, Role.VISITOR))
        regulars, first = round(REGULAR_SHARE * self._visitors_a_day), day * self._visitors_a_day
        return carers + visitors[:regulars] + visitors[first + regulars : first + self._visitors_a_day]
