"""The interface behind which every way of recognising people sits."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from analysis.arrays import Floats
from analysis.certainty import Certainty
from analysis.exit_rule import Leaver, Roll
from analysis.look import Look

Descriptor = Floats  # (d,) float32, from one look; a site stores it in 16 bits, so each number is under 65,000
Descriptors = Floats  # (n, d), a track's, oldest first
Template = Floats  # (m, d), the descriptors kept of one track
People = Mapping[int, Sequence[Template]]  # by any number that the caller knows them by

REVISIT_ROUNDS = 2  # a chain of results that change each other stops here, so the work for one look is bounded


@dataclass(frozen=True)
class Word:
    """What a carer has said of a track."""

    confirmed: int | None = None
    denied: Sequence[int] = ()
    visitor: bool = False
    on_all: bool = False  # it holds for every track of the same occupant, whatever they were called before
    queried: bool = False  # the body contradicts it, so it gives a name but teaches nothing


@dataclass(frozen=True)
class Entry:
    """A track, as far as naming it is concerned."""

    key: Hashable
    template: Template
    camera: int = 0
    room: str = ""
    start_s: float = 0
    end_s: float = 0
    word: Word = Word()


@dataclass(frozen=True)
class Passage:
    """Of a track, through a door that leads outside."""

    inward: bool
    at_s: float
    alone: bool = True
    quiet: bool = field(default=False, compare=False)  # an exit that the exit rule let pass


@dataclass(frozen=True)
class Claim:
    """What is kept of one track's result, because it bears on the others."""

    occupant: int | None = None  # None if it is too doubtful to join one or to start one
    person: int | None = None  # the best match
    log_odds: float = 0  # for them, before any track elsewhere at the same time has had its say
    named: bool = False
    arrived: bool = False  # its occupant was first seen coming in; this outlasts that first track


@dataclass(frozen=True)
class Verdict:
    ranking: list[tuple[int, float]] = field(default_factory=list)  # everyone with their score, best first
    certainty: Certainty = Certainty.UNIDENTIFIED
    evidence: dict[str, float] = field(default_factory=dict)  # each kind's part in the best score
    claim: Claim = Claim()
    teaches: bool = False  # fit to join its person's templates
    ruled_out: bool = False  # surely none of the people
    revisit: Sequence[Hashable] = ()  # other tracks whose results this one may have changed
    similar: Sequence[tuple[Hashable, float]] = ()  # the other tracks most like it, best first

    @property
    def person(self) -> int | None:
        return self.ranking[0][0] if self.certainty == Certainty.PROBABLY else None


class Register(Protocol):
    """The enrolled people, and the tracks and passages of one site within about a day.

    Entries, claims and passages are all that it needs. They may be given in any order, and more than once.
    """

    unwatched: float  # from 0 if every door has lately been watched, to 1 if people come in unseen

    def put(self, entry: Entry, claim: Claim) -> Sequence[Hashable]:
        """Add or replace a track that was judged elsewhere. Returns any that now have one name in two places."""

    def drop(self, key: Hashable) -> None: ...

    def passed(self, key: Hashable, passage: Passage) -> None:
        """Add or replace a passage. Its track need not be in the register; if it is, judge it again."""

    def forget_passages(self, before_s: float) -> None: ...

    def judge(self, entry: Entry, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        """Add or replace a track, and say who it is."""

    def leaver(self, key: Hashable, roll: Roll) -> Leaver:
        """Who may be going out with this track."""

    def in_doubt(self, key: Hashable, roll: Roll) -> list[int]:
        """The residents who are not enrolled, and who may have come in with this track."""

    def needs(self, key: Hashable) -> bool:
        """Whether its template summarises someone in the building, or is what a carer's word may be undone by."""

    def similar(self, descriptors: Descriptors, most: int) -> list[tuple[Hashable, float]]:
        """The tracks most like these looks, best first."""


class Method(Protocol):
    version: str  # descriptors can be compared only if this is equal

    def describe(self, look: Look) -> Descriptor | None:
        """None if the look is of no use to this method."""

    def can_enrol(self, descriptor: Descriptor) -> bool: ...

    def template(self, descriptors: Descriptors) -> Template: ...

    def register(self, enrolled: People, learned: People | None = None) -> Register: ...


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
