"""Draw meshes as a perfect camera would see them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from analysis.arrays import Colour, Floats, Ints, kernel
from analysis.geometry import Floor, Lens
from simulation.fabrics import TILE
from simulation.mesh import Mesh
from simulation.people.rig import rotation

NEAR_M = 0.05
NOTHING_M = 100.0


@dataclass(frozen=True)
class Viewpoint:
    """Where a camera hangs, and what it can see."""

    lens: Lens
    size: tuple[int, int]  # width, height
    floor: Floor
    x: float = 0
    z: float = 0
    heading: float = 0

    @cached_property
    def _turn(self) -> Floats:
        return rotation(0.0, 0.0, float(self.heading))

    def to_room(self, points: Floats) -> Floats:
        """World points in the room axes of this camera."""
        return np.asarray((points - (self.x, 0, self.z)) @ self._turn)

    def to_camera(self, points: Floats) -> Floats:
        return self.floor.to_camera(self.to_room(points))


@dataclass(frozen=True, eq=False)
class Canvas:
    """Each array is (rows, columns)."""

    depth_m: Floats
    owner: Ints  # which person, from 1; 0 for anything else
    absorbs: Floats
    colour: Colour  # of size 0 where there is no light

    @classmethod
    def blank(cls, view: Viewpoint, lit: bool) -> Self:
        shape = view.size[::-1]
        colour = np.zeros((*(shape if lit else (0, 0)), 3), np.uint8)
        return cls(np.full(shape, NOTHING_M, np.float32), np.zeros(shape, np.int8), np.zeros(shape, np.float32), colour)

    def copy(self) -> Self:
        return type(self)(self.depth_m.copy(), self.owner.copy(), self.absorbs.copy(), self.colour.copy())

    def draw(self, mesh: Mesh, view: Viewpoint, owner: int = 0) -> None:
        lens, points = view.lens, view.to_camera(mesh.vertices)
        # Pixel coordinates, not yet divided by depth.
        points = points @ np.array([[lens.fx, 0, 0], [0, lens.fy, 0], [lens.cx, lens.cy, 1]])
        cloth = np.array([(fabric.absorbs, fabric.repeat_m) for fabric in mesh.fabrics], float)
        tiles: Floats = np.zeros((0, TILE, TILE, 3))
        shades: Floats = np.zeros(0)
        if self.colour.size:
            tiles, shades = np.array([fabric.tile for fabric in mesh.fabrics]), _shades(mesh, view)
        paint = mesh.fabric_of, cloth, mesh.weave, tiles, shades
        _rasterise(points, mesh.faces, paint, owner, self.depth_m, self.owner, self.absorbs, self.colour)


def _shades(mesh: Mesh, view: Viewpoint) -> Floats:
    """Light from the ceiling, and some from behind the camera."""
    a, b, c = mesh.vertices[mesh.faces.T]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    normals *= np.sign(np.sum(normals * ((view.x, view.floor.d, view.z) - a), axis=1, keepdims=True))
    light = rotation(0.0, 0.0, float(view.heading)) @ np.array([0.35, 0.75, -0.55])
    return np.asarray(255 * (0.68 + 0.32 * normals @ light))


@kernel
def _rasterise(
    points: Floats,
    faces: Ints,
    paint: tuple[Ints, Floats, Floats, Floats, Floats],
    who: int,
    depth_m: Floats,
    owner: Ints,
    absorbs: Floats,
    colour: Colour,
) -> None:
    """Edge functions in homogeneous coordinates, so a triangle that passes behind the camera needs no clipping."""
    fabric_of, cloth, weave, tiles, shades = paint
    rows, columns = depth_m.shape
    edges = np.empty((3, 3))
    for face, (a, b, c) in enumerate(faces):
        za, zb, zc = points[a, 2], points[b, 2], points[c, 2]
        if max(za, zb, zc) < NEAR_M:
            continue
        left, right, top, bottom = 0, columns - 1, 0, rows - 1
        if min(za, zb, zc) >= NEAR_M:
            us = points[a, 0] / za, points[b, 0] / zb, points[c, 0] / zc
            vs = points[a, 1] / za, points[b, 1] / zb, points[c, 1] / zc
            left, right = max(left, int(np.ceil(min(us)))), min(right, int(np.floor(max(us))))
            top, bottom = max(top, int(np.ceil(min(vs)))), min(bottom, int(np.floor(max(vs))))
            if left > right or top > bottom:
                continue
        for k, (p, q) in enumerate(((b, c), (c, a), (a, b))):
            for axis in range(3):
                i, j = (axis + 1) % 3, (axis + 2) % 3
                edges[k, axis] = points[p, i] * points[q, j] - points[p, j] * points[q, i]
        volume = edges[0, 0] * points[a, 0] + edges[0, 1] * points[a, 1] + edges[0, 2] * za
        if abs(volume) < 1e-9:
            continue
        edges /= volume
        fabric = fabric_of[face]
        for v in range(top, bottom + 1):
            first, last = float(left), float(right)
            for k in range(3):  # Each edge bounds the row from one side.
                offset = edges[k, 1] * v + edges[k, 2]
                if edges[k, 0] > 0:
                    first = max(first, -offset / edges[k, 0])
                elif edges[k, 0] < 0:
                    last = min(last, -offset / edges[k, 0])
                elif offset < 0:
                    last = -1.0
            for u in range(int(np.ceil(min(first, columns) - 1e-6)), int(np.floor(max(last, -1) + 1e-6)) + 1):
                wa = edges[0, 0] * u + edges[0, 1] * v + edges[0, 2]
                wb = edges[1, 0] * u + edges[1, 1] * v + edges[1, 2]
                wc = edges[2, 0] * u + edges[2, 1] * v + edges[2, 2]
                z = 1 / (wa + wb + wc)
                if NEAR_M < z < depth_m[v, u]:
                    depth_m[v, u], owner[v, u], absorbs[v, u] = z, who, cloth[fabric, 0]
                    if len(tiles):
                        scale = z * TILE / cloth[fabric, 1]
                        across = int(np.floor((wa * weave[a, 0] + wb * weave[b, 0] + wc * weave[c, 0]) * scale))
                        up = int(np.floor((wa * weave[a, 1] + wb * weave[b, 1] + wc * weave[c, 1]) * scale))
                        for channel in range(3):
                            colour[v, u, channel] = tiles[fabric, up % TILE, across % TILE, channel] * shades[face]
