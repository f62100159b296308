"""What the two papers' methods share. Each track is judged alone, and is always taken for someone enrolled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from analysis.arrays import Floats
from analysis.certainty import Certainty
from analysis.exit_rule import Leaver, Roll
from analysis.method import Claim, Descriptor, Descriptors, Entry, Passage, People, Template, Verdict, best_of, ranked

Scorer = Callable[[Descriptors], Floats]


class ClosedSetMethod(ABC):
    probably_lead: float  # of the best score over the next
    probably_looks = 1

    @abstractmethod
    def people_scorer(self, people: Sequence[Sequence[Template]]) -> Scorer: ...

    @abstractmethod
    def template_scorer(self, templates: Sequence[Template]) -> Scorer: ...

    def can_enrol(self, descriptor: Descriptor) -> bool:
        return True

    def register(self, enrolled: People, learned: People | None = None) -> "TemplateList":
        return TemplateList(self, enrolled)


class TemplateList:
    """A register that knows no occupants, and so can rule nobody out at a door."""

    unwatched = 1.0

    def __init__(self, method: ClosedSetMethod, people: People) -> None:
        self._method, self._people = method, list(people)
        self._score_people = method.people_scorer(list(people.values())) if people else None
        self._templates: dict[Hashable, Template] = {}
        self._score_templates: Scorer | None = None

    def put(self, entry: Entry, claim: Claim) -> Sequence[Hashable]:
        if self._templates.get(entry.key) is not entry.template:
            self._templates[entry.key], self._score_templates = entry.template, None
        return ()

    def drop(self, key: Hashable) -> None:
        del self._templates[key]
        self._score_templates = None

    def judge(self, entry: Entry, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        self.put(entry, Claim())
        found = self.similar(descriptors, most_similar + 1) if most_similar else []
        others = [(key, score) for key, score in found if key != entry.key]
        return replace(self._name(entry, descriptors), similar=others[:most_similar])

    def passed(self, key: Hashable, passage: Passage) -> None:
        pass

    def forget_passages(self, before_s: float) -> None:
        pass

    def leaver(self, key: Hashable, roll: Roll) -> Leaver:
        return Leaver()

    def in_doubt(self, key: Hashable, roll: Roll) -> list[int]:
        return []

    def needs(self, key: Hashable) -> bool:
        return False

    def _name(self, entry: Entry, descriptors: Descriptors) -> Verdict:
        if self._score_people is None:
            return Verdict()
        ranking = ranked(self._people, self._score_people(descriptors))
        # One person alone is ahead of nobody.
        lead = ranking[0][1] - ranking[1][1] if len(ranking) > 1 else 0
        sure = lead >= self._method.probably_lead and len(descriptors) >= self._method.probably_looks
        if ranking[0][0] in entry.word.denied:
            return Verdict([each for each in ranking if each[0] not in entry.word.denied])
        return Verdict(ranking, Certainty.PROBABLY if sure else Certainty.MIGHT_BE)

    def similar(self, descriptors: Descriptors, most: int) -> list[tuple[Hashable, float]]:
        if not self._templates:
            return []
        self._score_templates = self._score_templates or self._method.template_scorer(list(self._templates.values()))
        scores, keys = np.asarray(self._score_templates(descriptors)), list(self._templates)
        return [(keys[i], round(float(scores[i]), 4)) for i in best_of(scores, most)]
