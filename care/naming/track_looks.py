"""The stored looks by which a track is judged."""

import time
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np

from analysis.keeping import LOOKS_FROM_EACH_END
from analysis.method import Descriptor, Descriptors
from care import bulk
from care.naming.blobs import from_blob

REMEMBERED_BYTES, REMEMBERED_S = 64 << 20, 50  # under the least time for which a site may keep a look

_OF_TRACK = "SELECT * FROM care_look WHERE track_id = track ORDER BY sequence"
LOOKS = f"""
SELECT number, id, sequence, merit, posture, moving, version = %s AND descriptor IS NOT NULL
FROM unnest(%s::uuid[]) WITH ORDINALITY AS wanted (track, number), LATERAL (
    ({_OF_TRACK} LIMIT {LOOKS_FROM_EACH_END})
    UNION ALL (
        SELECT * FROM ({_OF_TRACK} OFFSET {LOOKS_FROM_EACH_END}) AS later
        ORDER BY sequence DESC LIMIT {LOOKS_FROM_EACH_END}
    )
) AS looks ORDER BY number, sequence
"""


class StoredLook(NamedTuple):
    id: int
    sequence: int
    merit: float
    posture: str
    moving: bool
    described: bool


def judged_looks(track: UUID) -> list[int]:
    """Their ids."""
    return [id for _, id, *_ in bulk.rows(LOOKS, "", [track])]


class TrackLooks:
    """The database says which looks a track has. A row's descriptor never changes, so recent ones are read once."""

    def __init__(self, version: str) -> None:
        self._version, self._bytes = version, 0
        self._descriptors: OrderedDict[int, tuple[Descriptor, float]] = OrderedDict()

    def read(self, tracks: Sequence[UUID]) -> list[tuple[list[StoredLook], Descriptors | None]]:
        looks: list[list[StoredLook]] = [[] for _ in tracks]
        for number, *columns in bulk.rows(LOOKS, self._version, list(tracks)) if tracks else []:
            looks[number - 1].append(StoredLook(*columns))
        known = self._descriptors
        if missing := [look.id for each in looks for look in each if look.described and look.id not in known]:
            for id, blob in bulk.rows("SELECT id, descriptor FROM care_look WHERE id = ANY(%s)", missing):
                known[id] = from_blob(blob, 1)[0], time.monotonic()
                self._bytes += known[id][0].nbytes
        found = ([known[look.id][0] for look in each if look.id in known] for each in looks)
        return list(zip(looks, (np.array(each) if each else None for each in found), strict=True))

    def forget_old(self) -> None:
        known, limit_s = self._descriptors, time.monotonic() - REMEMBERED_S
        while known and (self._bytes > REMEMBERED_BYTES or next(iter(known.values()))[1] < limit_s):
            self._bytes -= known.popitem(last=False)[1][0].nbytes
