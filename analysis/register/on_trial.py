"""A register for a home in which some enrolments rest on one carer's answer.

That answer may be wrong, so such an enrolment gives names, and has no part at a door: leavers are weighed by a second
register, which has the same tracks and has never heard of it. There the resident is not enrolled, and so fits anyone.
"""

from collections.abc import Collection, Hashable

from analysis.default.method import DefaultMethod
from analysis.default.metric import Metric
from analysis.exit_rule import Leaver, Roll
from analysis.method import Claim, Descriptors, Entry, Method, Passage, People, Register, Verdict
from analysis.register.naming import LEAST_POPULATION
from analysis.register.register import DefaultRegister


def open_register(
    method: Method, enrolled: People, learned: People, on_trial: Collection[int], residents: Collection[int]
) -> Register:
    """With any other method every exit rings, whoever is enrolled."""
    if isinstance(method, DefaultMethod) and any(person in enrolled for person in on_trial):
        return TrialRegister(method.metric, enrolled, learned, on_trial, residents)
    return method.register(enrolled, learned)


class TrialRegister(DefaultRegister):
    def __init__(
        self, metric: Metric, enrolled: People, learned: People, on_trial: Collection[int], residents: Collection[int]
    ) -> None:
        super().__init__(metric, enrolled, learned)
        self._door = DefaultRegister(metric, {p: each for p, each in enrolled.items() if p not in on_trial}, learned)
        # Those who are yet to be enrolled are about the home like strangers who came in unseen.
        self._least_unwatched = min(sum(person not in enrolled for person in residents) / LEAST_POPULATION, 1)

    def put(self, entry: Entry, claim: Claim) -> list[Hashable]:
        self._door.put(entry, claim)
        return super().put(entry, claim)

    def drop(self, key: Hashable) -> None:
        self._door.drop(key)
        super().drop(key)

    def passed(self, key: Hashable, passage: Passage) -> None:
        self._door.passed(key, passage)
        super().passed(key, passage)

    def forget_passages(self, before_s: float) -> None:
        self._door.forget_passages(before_s)
        super().forget_passages(before_s)

    def judge(self, entry: Entry, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        verdict = super().judge(entry, descriptors, most_similar)
        self._door.put(entry, verdict.claim)
        return verdict

    def leaver(self, key: Hashable, roll: Roll) -> Leaver:
        return self._at_door().leaver(key, roll)

    def in_doubt(self, key: Hashable, roll: Roll) -> list[int]:
        return self._at_door().in_doubt(key, roll)

    def needs(self, key: Hashable) -> bool:
        return super().needs(key) or self._at_door().needs(key)

    def _at_door(self) -> DefaultRegister:
        self._door.unwatched, self._door._day.touched = self.unwatched, {}  # It gives no verdict that would clear them.
        return self._door

    def _settle(self) -> None:
        self._day.naming.unwatched = max(self.unwatched, self._least_unwatched)
        self._day.settle()
