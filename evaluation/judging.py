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

    def forget_strangers(self, before_s: float) -> None:
        for key, (sighting, _) in list(self._seen.items()):
            if sighting.end_s < before_s and self.verdicts[key].ruled_out:
                self.day.drop(key)
                del self._seen[key]
