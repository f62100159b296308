"""A worker's copy of the template list: the last day's tracks, whichever worker judged them.

Changes are found by transaction id and not by time, so neither a slow commit nor another host's clock can hide one.
"""

import time
from uuid import UUID

from analysis.method import Claim, Day, Sighting, Template
from care import bulk
from care.models import Track
from care.naming.blobs import from_blob

SWEEP_EVERY_S = 30
AT_A_TIME = 200


def sighting(track: Track, template: Template) -> Sighting:
    confirmed = track.resident_id if track.certainty == Track.Certainty.CONFIRMED else None
    times_s = track.started_at.timestamp(), track.seen_at.timestamp()
    return Sighting(track.id, template, track.camera_id or 0, track.room, *times_s, confirmed, track.denied)


def this_transaction() -> int:
    return int(bulk.rows("SELECT pg_current_xact_id()::text::bigint")[0][0])


class TemplateList:
    def __init__(self, day: Day, version: str) -> None:
        self.day, self._version = day, version
        self._stamps: dict[UUID, int | None] = {}
        self._read_up_to = 0  # every transaction before this one had ended at the last reading
        self._swept_s = time.monotonic()

    def refresh(self) -> None:
        sweep = time.monotonic() - self._swept_s > SWEEP_EVERY_S
        ((ended,),) = bulk.rows("SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint")
        query = "SELECT id, listed_in FROM care_track WHERE listed_in >= %s AND template_version = %s"
        stamps = dict(bulk.rows(query, 0 if sweep else self._read_up_to, self._version))
        stale = [id for id, stamp in stamps.items() if self._stamps.get(id) != stamp]
        fields = "camera_id room started_at seen_at certainty resident_id denied claim listed_in template template_rows"
        for start in range(0, len(stale), AT_A_TIME):
            where = "id = ANY(%s) AND template_version = %s"
            for track in bulk.load(Track, fields.split(), where, stale[start : start + AT_A_TIME], self._version):
                self.put(track)
        if sweep:
            for id in self._stamps.keys() - stamps.keys():
                self.day.drop(id)
                del self._stamps[id]
            self._swept_s = time.monotonic()
        self._read_up_to = ended

    def put(self, track: Track) -> Sighting:
        """As it is stored, so that every worker's copy is the same."""
        entry = sighting(track, from_blob(track.template or b"", track.template_rows))
        self.day.put(entry, Claim(**track.claim))
        self._stamps[track.id] = track.listed_in
        return entry
