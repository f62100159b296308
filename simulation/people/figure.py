"""A dressed person, who can be posed and put somewhere."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.arrays import Floats
from analysis.look import Posture
from simulation.mesh import Mesh, drape, join
from simulation.people import poses
from simulation.people.outfit import Garment, Outfit
from simulation.people.person import Person
from simulation.people.rig import Bone, Pose, both, hanging, rotation, skin
from simulation.people.tailor import TRUNK, dress

CHEST_BELOW_NECK = 0.45  # of the way to the waist


@dataclass(frozen=True, eq=False)
class Stance:
    pose: Pose
    x: float = 0
    z: float = 0
    heading: float = 0  # radians from z toward x
    seat_m: float = 0.46
    seated: float = 0  # how far their weight is on the seat, from 0 to 1
    lying: float | None = None  # how far they are rolled from their back, in radians
    ground_m: float = 0  # the height of what they stand or lie on

    @property
    def posture(self) -> Posture:
        return Posture.LYING if self.lying is not None else Posture.SEATED if self.seated > 0.6 else Posture.STANDING


@dataclass(frozen=True, eq=False)
class Body:
    """A figure as it stands in a room."""

    mesh: Mesh
    joints: Floats
    chest: Floats
    head: Floats  # its centre
    crown: Floats
    upper_body: Floats  # some points on the head and the trunk
    posture: Posture


class Figure:
    def __init__(self, person: Person, outfit: Outfit) -> None:
        self.person, self.outfit = person, outfit
        self._dressed = dress(person, outfit)
        vertices, joints, bone = self._dressed.mesh.vertices, self._dressed.joints, self._dressed.bones[:, 0]
        self._hang = hanging(joints)
        self._head = np.flatnonzero(bone == Bone.HEAD)
        self._trunk = np.flatnonzero(np.isin(bone, TRUNK))
        self._lower = np.flatnonzero(np.isin(bone, [Bone.PELVIS, *both(Bone.LEFT_THIGH, Bone.LEFT_SHIN)]))
        self._below_neck = np.flatnonzero(~np.isin(bone, [Bone.NECK, Bone.HEAD]))
        self._upper = np.concatenate(
            [self._head[::12], self._trunk[vertices[self._trunk, 1] > joints[Bone.WAIST, 1]][::3]]
        )
        # The arms hang clear of the hips.
        clear_m = vertices[self._trunk, 0].max() + 0.035 - joints[Bone.RIGHT_ARM, 0]
        outward = float(np.degrees(np.clip(clear_m / 0.42, 0.05, 0.3)))
        self._habit = poses.stooped(person.stoop + outfit.slouch, person.shoulder_droop)
        self._habit += poses.arm(-1, 0, outward, 0, 0) + poses.arm(1, 0, outward, 0, 0) + outfit.bearing

    def body(self, stance: Stance) -> Body:
        dressed = self._dressed
        pose = stance.pose + self._habit
        vertices, joints = skin(dressed.mesh.vertices, dressed.bones, dressed.weights, dressed.joints, self._hang, pose)
        mesh = join([replace(dressed.mesh, vertices=vertices), *self._hanging_cloth(vertices, joints, stance)])
        turn = rotation(0.0, 0.0, float(stance.heading))
        if stance.lying is not None:
            turn = turn @ rotation(-np.pi / 2, 0.0, float(stance.lying))
        points, joints = (mesh.vertices - joints[Bone.PELVIS]) @ turn.T, (joints - joints[Bone.PELVIS]) @ turn.T
        if stance.lying is None:
            on_feet_m = self.outfit.heel_m - 0.008 - points[: len(vertices), 1].min()
            on_seat_m = stance.seat_m + 0.06 * self.person.stature_m
            lift_m = on_feet_m + stance.seated**2 * (on_seat_m - on_feet_m)
        else:
            lift_m = -points[self._trunk, 1].min() - 0.02
        shift = np.array([stance.x, lift_m + stance.ground_m, stance.z])
        points, joints = points + shift, joints + shift
        chest = joints[Bone.NECK] + CHEST_BELOW_NECK * (joints[Bone.WAIST] - joints[Bone.NECK])
        crown = points[self._head[points[self._head, 1].argmax()]]
        head = (points[self._head].min(0) + points[self._head].max(0)) / 2
        return Body(replace(mesh, vertices=points), joints, chest, head, crown, points[self._upper], stance.posture)

    def _hanging_cloth(self, vertices: Floats, joints: Floats, stance: Stance) -> list[Mesh]:
        """It follows gravity and not a bone, so it is hung afresh for each pose."""
        outfit, cloth = self.outfit, []
        hips_m, feet_m = joints[Bone.LEFT_THIGH, 1], vertices[:, 1].min()
        lower = vertices[self._lower]
        if outfit.lap_blanket and stance.posture != Posture.STANDING:
            cloth.append(drape(lower, lower[:, 1].max() + 0.01, feet_m + 0.08, 0.025, outfit.folds, outfit.wrap))
        elif outfit.skirt_hem is not None:
            fabric = outfit.back if outfit.garment == Garment.COAT else outfit.legs
            hem_m = feet_m + outfit.skirt_hem * (hips_m - feet_m)
            cloth.append(drape(lower, lower[:, 1].max(), hem_m, 0.004, outfit.folds, fabric))
        for skirt in cloth if stance.seated > 0.6 else []:  # It lies on the seat, and hangs only from the knees.
            on_seat = skirt.vertices[:, 2] < joints[Bone.LEFT_SHIN, 2] - 0.2
            skirt.vertices[on_seat, 1] = np.maximum(skirt.vertices[on_seat, 1], hips_m - 0.1)
        if outfit.garment == Garment.BLANKET:
            top_m = joints[Bone.NECK, 1] + 0.02
            under = vertices[self._below_neck]
            under = under[(under[:, 1] < top_m) & (np.hypot(*(under - joints[Bone.CHEST]).T[::2]) < 0.4)]
            cloth.append(drape(under, top_m, hips_m - 0.25 * (1 - stance.seated), 0.01, outfit.folds, outfit.wrap))
        return cloth
