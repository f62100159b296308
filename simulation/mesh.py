"""Triangle meshes, and the simple solids that furniture and clothes are made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from analysis.arrays import Floats, Ints, kernel
from simulation.fabrics import Fabric
from simulation.people.rig import rotation

AROUND = 14  # sides of a round solid
ANGLES = np.arange(AROUND) * 2 * np.pi / AROUND


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats  # (n, 3)
    faces: Ints  # (m, 3), int32
    fabric_of: Ints  # (m,), int32
    fabrics: tuple[Fabric, ...]
    weave: Floats  # (n, 2): each vertex's place on its cloth, in metres

    def turned(self, pitch: float = 0, roll: float = 0, yaw: float = 0) -> "Mesh":
        return replace(self, vertices=self.vertices @ rotation(float(pitch), float(roll), float(yaw)).T)

    def moved(self, by: ArrayLike) -> "Mesh":
        return replace(self, vertices=self.vertices + np.asarray(by))

    def placed(self, x: float, z: float, heading: float) -> "Mesh":
        return self.turned(yaw=heading).moved((x, 0, z))


def solid(vertices: Floats, faces: Ints, fabric: Fabric) -> Mesh:
    weave = np.column_stack([vertices[:, 0] + vertices[:, 2], vertices[:, 1]])
    return Mesh(vertices, faces, np.zeros(len(faces), np.int32), (fabric,), weave)


def join(meshes: Sequence[Mesh]) -> Mesh:
    firsts = np.cumsum([(0, 0)] + [(len(mesh.vertices), len(mesh.fabrics)) for mesh in meshes], axis=0).tolist()
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + first[0] for mesh, first in zip(meshes, firsts, strict=False)]),
        np.concatenate([mesh.fabric_of + first[1] for mesh, first in zip(meshes, firsts, strict=False)]),
        tuple(fabric for mesh in meshes for fabric in mesh.fabrics),
        np.concatenate([mesh.weave for mesh in meshes]),
    )


@cache
def _tube_faces(rings: int, around: int) -> Ints:
    here = np.arange((rings - 1) * around)
    beside = here - here % around + (here + 1) % around
    lower, upper = (
        np.column_stack([here, beside, here + around]),
        np.column_stack([beside, beside + around, here + around]),
    )
    return np.concatenate([lower, upper]).astype(np.int32)


def tube(rings: Floats, fabric: Fabric) -> Mesh:
    """A closed skin over rings of points, (rings, around, 3)."""
    ends = np.broadcast_to(rings[[0, -1]].mean(1, keepdims=True), (2, *rings.shape[1:]))
    closed = np.concatenate([ends[:1], rings, ends[1:]])
    return solid(closed.reshape(-1, 3), _tube_faces(*closed.shape[:2]), fabric)


_CUBE = np.array([[(x, y, z) for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))] for y in (-1, 1)]) / 2


def box(centre: ArrayLike, size: ArrayLike, fabric: Fabric) -> Mesh:
    return tube(_CUBE * np.asarray(size) + np.asarray(centre), fabric)


@cache
def _unit_blob(squareness: float) -> Floats:
    latitude = np.linspace(-1.35, 1.35, 8)[:, None]
    ball = np.stack(
        np.broadcast_arrays(np.cos(latitude) * np.cos(ANGLES), np.sin(latitude), np.cos(latitude) * np.sin(ANGLES)), -1
    )
    return np.asarray(ball / np.linalg.norm(ball, squareness, axis=-1, keepdims=True) / 2)


def blob(centre: ArrayLike, size: ArrayLike, fabric: Fabric, squareness: float = 2) -> Mesh:
    """An ellipsoid; from a squareness of about 4, a cushion."""
    return tube(_unit_blob(squareness) * np.asarray(size) + np.asarray(centre), fabric)


def lathe(heights_m: ArrayLike, radii_m: ArrayLike, fabric: Fabric) -> Mesh:
    y, radius = np.asarray(heights_m, float)[:, None], np.asarray(radii_m, float)[:, None]
    return tube(np.stack(np.broadcast_arrays(radius * np.cos(ANGLES), y, radius * np.sin(ANGLES)), -1), fabric)


def rod(start: ArrayLike, end: ArrayLike, thickness_m: float, fabric: Fabric) -> Mesh:
    ends = np.array([start, end], float)
    across = np.delete(np.eye(3), abs(ends[1] - ends[0]).argmax(), axis=0) * thickness_m / 2
    return tube(ends[:, None] + np.concatenate([across, -across]), fabric)


def drape(over: Floats, top_m: float, hem_m: float, ease_m: float, folds: Floats, fabric: Fabric) -> Mesh:
    """Cloth that hangs from a set of points: at each height it goes round everything above. `folds` is (AROUND,)."""
    return tube(
        _hanging_rings(over, np.asarray(top_m - (top_m - hem_m) * np.linspace(0, 1, 9) ** 1.6), ease_m, folds), fabric
    )


@kernel
def _hanging_rings(over: Floats, heights_m: Floats, ease_m: float, folds: Floats) -> Floats:
    rings = np.empty((len(heights_m), AROUND, 3))
    cos, sin, step = np.cos(ANGLES), np.sin(ANGLES), np.sin(ANGLES[1])
    reach = np.full(AROUND, -np.inf)
    highest_m = over[:, 1].max()
    for ring, height_m in enumerate(heights_m):
        for x, y, z in over:
            if y >= min(height_m, highest_m) - 0.03:
                for k in range(AROUND):
                    reach[k] = max(reach[k], x * cos[k] + z * sin[k])
        for k in range(AROUND):
            # The corner where this direction's tangent meets the next one's.
            n = (k + 1) % AROUND
            slack_m = ease_m + folds[k] * ring / len(heights_m)
            here, there = reach[k] + slack_m, reach[n] + slack_m
            rings[ring, k] = (here * sin[n] - there * sin[k]) / step, height_m, (there * cos[k] - here * cos[n]) / step
    return rings
