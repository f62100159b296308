"""The interface behind which every way of recognising people sits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from analysis.arrays import Floats
from analysis.certainty import Certainty
from analysis.look import Look

Descriptor = Floats  # (d,) float32, from one look
Descriptors = Floats  # (n, d), a track's, oldest first
Template = Floats  # (m, d), the descriptors kept of one track


@dataclass(frozen=True)
class Verdict:
    """Whom a track matches. People are known by their place in the gallery."""

    scores: Floats  # one for each person, higher for a better match; empty if there is no evidence
    certainty: Certainty

    @property
    def ranking(self) -> list[int]:
        return [int(person) for person in np.argsort(-self.scores, kind="stable")]


NO_VERDICT = Verdict(np.empty(0), Certainty.UNIDENTIFIED)


class Gallery(Protocol):
    def identify(self, descriptors: Descriptors) -> Verdict: ...


class TemplateList(Protocol):
    def similarity(self, descriptors: Descriptors) -> Floats:
        """A score for each template, higher for a better match."""


class Method(Protocol):
    version: str  # descriptors can be compared only if this is equal

    def describe(self, look: Look) -> Descriptor | None:
        """None if the look is of no use to this method."""

    def template(self, descriptors: Descriptors) -> Template: ...

    def gallery(self, people: Sequence[Sequence[Template]]) -> Gallery:
        """Learn one or more people, each from one or more enrolled tracks."""

    def template_list(self, templates: Sequence[Template]) -> TemplateList:
        """Prepare one or more of today's tracks for comparison."""


def describe_all(method: Method, looks: Sequence[Look]) -> Descriptors | None:
    usable = [descriptor for look in looks if (descriptor := method.describe(look)) is not None]
    return np.stack(usable) if usable else None


def lead(scores: Floats) -> float:
    """How far the best score is ahead of the next. One person alone is ahead of nobody."""
    return float(np.diff(np.sort(scores)[-2:])[0]) if len(scores) > 1 else 0.0


def evenly(descriptors: Descriptors, most: int) -> Descriptors:
    """At most `most` rows, spread over the whole track."""
    return descriptors.take(
        np.linspace(0, len(descriptors) - 1, min(most, len(descriptors))).round().astype(int), axis=0
    )
