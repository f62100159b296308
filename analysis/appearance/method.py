"""Multiple Component Dissimilarity. A descriptor is the silhouette's size, then a dissimilarity for each prototype."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from analysis.appearance.parts import HEIGHT, split_by_asymmetry, split_by_skeleton, standard_size
from analysis.appearance.patches import bags, dissimilarities
from analysis.appearance.prototypes import SHIPPED, load_prototypes
from analysis.arrays import Colour, Floats, Mask, kernel
from analysis.closed_set import ClosedSetMethod, Scorer
from analysis.look import Look
from analysis.method import Descriptor, Descriptors, Template

TEMPLATE_SIZE = 5
WEIGHT_POWER = 4  # how strongly the prototypes near either person are favoured; the paper gives no form


class AppearanceMethod(ClosedSetMethod):
    probably_lead = 0.05  # in the score, which is 1 less the weighted distance

    def __init__(self, prototypes: Path = SHIPPED) -> None:
        self._prototypes = load_prototypes(prototypes)
        self.version = "mcd-2-" + hashlib.sha256(np.concatenate(self._prototypes).tobytes()).hexdigest()[:8]

    def describe(self, look: Look) -> Descriptor | None:
        if look.colour is None:
            return None
        joint_rows = None if look.skeleton is None else look.lens.project(look.skeleton)[:, 1]
        return self.describe_image(look.colour, look.mask, joint_rows)

    def describe_image(self, colour: Colour, mask: Mask, joint_rows: Floats | None = None) -> Descriptor | None:
        area_px, scale = np.count_nonzero(mask), HEIGHT / len(mask)
        colour, mask = standard_size(colour, mask)
        parts = split_by_asymmetry(colour, mask) if joint_rows is None else split_by_skeleton(joint_rows * scale)
        both = bags(colour, colour.max(axis=2) > 0, parts)
        if not all(len(bag) for bag in both):
            return None
        return np.concatenate([[np.sqrt(area_px)], *map(dissimilarities, both, self._prototypes)], dtype=np.float32)

    def template(self, descriptors: Descriptors) -> Template:
        return descriptors[np.argsort(-descriptors[:, 0], kind="stable")[:TEMPLATE_SIZE]]

    def people_scorer(self, people: Sequence[Sequence[Template]]) -> Scorer:
        """A person scores as their best enrolled track does."""
        tracks = self.template_scorer([template for templates in people for template in templates])
        starts = np.cumsum([0] + [len(templates) for templates in people[:-1]])
        return lambda descriptors: np.maximum.reduceat(tracks(descriptors), starts)

    def template_scorer(self, templates: Sequence[Template]) -> Scorer:
        return Frames(templates).similarity


class Frames:
    def __init__(self, templates: Sequence[Template]) -> None:
        self._frames = np.ascontiguousarray(np.concatenate(templates)[:, 1:])
        self._ends = np.cumsum([len(template) for template in templates])

    def similarity(self, descriptors: Descriptors) -> Floats:
        # Matching again only when the silhouette has grown leaves the ranking of the largest one so far.
        probe = descriptors[descriptors[:, 0].argmax(), 1:]
        return _median_scores(np.array(probe), self._frames, self._ends)


@kernel
def _median_scores(probe: Floats, frames: Floats, ends: Floats) -> Floats:
    scores = np.empty(len(frames))
    for i, frame in enumerate(frames):
        total, weights = 0.0, 1e-12
        for j in range(len(probe)):
            weight = (1 - min(probe[j], frame[j])) ** WEIGHT_POWER
            total += weight * (probe[j] - frame[j]) ** 2
            weights += weight
        scores[i] = 1 - np.sqrt(total / weights)
    return np.array([np.median(scores[(ends[i - 1] if i else 0) : ends[i]]) for i in range(len(ends))])
