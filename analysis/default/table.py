"""The day's sightings as columns, so that one can be compared with thousands at once."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from analysis.arrays import Floats
from analysis.default import layout
from analysis.default.metric import Metric
from analysis.default.outfit import Stripes
from analysis.default.shape import DIMENSIONS, Belief, information
from analysis.method import Claim, Sighting

NOBODY = -1
MOST_MERGED = 0.34  # of a track's looks, if it is to teach anything
EMBEDDED_AT_ONCE = 32
STRAY_LOOKS = 2  # the detector takes a wheelchair for someone standing while only the head is in view

Facts = Any  # an array of FACT, a row for each sighting
FACT = np.dtype(
    [
        *((name, np.float64) for name in ("start_s", "end_s", "log_odds", "odds")),
        *((name, np.float32) for name in ("information", "looks")),
        *((name, np.int32) for name in ("camera", "person")),  # places in `Table.rooms`, and among the people
        *((name, np.bool_) for name in ("used", "lit", "pure", "seated", "independent", "named", "stranger")),
    ],
    align=True,
)


class Table:
    """A row that is not `used` is all zeros, and waits for the next sighting."""

    def __init__(self, metric: Metric, centre: Belief, places: dict[int, int]) -> None:
        self._metric, self._centre, self._places = metric, centre, places
        self.keys: dict[int, Hashable] = {}
        self.rooms: list[str] = []
        self.facts: Facts = np.zeros(0, FACT)
        self.beliefs = np.zeros((0, 2, DIMENSIONS), np.float32)
        self._outfits = np.zeros((0, sum(projection.shape[1] for projection in metric.projections)), np.float32)
        self._unembedded: dict[int, Stripes] = {}
        self._cameras: dict[tuple[int, str], int] = {}
        self._rows: dict[Hashable, int] = {}
        self._free: list[int] = []
        self._stamps: dict[int, int] = {}

    @property
    def outfits(self) -> Floats:
        """Embedded by the metric. Reading its large matrix takes most of the time, so several share one reading."""
        self._embed()
        return self._outfits

    def _embed(self) -> None:
        if waiting := self._unembedded:
            self._outfits[list(waiting)], self._unembedded = self._metric.embed(np.stack(list(waiting.values()))), {}

    def put(self, sighting: Sighting) -> int:
        row = self._rows.get(sighting.key)
        row = self._new_row(sighting.key) if row is None else row
        facts, template = self.facts[row], sighting.template
        if self._stamps.get(row) != (stamp := hash(template.tobytes())):
            self._stamps[row], self.beliefs[row] = stamp, layout.beliefs(template)[0] - self._centre
            if len(self._unembedded) == EMBEDDED_AT_ONCE:
                self._embed()
            outfit = self._unembedded[row] = layout.outfits(template)[0]
            facts["lit"], facts["pure"] = outfit[:, 0].any(), template[0, layout.MERGED] <= MOST_MERGED
            standing, seated = template[0, layout.POSTURES].tolist()
            facts["looks"], facts["seated"] = standing + seated, standing <= min(STRAY_LOOKS, seated / 3)
            facts["information"] = information(self.beliefs[row])
        camera = self._cameras.setdefault((sighting.camera, sighting.room), len(self.rooms))
        self.rooms += [sighting.room] * (camera == len(self.rooms))
        facts["camera"], facts["start_s"], facts["end_s"] = camera, sighting.start_s, sighting.end_s
        return row

    def note(self, row: int, claim: Claim) -> None:
        facts, person = self.facts[row], NOBODY if claim.person is None else self._places.get(claim.person, NOBODY)
        facts["person"], facts["log_odds"], facts["odds"] = person, claim.log_odds, math.exp(claim.log_odds)
        facts["stranger"] = claim.stranger
        facts["independent"], facts["named"] = person != NOBODY and claim.independent, person != NOBODY and claim.named

    def drop(self, key: Hashable) -> None:
        row = self._rows.pop(key)
        self.facts[row], self.beliefs[row], self.outfits[row] = 0, 0, 0
        del self._stamps[row], self.keys[row]
        self._free.append(row)

    def _new_row(self, key: Hashable) -> int:
        if not self._free:
            self._grow()
        row = self._rows[key] = self._free.pop()
        self.keys[row], self.facts[row]["used"], self.facts[row]["person"] = key, True, NOBODY
        return row

    def _grow(self) -> None:
        """By little, since empty rows are compared too."""
        had, more = len(self.facts), 16 + len(self.facts) // 16
        self.facts, beliefs, self._outfits = (
            np.concatenate([column, np.zeros((more, *column.shape[1:]), column.dtype)], dtype=column.dtype)
            for column in (self.facts, self.beliefs, self._outfits)
        )
        self.beliefs = np.asfortranarray(beliefs)  # as `same_figure` reads them
        self._free = list(reversed(range(had, had + more)))
