"""The day's sightings as columns, so that one can be compared with thousands at once."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from analysis.default import layout
from analysis.default.metric import Metric
from analysis.default.shape import DIMENSIONS, Belief, information
from analysis.method import Claim, Sighting

NOBODY = -1
MOST_MERGED = 0.34  # of a track's looks, if it is to teach anything
STRAY_LOOKS = 2  # the detector takes a wheelchair for someone standing while only the head is in view


class Table:
    """A row that has been dropped is not `used`, and waits for the next sighting."""

    def __init__(self, metric: Metric, centre: Belief, places: dict[int, int]) -> None:
        self._metric, self._centre, self._places = metric, centre, places
        self.keys: list[Hashable] = []
        self.rooms: dict[int, str] = {}
        self._rows: dict[Hashable, int] = {}
        self._free: list[int] = []
        self._stamps: dict[int, int] = {}
        flags = [(name, bool) for name in ("used", "lit", "pure", "seated", "independent", "named")]
        numbers = [(name, float) for name in ("start_s", "end_s", "log_odds", "information", "looks")]
        self._facts: Any = np.zeros(0, [("camera", int), ("person", int), *numbers, *flags])
        self._beliefs = np.zeros((0, 2, DIMENSIONS), np.float32)
        self._outfits = np.zeros((0, sum(projection.shape[1] for projection in metric.projections)), np.float32)

    @property
    def facts(self) -> Any:
        return self._facts[: len(self.keys)]

    @property
    def beliefs(self) -> Any:
        return self._beliefs[: len(self.keys)]

    @property
    def outfits(self) -> Any:
        return self._outfits[: len(self.keys)]

    def put(self, sighting: Sighting) -> int:
        row = self._rows.get(sighting.key)
        row = self._new_row(sighting.key) if row is None else row
        facts, template = self._facts[row], sighting.template
        if self._stamps.get(row) != (stamp := hash(template.tobytes())):
            self._stamps[row], self._beliefs[row] = stamp, layout.beliefs(template)[0] - self._centre
            self._outfits[row] = self._metric.embed(layout.outfits(template))[0]
            facts["lit"], facts["pure"] = self._outfits[row].any(), template[0, layout.MERGED] <= MOST_MERGED
            standing, seated = template[0, layout.POSTURES]
            facts["looks"], facts["seated"] = standing + seated, standing <= min(STRAY_LOOKS, seated / 3)
            facts["information"] = information(self._beliefs[row])
        facts["camera"], facts["start_s"], facts["end_s"] = sighting.camera, sighting.start_s, sighting.end_s
        self.rooms[sighting.camera] = sighting.room
        return row

    def note(self, row: int, claim: Claim) -> None:
        facts = self._facts[row]
        facts["person"] = NOBODY if claim.person is None else self._places.get(claim.person, NOBODY)
        known = facts["person"] != NOBODY
        facts["log_odds"], facts["independent"], facts["named"] = (
            claim.log_odds,
            known and claim.independent,
            known and claim.named,
        )

    def drop(self, key: Hashable) -> None:
        row = self._rows.pop(key)
        self._facts[row], self._beliefs[row], self._outfits[row] = 0, 0, 0
        self._stamps.pop(row)
        self._free.append(row)

    def _new_row(self, key: Hashable) -> int:
        if not self._free:
            self._free.append(len(self.keys))
            self.keys.append(key)
        if len(self.keys) > len(self._facts):
            self._facts, self._beliefs, self._outfits = map(_doubled, (self._facts, self._beliefs, self._outfits))
        row = self._rows[key] = self._free.pop()
        self.keys[row], self._facts[row]["used"], self._facts[row]["person"] = key, True, NOBODY
        return row


def _doubled(column: Any) -> Any:
    return np.concatenate([column, np.zeros((max(len(column), 16), *column.shape[1:]), column.dtype)])
