"""Judge sightings in memory, as the workers do in the database."""

from collections.abc import Hashable

from analysis.method import Day, Descriptors, Sighting, Verdict


class Replay:
    def __init__(self, day: Day) -> None:
        self.day = day
        self.verdicts: dict[Hashable, Verdict] = {}
        self._seen: dict[Hashable, tuple[Sighting, Descriptors]] = {}

    def see(self, sighting: Sighting, descriptors: Descriptors) -> Verdict:
        self._seen[sighting.key] = sighting, descriptors
        verdict = self.verdicts[sighting.key] = self.day.judge(sighting, descriptors)
        for key in verdict.revisit:
            self.verdicts[key] = self.day.judge(*self._seen[key])
        return verdict
