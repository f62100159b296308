"""Put a day's clothes and hair on a body, in its rest pose."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from analysis.arrays import Floats, Ints, kernel
from simulation.mesh import Mesh, blob, join
from simulation.people.outfit import Outfit
from simulation.people.person import Person, body_model
from simulation.people.rig import Bone, both

SKIN, HAIR, FRONT, BACK, LEGS, SHOES = range(6)
TRUNK = [Bone.PELVIS, Bone.WAIST, Bone.CHEST, *both(Bone.LEFT_COLLAR)]
FAT = np.array([0.9, 1.2, 0.7, 0.35, 0.05, *[0.4, 0.45, 0.2, 0, 0.6, 0.25, 0] * 2])  # on each bone, to the trunk's


@dataclass(frozen=True, eq=False)
class Dressed:
    mesh: Mesh
    joints: Floats
    bones: Ints
    weights: Floats


def dress(person: Person, outfit: Outfit) -> Dressed:
    model, (body, joints) = body_model(), person.body()
    covering = _covering(body, joints, outfit)
    top, legs = (covering == FRONT) | (covering == BACK), covering == LEGS
    # Loose cloth hides the muscles and hollows under it.
    looseness = np.clip((top * outfit.ease_m + legs * outfit.trouser_ease_m) / 0.03, 0, 1)[:, None]
    normals = _normals(body)
    hollow = np.maximum(np.sum((_neighbour_mean() @ body - body) * normals, axis=1, keepdims=True), 0)
    lower = np.clip((joints[Bone.NECK, 1] - body[:, 1]) / 0.6, 0, 1)
    ease_m = top * outfit.ease_m + legs * outfit.trouser_ease_m * (0.5 + lower / 2) + (covering == SHOES) * 0.008
    ease_m *= 1 - 0.6 * np.clip(normals[:, 1], 0, 1)  # it rests on the shoulders
    ease_m *= 1 + 0.25 * np.sin(body @ outfit.creases[:, :3].T + outfit.creases[:, 3]).sum(1)
    hair_m = person.hair.thickness_m * np.exp(np.column_stack([abs(normals[:, 0]), normals[:, 1:]]) @ person.hair.cut)
    ease_m += (covering == HAIR) * hair_m * outfit.hair_fullness * (1 - 0.3 * normals[:, 1])
    ease_m += person.padding_m * (FAT[model.bones] * model.weights).sum(1) * (1 + 0.5 * normals[:, 2])
    ease_m = _neighbour_mean() @ ease_m + (top | legs) * outfit.weight_change_m
    vertices = body + normals * (ease_m[:, None] + looseness * hollow)
    hangs = top & np.isin(model.bones[:, 0], [*TRUNK, *both(Bone.LEFT_THIGH)])
    hangs &= body[:, 1] < joints[Bone.LEFT_ARM, 1] - 0.08
    vertices[hangs] = _hung(vertices[hangs], outfit.taper)
    fabrics = person.skin, person.hair.fabric, outfit.front, outfit.back, outfit.legs, outfit.shoes
    parts = [Mesh(vertices, model.faces, np.sort(covering[model.faces])[:, 1], fabrics, body[:, :2].copy())]
    bones = [model.bones]
    for bone, extra in _extras(person, outfit, vertices, joints):
        parts.append(extra)
        bones.append(np.full((len(extra.vertices), model.bones.shape[1]), bone, np.int32))
    all_bones = np.concatenate(bones)
    weights = np.concatenate([model.weights, np.full(all_bones[len(body) :].shape, 1 / all_bones.shape[1])])
    return Dressed(join(parts), joints, all_bones, weights)


def _covering(body: Floats, joints: Floats, outfit: Outfit) -> Ints:
    bone, y, z = body_model().bones[:, 0], body[:, 1], body[:, 2]
    covering = np.where(y > outfit.hem * joints[Bone.LEFT_THIGH, 1], np.where(z > 0.02, FRONT, BACK), LEGS)
    covering[np.isin(bone, both(Bone.LEFT_ARM, Bone.LEFT_FOREARM))] = BACK
    covering[np.isin(bone, both(Bone.LEFT_FOOT))] = SHOES
    bare = [Bone.NECK, Bone.HEAD, *both(Bone.LEFT_HAND), *([] if outfit.long_sleeves else both(Bone.LEFT_FOREARM))]
    covering[np.isin(bone, bare)] = SKIN
    # The hairline slopes from the forehead down to the nape.
    covering[(bone == Bone.HEAD) & (y - joints[Bone.HEAD, 1] > 0.02 + 0.7 * (z - joints[Bone.HEAD, 2]))] = HAIR
    return covering.astype(np.int32)


@kernel
def _hung(points: Floats, taper: float) -> Floats:
    """Cloth falls from the chest, the shoulder blades and the belly, and does not follow the waist in."""
    centre = (points[:, 2].min() + points[:, 2].max()) / 2
    radii = np.hypot(points[:, 0], points[:, 2] - centre)
    x, z = points[:, 0] / radii, (points[:, 2] - centre) / radii
    hung = points.copy()
    for i in range(len(points)):
        radius = radii[i]
        for j in range(len(points)):
            drop, alike = points[j, 1] - points[i, 1], x[i] * x[j] + z[i] * z[j]
            if drop > 0 and alike > 0.9:
                radius = max(radius, radii[j] * alike**6 - taper * drop)
        hung[i, 0], hung[i, 2] = x[i] * radius, centre + z[i] * radius
    return hung


def _extras(person: Person, outfit: Outfit, vertices: Floats, joints: Floats) -> list[tuple[Bone, Mesh]]:
    """Hair and accessories, each with the bone that carries it."""
    bone, hair, neck = body_model().bones[:, 0], person.hair, joints[Bone.NECK]
    head = vertices[bone == Bone.HEAD]
    (_, _, back_m), (half_m, crown_m, _) = head.min(0), head.max(0)
    extras = []
    if hair.length_m and not outfit.hair_tied:
        length_m, width_m = 0.14 + hair.length_m, 2 * half_m * outfit.hair_fullness**0.4
        extras.append(
            (
                Bone.HEAD,
                blob((0, crown_m - 0.03 - length_m / 2, back_m + 0.055), (width_m, length_m, 0.15), hair.fabric, 3),
            )
        )
    elif hair.bun or hair.length_m:
        extras.append((Bone.HEAD, blob((0, crown_m - 0.08, back_m - 0.01), (0.08, 0.09, 0.08), hair.fabric)))
    if outfit.hat:
        extras.append(
            (Bone.HEAD, blob((0, crown_m - 0.035, back_m + 0.1), (2 * half_m + 0.01, 0.11, 0.23), outfit.wrap))
        )
    if outfit.scarf:
        extras.append((Bone.CHEST, blob(neck + np.array([0, 0.005, 0.02]), (0.19, 0.1, 0.2), outfit.wrap, 3)))
    if outfit.hood:
        extras.append((Bone.CHEST, blob(neck + np.array([0, -0.01, -0.06]), (0.26, 0.16, 0.17), outfit.back)))
    if outfit.backpack:
        behind_m = vertices[bone == Bone.CHEST, 2].min()
        extras.append((Bone.CHEST, blob((0, neck[1] - 0.3, behind_m - 0.06), (0.3, 0.44, 0.18), outfit.wrap, 3)))
    return extras


def _normals(vertices: Floats) -> Floats:
    a, b, c = vertices[body_model().faces.T]
    normals = _faces_of_vertices() @ np.cross(b - a, c - a)
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True))


@cache
def _faces_of_vertices() -> "sparse.csr_array":
    faces = body_model().faces
    return sparse.csr_array((np.ones(faces.size), (faces.ravel(), np.arange(faces.size) // 3)))


@cache
def _neighbour_mean() -> "sparse.csr_array":
    shared = _faces_of_vertices() @ _faces_of_vertices().T
    return sparse.csr_array(shared / shared.sum(1)[:, None])
