"""One camera in one room: it films actors, and knows the truth about each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.arrays import Ints
from capture.frame import Frame
from simulation.fabrics import Random
from simulation.mesh import Mesh
from simulation.people.figure import Body
from simulation.world.raster import Canvas, Viewpoint
from simulation.world.sensor import Sensor

HARD_BEYOND_M = 5.0


@dataclass(frozen=True, eq=False)
class Actor:
    name: str
    body: Body
    props: Sequence[Mesh] = ()  # a wheelchair, a frame or a tray: they move with the person, but are not part of them
    wheelchair: bool = False

    @property
    def posture(self) -> str:
        return "wheelchair" if self.wheelchair else self.body.posture


@dataclass(frozen=True)
class Truth:
    """As in a recording's truth.json."""

    actor: Actor
    pixel: tuple[int, int]  # column and row, on the chest where it shows
    visible: float  # share of the upper body
    hard: bool


@dataclass(frozen=True, eq=False)
class Shot:
    frame: Frame
    view: Viewpoint
    actors: Sequence[Actor]
    owner: Ints  # for each depth pixel: the actor's place in the list, from 1
    canvas: Canvas

    @cached_property
    def truths(self) -> list[Truth]:
        return [truth for number, actor in enumerate(self.actors, 1) if (truth := self._truth(number, actor))]

    def _truth(self, number: int, actor: Actor) -> Truth | None:
        rows, columns = np.nonzero(self.owner == number)
        if len(rows) < 20:
            return None
        body, (width, height) = actor.body, self.view.size
        points = self.view.to_camera(np.vstack([body.chest, body.head, body.crown, body.upper_body]))
        points[:, 2] = np.maximum(points[:, 2], 0.01)
        u, v = np.rint(self.view.lens.project(points)).astype(int).T
        inside = (u >= 0) & (u < width) & (v >= 0) & (v < height)
        there = v.clip(0, height - 1), u.clip(0, width - 1)
        # Points on the outline may fall just beside the body, on whatever is behind it.
        shows = inside & ((self.canvas.owner[there] == number) | (self.canvas.depth_m[there] > points[:, 2]))
        nearest = np.argmin((columns - u[0]) ** 2 + (rows - v[0]) ** 2)
        visible = float(shows[3:].mean())
        hard = visible < 0.5 or not inside[1:3].all() or points[0, 2] > HARD_BEYOND_M
        return Truth(actor, (int(columns[nearest]), int(rows[nearest])), visible, bool(hard))


class Stage:
    def __init__(self, view: Viewpoint, sensor: Sensor, scenery: Sequence[Mesh], lit: bool = True) -> None:
        self.view, self.sensor = view, sensor
        self._empty = Canvas.blank(view, lit)
        for mesh in scenery:
            self._empty.draw(mesh, view)

    def film(
        self, actors: Sequence[Actor], random: Random, time_s: float = 0, name: str = "", moving: Sequence[Mesh] = ()
    ) -> Shot:
        canvas = self._empty.copy()
        for mesh in moving:
            canvas.draw(mesh, self.view)
        for number, actor in enumerate(actors, 1):
            canvas.draw(actor.body.mesh, self.view, number)
            for prop in actor.props:
                canvas.draw(prop, self.view)
        depth_mm, owner = self.sensor.depth(canvas, random)
        frame = Frame(name, time_s, depth_mm, self.sensor.colour(canvas, random), self.sensor.lens)
        return Shot(frame, self.view, actors, owner, canvas)
