"""Judge tracks in memory, as the workers do in the database."""

from collections.abc import Hashable
from dataclasses import replace

from analysis.method import REVISIT_ROUNDS, Descriptors, Entry, Register, Verdict


class Judging:
    def __init__(self, register: Register) -> None:
        self.register = register
        self.verdicts: dict[Hashable, Verdict] = {}
        self.entries: dict[Hashable, Entry] = {}
        self._descriptors: dict[Hashable, Descriptors] = {}

    def see(self, entry: Entry, descriptors: Descriptors) -> list[Hashable]:
        """Returns the tracks that were judged."""
        self.entries[entry.key], self._descriptors[entry.key] = entry, descriptors
        return self.judge(entry.key)

    def judge(self, *keys: Hashable) -> list[Hashable]:
        judged, due = list[Hashable](), list(keys)
        for _ in range(1 + REVISIT_ROUNDS):
            for each in due:
                self.verdicts[each] = self.register.judge(self.entries[each], self._descriptors[each])
            judged += due
            due = list(dict.fromkeys(other for each in due for other in self.verdicts[each].revisit))
        return judged

    def extend(self, key: Hashable, end_s: float) -> list[Hashable]:
        """It is still in view, with no new look."""
        self.entries[key] = replace(self.entries[key], end_s=end_s)
        return self.judge(*self.register.put(self.entries[key], self.verdicts[key].claim))

    def drop(self, key: Hashable) -> None:
        self.register.drop(key)
        del self.entries[key], self.verdicts[key], self._descriptors[key]

    def move_to(self, register: Register) -> None:
        """As a worker does when the templates have changed."""
        self.register = register
        for key, entry in self.entries.items():
            register.put(entry, self.verdicts[key].claim)
