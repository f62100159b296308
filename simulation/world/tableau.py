"""People caught at a random moment of some activity."""

import math
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from simulation.fabrics import Random
from simulation.mesh import Mesh
from simulation.people import poses
from simulation.people.figure import Figure, Stance
from simulation.people.outfit import Outfit
from simulation.people.person import Person
from simulation.people.poses import Arms
from simulation.world import furniture
from simulation.world.clutter import oddment
from simulation.world.rooms import RandomRoom
from simulation.world.stage import Actor

PUSHER_BEHIND_M = 0.68
ARM_IN_ARM_M = 0.52


class Activity(StrEnum):
    STANDING = "standing"
    WALKING = "walking"
    BENDING = "bending"
    FRAME = "walking frame"
    CARRYING = "carrying"
    SEATED = "seated"
    WHEELCHAIR = "wheelchair"
    LYING = "lying"


USUAL_MIX = np.array([0.15, 0.19, 0.07, 0.03, 0.03, 0.19, 0.11, 0.23])


def random_figure(random: Random) -> Figure:
    person = Person.random(random)
    return Figure(person, Outfit.random(random, person.woman))


def random_stance(random: Random, figure: Figure, activity: Activity) -> tuple[Stance, list[Mesh]]:
    """At the origin and facing along z, with whatever the activity needs."""
    gait, phase, pose = figure.person.gait, random.uniform(0, 2 * np.pi), poses.fidget(random)
    on_feet = poses.stepping(gait, phase, random.uniform(0, 0.3), swing_arms=False)
    match activity:
        case Activity.STANDING:
            return Stance(
                pose
                + on_feet
                + poses.any_arms(random, usual_share=0.4)
                + poses.back(*random.normal(0, (0.04, 0.03, 0.12)))
            ), []
        case Activity.WALKING:
            arms = poses.any_arms(random, usual_share=0.75)
            if random.random() < 0.1:  # with the knees high
                pose += poses.leg(int(random.choice(poses.SIDES)), *random.uniform(0, 1) * np.array([0.9, 1.5]))
            return Stance(pose + poses.stepping(gait, phase, random.uniform(0.6, 1.3)) + arms), []
        case Activity.BENDING:
            bend = poses.back(
                random.uniform(-0.3, 1.3) * random.random(), random.normal(0, 0.2), random.normal(0, 0.25)
            )
            squat = poses.squatting(random.random() * (random.random() < 0.5))
            return Stance(pose + on_feet + bend + squat + poses.any_arms(random)), []
        case Activity.FRAME:
            pose += poses.stepping(gait, phase, 0.6, swing_arms=False) + poses.back(random.uniform(0.1, 0.35))
            return Stance(pose + poses.arms(Arms.PUSHING) * 0.7), [furniture.walking_frame(random)]
        case Activity.CARRYING:
            load = furniture.tray(random) if random.random() < 0.5 else oddment(random, 0.55)
            pose += poses.stepping(gait, phase, swing_arms=False) + poses.arms(Arms.CARRYING)
            return Stance(pose), [load.moved((0, 0.62 * figure.person.stature_m, 0.38))]
        case Activity.SEATED | Activity.WHEELCHAIR:
            seats = (furniture.chair, furniture.office_chair, furniture.armchair, furniture.armchair, furniture.sofa)
            wheeled = activity == Activity.WHEELCHAIR
            seat = furniture.wheelchair if wheeled else seats[random.integers(len(seats))]
            seat_m = random.uniform(0.46, 0.53) if wheeled else random.uniform(0.4, 0.5)
            pose += poses.sitting(1, random.normal(0.06, 0.08 if wheeled else 0.14), random.uniform(0, 0.2))
            pose += poses.any_arms(random, Arms.IN_LAP if random.random() < 0.6 else Arms.ON_ARMRESTS, 0.75)
            props = [seat(random, seat_m)]
            if random.random() < 0.15:
                props.append(furniture.table(random, depth_m=0.7).moved((0, 0, 0.65)))
            return Stance(pose, seat_m=seat_m, seated=1), props
        case Activity.LYING:
            roll = random.choice([0, 0, np.pi, np.pi / 2, -np.pi / 2]) + random.normal(0, 0.2)
            curl = random.uniform(0, 0.9) * abs(math.sin(roll))
            pose += poses.leg(-1, curl, 1.3 * curl, 0.1) + poses.leg(
                1, curl + random.uniform(0, 0.3), curl + random.uniform(0, 0.6)
            )
            pose += poses.arm(-1, *random.uniform((0, 0, 0, 0), (25, 60, 70, 90))) + poses.arms(Arms.HANGING)
            on_bed = random.random() < 0.2
            return Stance(pose, lying=roll, ground_m=0.5 * on_bed), [furniture.bed(random)] * on_bed


def actor_at(
    name: str, figure: Figure, stance: Stance, props: Sequence[Mesh], place: tuple[float, float, float]
) -> Actor:
    x, z, heading = place
    body = figure.body(replace(stance, x=x, z=z, heading=heading))
    return Actor(name, body, [prop.placed(x, z, heading) for prop in props])


def populate(random: Random, room: RandomRoom, count: int, only: Activity | None = None) -> list[Actor]:
    """Up to `count` people: often against a wall, shoulder to shoulder, or pushing a wheelchair."""
    actors: list[Actor] = []
    places: list[tuple[float, float, float, float]] = []  # x, z, heading, radius
    for _ in range(12 * count):
        activity = only or list(Activity)[random.choice(len(Activity), p=USUAL_MIX)]
        (x, z), heading, draw = room.spot_in_view(random), random.uniform(0, 2 * np.pi), random.random()
        pushing = not only and bool(actors) and actors[-1].wheelchair and draw < 0.5
        if pushing or (actors and draw < 0.55):
            x, z, heading, _ = places[-1]
            bearing = heading + (np.pi if pushing else np.pi / 2 if draw < 0.25 else random.uniform(0, 7))
            away_m = PUSHER_BEHIND_M if pushing else random.uniform(0.45, 0.62 if draw < 0.25 else 1.1)
            x, z, heading = (
                x + away_m * math.sin(bearing),
                z + away_m * math.cos(bearing),
                heading + random.normal(0, 0.25),
            )
            activity = Activity.WALKING if pushing else activity
        elif draw > 0.85:
            x, z = [(0.28, z), (room.width_m - 0.28, z), (x, room.length_m - 0.28)][random.integers(3)]
        radius_m = {Activity.LYING: 0.65, Activity.SEATED: 0.4, Activity.WHEELCHAIR: 0.36}.get(activity, 0.2)
        apart = all(math.dist((x, z), other[:2]) >= radius_m + other[3] for other in places)
        if len(actors) < count and apart and room.is_free(x, z, radius_m):
            figure = random_figure(random)
            stance, props = random_stance(random, figure, activity)
            if pushing:
                walk = poses.stepping(figure.person.gait, random.uniform(0, 7), swing_arms=False)
                stance = Stance(walk + poses.arms(Arms.PUSHING) + poses.back(0.12))
            actor = actor_at(f"person-{len(actors) + 1}", figure, stance, props, (x, z, heading))
            actors.append(replace(actor, wheelchair=activity == Activity.WHEELCHAIR))
            places.append((x, z, heading, radius_m))
    return actors
