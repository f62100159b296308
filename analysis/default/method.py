import hashlib

from analysis.default import layout
from analysis.default.metric import Metric, shipped_metric
from analysis.default.outfit import describe_outfit
from analysis.default.shape import WEIGHTS, ShapeReader
from analysis.look import Look, Posture
from analysis.method import Descriptor, Descriptors, People, Template
from analysis.register.register import DefaultRegister

FORMAT = 3  # of the descriptors, apart from the network's weights


class DefaultMethod:
    def __init__(self) -> None:
        self.version = f"default-{FORMAT}-{hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]}"
        self.metric: Metric = shipped_metric()  # descriptors do not depend on it, so a site may replace it
        self._shape = ShapeReader()

    def describe(self, look: Look) -> Descriptor | None:
        belief, outfit = self._shape.read(look), describe_outfit(look)
        if belief is None and outfit is None:
            return None
        postures = [belief is not None and look.posture == posture for posture in (Posture.STANDING, Posture.SEATED)]
        return layout.row(1, look.quality.merged, look.quality.faults, postures, belief, outfit)

    def can_enrol(self, descriptor: Descriptor) -> bool:
        """An outfit is gone by tomorrow, and a merged look may be partly someone else."""
        return bool(layout.beliefs(descriptor[None]).any() and not descriptor[layout.MERGED])

    def template(self, descriptors: Descriptors) -> Template:
        return layout.template(descriptors)

    def register(self, enrolled: People, learned: People | None = None) -> DefaultRegister:
        return DefaultRegister(self.metric, enrolled, learned or {})
