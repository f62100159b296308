"""Small simulated scenes."""

from dataclasses import replace
from functools import cache

import numpy as np

from analysis.geometry import Floor
from capture.offline import subject_tracks
from simulation.home.cast import Member, Mobility, Role
from simulation.home.rooms import Room
from simulation.home.visit import Visit, walk
from simulation.people.person import Person
from simulation.world.film import Film
from simulation.world.raster import Viewpoint
from simulation.world.rooms import ground, paint, wall
from simulation.world.sensor import Sensor
from simulation.world.stage import Stage

MOUNTING = Floor.seen_from(1.9, 14)
TOWARD_CAMERA = [(0.3, 4.3), (-0.2, 2.2)]


def bare_stage(floor=MOUNTING, things=(), model="kinect1", shrink=2, lit=True):
    random = np.random.default_rng(0)
    sensor = Sensor.random(random, model, shrink)
    scenery = [ground(random), *wall((-5, 5.5), (5, 5.5), paint(random)), *things]
    return Stage(Viewpoint(sensor.lens, sensor.size, floor), sensor, scenery, lit)


@cache
def somebody(seed, stature_m=None, mobility=Mobility.WALKS):
    person = Person.random(np.random.default_rng(seed), older=False)
    person = replace(person, stature_m=stature_m or person.stature_m, hair=replace(person.hair, fabric=person.skin))
    return Member(f"person-{seed}", Role.RESIDENT, mobility, person, (seed, 0))


def filmed(stage, visits, seconds=None, fps=10, day=1):
    def actors_at(time_s):
        return [visit.actor(time_s, day) for visit in visits if visit.start_s <= time_s <= visit.end_s]

    return Film(stage, actors_at, seconds or max(visit.end_s for visit in visits), fps)


def walking(member, route, speed_m_s=0.8):
    return Visit(member, Room.HALL, walk(route, speed_m_s))


def walker(seed, stature_m=None, day=1, lit=True, route=TOWARD_CAMERA):
    return filmed(bare_stage(lit=lit), [walking(somebody(seed, stature_m), route)], day=day)


@cache
def looks_of(seed, stature_m=None, day=1, lit=True, enrolling=False):
    return subject_tracks(walker(seed, stature_m, day, lit), enrolling)[0]
