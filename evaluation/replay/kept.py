"""What `replay` keeps of looks, so that they can be described again once their camera is corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from analysis.calibration.crowns import Crown, crown_of
from analysis.calibration.findings import Calibration, CameraKey
from analysis.default.upgrading import with_outfit
from analysis.look import Look
from analysis.method import Descriptor, Method, Template, describe_all
from capture.messages import PackedLook


class KeptLook(NamedTuple):
    packed: PackedLook  # without colour, as a site stores it
    crown: Crown | None

    @classmethod
    def of(cls, look: Look) -> Self:
        return cls(PackedLook.of(replace(look, colour=None)), crown_of(look))

    def descriptor(
        self, method: Method, calibration: Calibration, camera: CameraKey, as_given: Descriptor
    ) -> Descriptor:
        """Recordings are described ahead of their turn, before it is known what their camera will need."""
        if not calibration.stamp(camera):
            return as_given
        look = calibration.corrected(self.packed.unpack(), camera)
        fresh = with_outfit(look, method.describe(look), as_given, method.version)
        return fresh.astype(np.float16) if fresh is not None and np.isfinite(fresh).all() else as_given


def crowns(looks: Sequence[KeptLook]) -> list[Crown]:
    return [each.crown for each in looks if each.crown]


@dataclass
class KeptTemplate:
    template: Template
    looks: Sequence[KeptLook] = ()
    camera: CameraKey = None
    learned: bool = False
    stamp: str = ""

    def under(self, method: Method, calibration: Calibration) -> Template:
        if self.stamp != (stamp := calibration.stamp(self.camera)):
            looks = [calibration.corrected(each.packed.unpack(), self.camera, not self.learned) for each in self.looks]
            if (descriptors := describe_all(method, looks, enrolling=True)) is not None:
                self.template = method.template(descriptors)
            self.stamp = stamp
        return self.template


class Enrolment(list[Template]):
    """Someone's templates, with the looks that each was made from."""

    def __init__(self, templates: Sequence[Template], looks: Sequence[Sequence[KeptLook]]) -> None:
        super().__init__(templates)
        self.looks = looks


def kept_templates(templates: Sequence[Template]) -> list[KeptTemplate]:
    looks = templates.looks if isinstance(templates, Enrolment) else [()] * len(templates)
    return list(map(KeptTemplate, templates, looks))
