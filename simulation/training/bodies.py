"""Bake Anny's body model into the small file that the simulator runs on."""

from pathlib import Path
from typing import Any

import anny
import numpy as np
import torch

from analysis.arrays import Floats
from simulation.people.rig import Bone

SAMPLES = 1500  # in each group
COMPONENTS = 56
INFLUENCES = 4
# Anny's ranges for: men and women, younger and older.
GENDERS, AGES = ((0.0, 0.2), (0.8, 1.0)), ((0.62, 0.8), (0.8, 1.0))
# The spread of the local changes that show in depth. A name matches both the left and the right one.
LOCAL_SPREADS = {
    "head-scale": 0.22,
    "head-back-scale": 0.3,
    "head-fat": 0.3,
    "chin-height": 0.3,
    "measure-neck": 0.3,
    "neck-double": 0.3,
    "measure-shoulder-dist": 0.35,
    "measure-upperarm": 0.25,
    "measure-lowerarm": 0.25,
    "measure-upperleg-height": 0.25,
    "measure-lowerleg-height": 0.25,
    "measure-napetowaist": 0.25,
    "measure-waisttohip": 0.25,
    "measure-waist-circ": 0.5,
    "measure-hips-circ": 0.4,
    "measure-bust-circ": 0.35,
    "measure-thigh-circ": 0.35,
    "measure-calf-circ": 0.35,
    "torso-scale-horiz": 0.2,
    "torso-scale-depth": 0.25,
    "torso-vshape": 0.3,
    "buttocks-volume": 0.35,
    "stomach-pregnant": 0.15,
    "upperarm-fat": 0.4,
    "upperarm-shoulder-muscle": 0.4,
}
GIRTHS = ("-circ", "-fat", "torso-scale", "stomach")  # these grow together, with weight
TRUNK = {"root": Bone.PELVIS, "spine04": Bone.WAIST, "spine02": Bone.CHEST, "neck01": Bone.NECK, "head": Bone.HEAD}
LIMBS = ("clavicle", "upperarm01", "lowerarm01", "wrist", "upperleg01", "lowerleg01", "foot")


def bake_bodies(path: Path, seed: int) -> None:
    random = np.random.default_rng(seed)
    model = anny.Anny(topology="notoes_collapse10pc", local_changes="default", phenotypes="all", skinning_method="lbs")
    limbs = [f"{limb}.{side}" for side in "LR" for limb in LIMBS]
    kept = [model.bone_labels.index(label) for label in (*TRUNK, *limbs)]
    groups = [_sample(model, kept, gender, age, random) for gender in GENDERS for age in AGES]
    shapes = np.concatenate(groups).reshape(len(groups) * SAMPLES, -1)
    mean = shapes.mean(0)
    basis = np.linalg.svd(shapes - mean, full_matrices=False)[2][:COMPONENTS]
    coefficients = ((shapes - mean) @ basis.T).reshape(len(GENDERS), len(AGES), SAMPLES, COMPONENTS)
    weights = _merged_weights(model, kept)
    bones = np.argsort(-weights, axis=1)[:, :INFLUENCES]
    strongest = np.take_along_axis(weights, bones, axis=1)
    np.savez_compressed(
        path,
        mean=mean.reshape(-1, 3).astype(np.float32),
        basis=basis.reshape(COMPONENTS, -1, 3).astype(np.float32),
        group_means=coefficients.mean(2),
        group_spreads=np.array([[np.linalg.cholesky(np.cov(group.T)) for group in sex] for sex in coefficients]),
        faces=model.faces.numpy()[:, ::-1].astype(np.int32),  # the change of axes is a mirroring
        bones=bones.astype(np.int32),
        weights=strongest / strongest.sum(1, keepdims=True),
    )


def _sample(
    model: Any, kept: list[int], gender: tuple[float, float], age: tuple[float, float], random: np.random.Generator
) -> Floats:
    """(SAMPLES, vertices + joints, 3), each standing on the floor and 1 high."""
    heavy = random.normal(size=SAMPLES)
    phenotypes = {label: random.beta(2, 2, SAMPLES) for label in model.phenotype_labels} | {
        "gender": random.uniform(*gender, SAMPLES),
        "age": random.uniform(*age, SAMPLES),
        "weight": np.clip(0.65 + 0.25 * heavy, 0, 1),
        "height": random.normal(0.42, 0.06, SAMPLES),
    }
    local = {}
    for part, spread in LOCAL_SPREADS.items():
        shared: dict[str, Floats] = {}
        for label in (label for label in model.local_change_labels if part in label):
            change = shared.setdefault(label.removeprefix("l-").removeprefix("r-"), random.normal(0, spread, SAMPLES))
            girth = any(word in label for word in GIRTHS)
            local[label] = np.clip(0.75 * change + spread * (0.65 * heavy + 0.4) if girth else change, -1, 1.3)
    with torch.no_grad():
        output = model(
            phenotype_kwargs={label: torch.tensor(values) for label, values in phenotypes.items()},
            local_changes_kwargs={label: torch.tensor(values) for label, values in local.items()},
        )
    points = torch.cat([output["rest_vertices"], output["rest_bone_heads"][:, kept]], 1).numpy()
    points = points[..., [0, 2, 1]] * (-1, 1, -1)  # Anny's x is to the left, y to the back and z up
    points[..., 1] -= points[..., 1].min(1, keepdims=True)
    points[..., 2] -= points[:, -len(kept), 2:]
    return np.asarray(points / points[..., 1].max(1)[:, None, None])


def _merged_weights(model: Any, kept: list[int]) -> Floats:
    """Each of Anny's bones gives its weight to its nearest ancestor that is kept."""
    owner: list[int] = []
    for bone, parent in enumerate(model.bone_parents):
        owner.append(kept.index(bone) if bone in kept else owner[parent])
    bones, shares = np.array(owner)[model.vertex_bone_indices.numpy()], model.vertex_bone_weights.numpy()
    weights = np.zeros((len(bones), len(kept)))
    np.add.at(weights, (np.arange(len(bones))[:, None], bones), shares)
    return weights
