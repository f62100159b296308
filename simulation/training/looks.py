"""Single looks of a figure from a random camera, with the flaws of the detector's outlines but at far less cost."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from analysis.arrays import Depth, Mask
from analysis.geometry import Floor
from analysis.look import Look
from capture.cutout import cut_out
from capture.detection import Detection
from simulation.fabrics import Fabric, Random
from simulation.mesh import Mesh, box, solid
from simulation.people.figure import Figure, Stance
from simulation.people.person import Person
from simulation.world.raster import Viewpoint
from simulation.world.rooms import random_mounting
from simulation.world.sensor import Sensor
from simulation.world.stage import Actor, Shot, Stage
from simulation.world.tableau import Activity, actor_at, random_figure, random_stance

PLASTER = Fabric.plain(np.ones(3))
HEAD_ERROR_M = 0.025  # of the detector


@dataclass(frozen=True)
class Setting:
    """How a camera hangs, and where someone is before it."""

    floor: Floor
    away_m: float
    bearing: float
    heading: float

    @classmethod
    def random(cls, random: Random) -> Self:
        away_m, bearing = random.triangular(1.1, 2.8, 5.2), random.uniform(-0.4, 0.4)
        turn = np.pi + random.normal(0, 0.3) if random.random() < 0.3 else random.uniform(0, 2 * np.pi)
        return cls(random_mounting(random), away_m, bearing, bearing + turn)

    def nudged(self, random: Random, by_m: float) -> Self:
        """A moment later in the same track."""
        away_m = max(1.1, self.away_m + random.normal(0, by_m))
        return replace(self, away_m=away_m, heading=self.heading + random.normal(0, by_m / 2))


def random_looks(random: Random) -> Iterator[tuple[Person, Look]]:
    """Of anyone doing anything that can be measured, a few to each outfit and camera."""
    activities = [activity for activity in Activity if activity != Activity.LYING]
    while True:
        figure, sensor = random_figure(random), Sensor.random(random, shrink=2 if random.random() < 0.7 else 1)
        looks = (random_look(random, figure, sensor, activity) for activity in activities)
        yield from ((figure.person, look) for look in looks if look)


def random_look(random: Random, figure: Figure, sensor: Sensor, activity: Activity, lit: bool = False) -> Look | None:
    return look_at(random, figure, sensor, Setting.random(random), *random_stance(random, figure, activity), lit)


def look_at(
    random: Random,
    figure: Figure,
    sensor: Sensor,
    setting: Setting,
    stance: Stance,
    props: Sequence[Mesh],
    lit: bool = False,
) -> Look | None:
    away_m = setting.away_m
    x, z = away_m * math.sin(setting.bearing), away_m * math.cos(setting.bearing)
    actor = actor_at("", figure, stance, props, (x, z, setting.heading))
    shot = _close_up(random, actor, sensor, setting.floor, [*_in_the_way(random, x, z), _behind(random, x, z)], lit)
    if shot is None:
        return None
    depth_mm, head = shot.frame.depth_mm, actor.body.head + random.normal(0, HEAD_ERROR_M, 3)
    floor = sensor.measured_floor(shot.view.floor)
    depth_mm = depth_mm * _imperfect(random, shot.owner == 1, depth_mm, shot.frame.lens.fx / away_m)
    if random.random() < 0.1:  # Registering depth to colour leaves pinholes.
        depth_mm *= random.random(depth_mm.shape) > random.uniform(0, 0.08)
    box = 0, 0, depth_mm.shape[1] - 1, depth_mm.shape[0] - 1
    head *= sensor.scale, 1, sensor.scale
    person = Detection(box, actor.body.chest, head, away_m, head[1], lambda: depth_mm > 0, actor.body.posture)
    return cut_out(shot.frame, floor, person)


def _close_up(
    random: Random, actor: Actor, sensor: Sensor, floor: Floor, scenery: list[Mesh], lit: bool
) -> Shot | None:
    """Only the part of the frame that the person is in. None if their head is out of it."""
    points = floor.to_camera(np.vstack([actor.body.crown, actor.body.mesh.vertices[::4]]))
    if points[:, 2].min() < 0.5:
        return None
    pixels = sensor.lens.project(points)
    if not (0 < pixels[0, 1] < 0.8 * sensor.size[1] and 0 < pixels[0, 0] < sensor.size[0]):
        return None
    (left, top), (right, bottom) = np.clip([pixels.min(0) - 5, pixels.max(0) + 5], 0, sensor.size).astype(int).tolist()
    part = sensor.cropped(left, top, (right - left, bottom - top))
    return Stage(Viewpoint(part.lens, part.size, floor), part, scenery, lit).film([actor], random)


def _in_the_way(random: Random, x: float, z: float) -> list[Mesh]:
    draw, nearer = random.random(), 1 - random.uniform(0.5, 0.9) / math.hypot(x, z)
    if draw < 0.1:  # a table, or a chair's back
        return [box((x * nearer, 0, z * nearer), (random.uniform(0.4, 1.5), random.uniform(1.4, 2.1), 0.3), PLASTER)]
    if draw < 0.16:  # a door frame, or someone else
        beside_m = random.choice([-1, 1]) * random.uniform(0.25, 0.42)
        return [box((x * nearer + beside_m, 0, z * nearer), (0.45, random.uniform(2.6, 4), 0.2), PLASTER)]
    return []


def _behind(random: Random, x: float, z: float) -> Mesh:
    """Edges fatten and fly differently against a near wall than against nothing."""
    corners = np.array([(-20, -6, 0), (20, -6, 0), (0, 20, 0)]) + np.array([x, 0, z + random.uniform(0.6, 4)])
    return solid(corners, np.array([[0, 1, 2]], np.int32), PLASTER)


def _imperfect(random: Random, mask: Mask, depth_mm: Depth, pixels_a_metre: float) -> Mask:
    """As the detector's outlines are: with some of what touches the person, and without some of their edges."""
    side = max(1, round(random.exponential(0.03) * pixels_a_metre)) * 2 + 1
    near_mm = cv2.dilate(depth_mm * mask, np.ones((side, side), np.uint8))
    grown = mask | ((abs(near_mm.astype(int) - depth_mm) < 90) & (near_mm > 0))
    if random.random() < 0.7:
        return np.asarray(grown)
    side = max(2, round(random.uniform(0.02, 0.07) * pixels_a_metre))
    return np.asarray(
        cv2.morphologyEx(grown.view(np.uint8), cv2.MORPH_OPEN, np.ones((side | 1, side | 1), np.uint8)) > 0
    )
