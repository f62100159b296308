"""A worker's copy of the register: the last day's tracks and passages, whichever process stored them.

Changes are found by transaction id and not by time, so neither a slow commit nor another host's clock can hide one.
"""

import time
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from analysis.keeping import LOOK_HOURS
from analysis.method import Claim, Entry, Passage, Register, Template, Word
from care import bulk
from care.cameras.gaps import gaps_between
from care.models import Door, Track
from care.naming.blobs import from_blob

SWEEP_EVERY_S = 30
AT_A_TIME = 200
STAYS = timedelta(hours=12)  # nearly everyone who came in unseen has left again after this
UNWATCHED_FOR = timedelta(minutes=30)  # enough for any number to have come in
FIELDS = [
    *("camera_id", "room", "started_at", "seen_at", "listed_in", "template", "template_rows", "occupant", "claim"),
    *("certainty", "resident_id", "denied", "visitor", "word_on_all", "queried"),
]


def entry(track: Track, template: Template) -> Entry:
    confirmed = track.resident_id if track.certainty == Track.Certainty.CONFIRMED else None
    word = Word(confirmed, tuple(track.denied), track.visitor, track.word_on_all, track.queried)
    times_s = track.started_at.timestamp(), track.seen_at.timestamp()
    return Entry(track.id, template, track.camera_id or 0, track.room, *times_s, word)


def keep_claim(track: Track, claim: Claim) -> None:
    track.claim = vars(claim).copy()
    track.occupant = track.claim.pop("occupant")


def this_transaction() -> int:
    return int(bulk.rows("SELECT pg_current_xact_id()::text::bigint")[0][0])


class RegisterCopy:
    def __init__(self, register: Register, version: str) -> None:
        self.register, self._version = register, version
        self.contested: dict[Any, None] = {}  # tracks that were found with one name in two places
        self._stamps: dict[UUID, int | None] = {}
        self._read_up_to = 0  # every transaction before this one had ended at the last reading
        self._swept_s = -float("inf")
        self._passages_since = timezone.now()

    def refresh(self) -> None:
        sweep = time.monotonic() - self._swept_s > SWEEP_EVERY_S
        if sweep:
            self._passages_since, self.register.unwatched = timezone.now() - timedelta(hours=LOOK_HOURS), _unwatched()
            self.register.forget_passages(self._passages_since.timestamp())
        ((ended,),) = bulk.rows("SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint")
        self.read_passages(everything=sweep)
        query = "SELECT id, listed_in FROM care_track WHERE listed_in >= %s AND template_version = %s"
        stamps = dict(bulk.rows(query, 0 if sweep else self._read_up_to, self._version))
        stale = [id for id, stamp in stamps.items() if self._stamps.get(id) != stamp]
        for start in range(0, len(stale), AT_A_TIME):
            where = "id = ANY(%s) AND template_version = %s"
            for track in bulk.load(Track, FIELDS, where, stale[start : start + AT_A_TIME], self._version):
                self.put(track)
        if sweep:
            for id in self._stamps.keys() - stamps.keys():
                self.register.drop(id)
                del self._stamps[id]
            self._swept_s = time.monotonic()
        self._read_up_to = ended

    def read_passages(self, everything: bool = False) -> None:
        """A closed garden is part of the home. An exit counts even after "nobody left", which may be wrong."""
        query = (
            "SELECT track_id, way, at, alone, quiet FROM care_passage WHERE listed_in >= %s AND at >= %s AND NOT garden"
        )
        for id, way, at, *facts in bulk.rows(query, 0 if everything else self._read_up_to, self._passages_since):
            self.register.passed(id, Passage(way == "in", at.timestamp(), *facts))

    def put(self, track: Track) -> Entry:
        """As it is stored, so that every worker's copy is the same."""
        stored = entry(track, from_blob(track.template or b"", track.template_rows))
        claim = {name: track.claim[name] for name in vars(Claim()) if name in track.claim}
        self.contested |= dict.fromkeys(self.register.put(stored, Claim(track.occupant, **claim)))
        self._stamps[track.id] = track.listed_in
        return stored


def _unwatched() -> float:
    cameras = set(Door.objects.filter(garden_minutes=None).values_list("camera", flat=True))
    since = timezone.now() - STAYS
    gaps = [gap.until - max(gap.since, since) for gap in gaps_between(since) if gap.camera_id in cameras]
    return min(sum(gaps, timedelta()) / UNWATCHED_FOR, 1) if cameras else 1
