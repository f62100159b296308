"""Clips with no story: each at another door, camera and sensor, going round every manner."""

import numpy as np

from simulation.doors.hall import Hall
from simulation.doors.manners import ALONE, NO_PASSAGE, TOGETHER, WITH_BYSTANDER, Manner, Way, can, second_way
from simulation.home.cast import Attire, Role, cast
from simulation.site.clip import FPS, Clip, Part
from simulation.site.site import FIRST_MIDNIGHT

CASES: list[tuple[Manner, Way | None]] = [
    *((manner, way) for manner in (*ALONE, *WITH_BYSTANDER, *TOGETHER) for way in Way),
    (Manner.SLIPS_OUT, Way.OUT),
    *((manner, None) for manner in NO_PASSAGE),
]
NIGHT_SHARE = 0.3


def assorted_clips(seed: int, rounds: int, shrink: int = 1, fps: float = FPS) -> list[Clip]:
    """The first person in each is a resident, and any second is a carer or a visitor."""
    random, members = np.random.default_rng((seed, 33)), cast(seed, residents=40, carers=4, visitors=16)
    guests = [member for member in members if member.role != Role.RESIDENT]
    clips = []
    for number, (manner, way) in enumerate(CASES * rounds):
        able = [member for member in members if member.role == Role.RESIDENT and can(member, manner)]
        count = int(random.integers(2)) if manner == Manner.DOOR_ALONE else 1 if manner in ALONE + NO_PASSAGE else 2
        people = tuple(
            Part(among[random.integers(len(among))], each, Attire(coat=random.random() < 0.5))
            for among, each in ((able, way), (guests, second_way(manner, way)))
        )
        own_seed, night = int(random.integers(2**32)), random.random() < NIGHT_SHARE
        hall = Hall.random(own_seed, shrink)
        clips.append(
            Clip(f"{number:05}", "Hall", FIRST_MIDNIGHT, hall, manner, people[:count], own_seed, 1, night, fps)
        )
    return clips
