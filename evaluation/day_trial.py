"""Busy simulated days in a row, through `replay`."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np

from evaluation.naming_score import score_names
from evaluation.replay.playing import play
from evaluation.replay.site import DrawnDoor, Footage, Site
from evaluation.witness import Filmed, witness
from simulation.home.day import Home
from simulation.home.rooms import Room
from simulation.site.site import FIRST_MIDNIGHT

FPS = 3
BEGINS = timedelta(hours=9)
MARGIN_S = 4  # of an empty room, before and after each visit: enough for a track to end and a door to shut


def busy_days(home: Home, days: int) -> Site:
    footage = []
    for day in range(days):
        today = replace(home, day=day + 1)
        for room in Room:
            busy = np.arange(round(home.seconds * FPS)) < FPS
            for visit in (each for each in today.visits if each.room == room):
                busy[max(0, int((visit.start_s - MARGIN_S) * FPS)) : max(0, int((visit.end_s + MARGIN_S) * FPS))] = True
            source = Filmed(partial(today.film, room, FPS), np.flatnonzero(busy).tolist())
            doors = [DrawnDoor(*door) for door in today.doors(room)]
            footage.append(Footage(f"{day + 1} {room}", room, FIRST_MIDNIGHT + timedelta(day) + BEGINS, doors, source))
    return Site({each.name: Filmed(partial(home.enrolment, each)) for each in home.enrolled}, footage)


def score_days(home: Home, days: int) -> list[dict[str, float]]:
    events = list(play(busy_days(home, days), witness))
    return [
        score_names((each for each in events if (each.seen.start - FIRST_MIDNIGHT).days == day), home.members)
        for day in range(days)
    ]
