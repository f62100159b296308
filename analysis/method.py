"""The interface behind which every way of recognising people sits."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from analysis.arrays import Floats
from analysis.certainty import Certainty
from analysis.look import Look

Descriptor = Floats  # (d,) float32, from one look; a site stores it in 16 bits, so each number is under 65,000
Descriptors = Floats  # (n, d), a track's, oldest first
Template = Floats  # (m, d), the descriptors kept of one track
People = Mapping[int, Sequence[Template]]  # by any number that the caller knows them by


@dataclass(frozen=True)
class Sighting:
    """A track, as far as naming it is concerned."""

    key: Hashable
    template: Template
    camera: int = 0
    room: str = ""
    start_s: float = 0
    end_s: float = 0
    confirmed: int | None = None  # a person has said who it is
    denied: Sequence[int] = ()  # or who it is not


@dataclass(frozen=True)
class Claim:
    """What one sighting's result means for the others."""

    person: int | None = None  # the best match
    log_odds: float = 0  # for them, before the building has had its say
    independent: bool = False  # sure from enrolled shape alone, or confirmed: it rests on nothing learned
    named: bool = False
    stranger: bool = False  # by shape or by a carer's word, none of the people


@dataclass(frozen=True)
class Verdict:
    ranking: list[tuple[int, float]] = field(default_factory=list)  # everyone with their score, best first
    certainty: Certainty = Certainty.UNIDENTIFIED
    evidence: dict[str, float] = field(default_factory=dict)  # each kind's part in the best score
    claim: Claim = Claim()
    teaches: bool = False  # fit to join its person's templates
    ruled_out: bool = False  # surely none of the people
    revisit: Sequence[Hashable] = ()  # other sightings whose results this one may have changed
    similar: Sequence[tuple[Hashable, float]] = ()  # the other sightings most like it, best first

    @property
    def person(self) -> int | None:
        return self.ranking[0][0] if self.certainty == Certainty.PROBABLY else None


class Day(Protocol):
    """The enrolled people, and the template list: the sightings of one site within about a day."""

    def put(self, sighting: Sighting, claim: Claim) -> None:
        """Add or replace a sighting that was judged elsewhere."""

    def drop(self, key: Hashable) -> None: ...

    def judge(self, sighting: Sighting, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        """Add or replace a sighting, and say who it is."""

    def excluded_at_door(self, sighting: Sighting, descriptors: Descriptors) -> set[int]:
        """Add or replace a sighting, and say whom its own evidence rules out."""

    def similar(self, descriptors: Descriptors, most: int) -> list[tuple[Hashable, float]]:
        """The sightings most like a track, best first."""


class Method(Protocol):
    version: str  # descriptors can be compared only if this is equal

    def describe(self, look: Look) -> Descriptor | None:
        """None if the look is of no use to this method."""

    def can_enrol(self, descriptor: Descriptor) -> bool: ...

    def template(self, descriptors: Descriptors) -> Template: ...

    def day(self, enrolled: People, learned: People | None = None) -> Day: ...


def describe_all(method: Method, looks: Sequence[Look], enrolling: bool = False) -> Descriptors | None:
    described = (descriptor for look in looks if (descriptor := method.describe(look)) is not None)
    usable = [descriptor for descriptor in described if not enrolling or method.can_enrol(descriptor)]
    return np.stack(usable) if usable else None


def ranked(people: Sequence[int], scores: Floats) -> list[tuple[int, float]]:
    order = np.argsort(-scores, kind="stable")
    return list(zip([people[i] for i in order.tolist()], scores[order].astype(float).round(4).tolist(), strict=True))


def best_of(scores: Floats, most: int) -> list[int]:
    """The places of the highest scores, best first."""
    some = np.argpartition(-scores, most)[:most] if len(scores) > most else np.arange(len(scores))
    return [i for cost, i in sorted(zip((-scores[some]).tolist(), some.tolist(), strict=True)) if cost < np.inf]
