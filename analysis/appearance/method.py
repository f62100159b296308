"""Multiple Component Dissimilarity. A descriptor is the silhouette's area, then a dissimilarity for each prototype."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from analysis.appearance.parts import HEIGHT, split_by_asymmetry, split_by_skeleton, standard_size
from analysis.appearance.patches import bags, dissimilarities
from analysis.appearance.prototypes import SHIPPED, load_prototypes
from analysis.arrays import Floats, kernel
from analysis.certainty import Certainty
from analysis.look import Look
from analysis.method import Descriptor, Descriptors, Template, Verdict, lead

TEMPLATE_SIZE = 5
WEIGHT_POWER = 4  # how strongly the prototypes near either person are favoured; the paper gives no form
PROBABLY_LEAD = 0.05  # in the score, which is 1 less the weighted distance


class AppearanceMethod:
    def __init__(self, prototypes: Path = SHIPPED) -> None:
        self._prototypes = load_prototypes(prototypes)
        self.version = "mcd-" + hashlib.sha256(np.concatenate(self._prototypes).tobytes()).hexdigest()[:8]

    def describe(self, look: Look) -> Descriptor | None:
        if look.colour is None:
            return None
        colour, mask = standard_size(look.colour, look.mask)
        if look.skeleton is None:
            parts = split_by_asymmetry(colour, mask)
        else:
            parts = split_by_skeleton(look.lens.project(look.skeleton)[:, 1] * HEIGHT / len(look.mask))
        both = bags(colour, colour.max(axis=2) > 0, parts)
        if not all(len(bag) for bag in both):
            return None
        return np.concatenate([[look.area_px], *map(dissimilarities, both, self._prototypes)], dtype=np.float32)

    def template(self, descriptors: Descriptors) -> Template:
        return descriptors[np.argsort(-descriptors[:, 0], kind="stable")[:TEMPLATE_SIZE]]

    def gallery(self, people: Sequence[Sequence[Template]]) -> "EnrolledTracks":
        return EnrolledTracks(people)

    def template_list(self, templates: Sequence[Template]) -> "Frames":
        return Frames(templates)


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


class EnrolledTracks:
    """A person scores as their best enrolled track does."""

    def __init__(self, people: Sequence[Sequence[Template]]) -> None:
        self._frames = Frames([template for templates in people for template in templates])
        self._starts = np.cumsum([0] + [len(templates) for templates in people[:-1]])

    def identify(self, descriptors: Descriptors) -> Verdict:
        scores = np.maximum.reduceat(self._frames.similarity(descriptors), self._starts)
        return Verdict(scores, Certainty.PROBABLY if lead(scores) >= PROBABLY_LEAD else Certainty.MIGHT_BE)
