"""What the two papers' methods share. Each track is judged alone, and is always taken for someone enrolled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from analysis.arrays import Floats
from analysis.certainty import Certainty
from analysis.method import Claim, Descriptor, Descriptors, People, Sighting, Template, Verdict, best_of, ranked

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

    def day(self, enrolled: People, learned: People | None = None) -> "ClosedSetDay":
        return ClosedSetDay(self, enrolled)


class ClosedSetDay:
    def __init__(self, method: ClosedSetMethod, people: People) -> None:
        self._method, self._people = method, list(people)
        self._score_people = method.people_scorer(list(people.values())) if people else None
        self._templates: dict[Hashable, Template] = {}
        self._score_templates: Scorer | None = None

    def put(self, sighting: Sighting, claim: Claim) -> None:
        if self._templates.get(sighting.key) is not sighting.template:
            self._templates[sighting.key], self._score_templates = sighting.template, None

    def drop(self, key: Hashable) -> None:
        del self._templates[key]
        self._score_templates = None

    def judge(self, sighting: Sighting, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        self.put(sighting, Claim())
        found = self.similar(descriptors, most_similar + 1) if most_similar else []
        others = [(key, score) for key, score in found if key != sighting.key]
        return replace(self._name(sighting, descriptors), similar=others[:most_similar])

    def excluded_at_door(self, sighting: Sighting, descriptors: Descriptors) -> set[int]:
        self.put(sighting, Claim())
        return set()

    def _name(self, sighting: Sighting, descriptors: Descriptors) -> Verdict:
        if self._score_people is None:
            return Verdict()
        ranking = ranked(self._people, self._score_people(descriptors))
        # One person alone is ahead of nobody.
        lead = ranking[0][1] - ranking[1][1] if len(ranking) > 1 else 0
        sure = lead >= self._method.probably_lead and len(descriptors) >= self._method.probably_looks
        if ranking[0][0] in sighting.denied:
            return Verdict([entry for entry in ranking if entry[0] not in sighting.denied])
        return Verdict(ranking, Certainty.PROBABLY if sure else Certainty.MIGHT_BE)

    def similar(self, descriptors: Descriptors, most: int) -> list[tuple[Hashable, float]]:
        if not self._templates:
            return []
        self._score_templates = self._score_templates or self._method.template_scorer(list(self._templates.values()))
        scores, keys = np.asarray(self._score_templates(descriptors)), list(self._templates)
        return [(keys[i], round(float(scores[i]), 4)) for i in best_of(scores, most)]
