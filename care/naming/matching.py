"""A track's result, as a function of its set of looks and of the other tracks of the day."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from analysis.certainty import Certainty
from analysis.exit_rule import Leaver, Roll
from analysis.look import Posture
from analysis.method import Descriptors, Method, Sighting
from care import bulk
from care.intake.events import locked_tracks
from care.models import Resident, Site, Track
from care.naming.blobs import to_blob
from care.naming.gallery import load_people
from care.naming.outfit_metric import use_site_metric
from care.naming.template_list import TemplateList, sighting, this_transaction
from care.naming.track_looks import StoredLook, TrackLooks

SIMILAR_SHOWN = 3
RANKING_KEPT = 8  # so that a search for a missing resident also finds their poorer fits
RACE_LIFE = timedelta(seconds=15)
MOST_CORRECTED = 50
PICTURE = ["best_look", "silhouette", "top", "bottom", "in_company"]
RESULT = ["certainty", "resident", "ranking", "evidence", "claim", "teaches", "ruled_out", "hidden", "similar"]
TEMPLATE = ["template", "template_rows", "template_version"]
SEEN = ["started_at", "seen_at", "ended", "listed_in", "needs_judging", "posture", "wheelchair"]


class Matcher:
    """Holds what a worker has learned from the database. It is only ever a copy."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self._revision: UUID | None = None
        self._revisit: set[Any] = set()

    def refresh(self) -> None:
        revisions = bulk.rows("SELECT gallery_revision FROM care_site") or [[Site.get().gallery_revision]]
        if revisions[0][0] != self._revision:
            use_site_metric(self.method)
            enrolled, learned = load_people(self.method)
            self._list = TemplateList(self.method.day(enrolled, learned), self.method.version)
            self._looks = TrackLooks(self.method.version)  # Someone may have been erased.
            self._enrolled = list(enrolled)
            self._staff = set(Resident.objects.filter(staff=True).values_list("pk", flat=True))
            self._revision = revisions[0][0]
        self._list.refresh()
        self._looks.forget_old()

    def forget(self) -> None:
        """After a failed transaction, the copy may hold what the database does not."""
        self._revision = None

    def decide(self, tracks: Sequence[Track], moved: Sequence[Track] = ()) -> None:
        """Judge and save locked tracks. Those that have only `moved` keep their results."""
        stamp, judged, unjudged, best = this_transaction(), {}, list(moved), {}
        for track, (looks, descriptors) in zip(tracks, self._looks.read([track.id for track in tracks]), strict=True):
            track.needs_judging = False
            if looks:
                _note_posture(track, looks)
                best[track] = max(looks, key=lambda look: look.merit)
            if descriptors is None:
                unjudged.append(track)
            else:
                judged[track] = self._enter(track, descriptors, stamp), descriptors
        for track, (entry, descriptors) in judged.items():
            self._judge(track, entry, descriptors)
        for track in unjudged:
            track.listed_in = track.listed_in and stamp
        bulk.update(list(judged), [*SEEN, *TEMPLATE, *RESULT])
        bulk.update(unjudged, SEEN)
        _choose_pictures(best)

    def excluded_at_door(self, track: Track) -> set[int]:
        ((_, descriptors),) = self._looks.read([track.id])
        if descriptors is None or track.listed_in is None:
            return set()
        return self._list.day.excluded_at_door(sighting(track, self.method.template(descriptors)), descriptors)

    def leaver(self, track: Track, roll: Roll) -> Leaver:
        """Who may be going out with this track."""
        excluded = self.excluded_at_door(track)
        chances = {id: float(id not in excluded or id == track.resident_id) for id in roll.residents}
        return Leaver({id: n / max(sum(chances.values()), 1) for id, n in chances.items()} if excluded else None)

    def in_doubt(self, arrival: Track, roll: Roll) -> list[int]:
        """The residents whom no camera can rule out, and who may have just come in with this track."""
        return [each.person for each in roll.absences if each.person not in self._enrolled]

    def revisit(self, also: Iterable[UUID] = (), rounds: int = 1) -> list[Track]:
        """Judge again the tracks that recent results bear on."""
        self._revisit.update(also)
        revised = []
        for _ in range(rounds):
            ids, self._revisit = self._revisit, set()
            if ids:
                with transaction.atomic():
                    self.decide(tracks := locked_tracks(ids))
                revised += tracks
        self._revisit = set()  # The chain stops here, so the work for one batch is bounded.
        return revised

    def settle(self) -> list[Track]:
        """Judge what carers have corrected, and any name that two workers have just given at once."""
        lately = timezone.now() - RACE_LIFE
        named = Track.objects.filter(resident__in=Resident.objects.all(), seen_at__gt=lately, listed_in__isnull=False)
        at_once = named.filter(
            resident=OuterRef("resident"), started_at__lte=OuterRef("seen_at"), seen_at__gte=OuterRef("started_at")
        )
        raced = named.filter(Exists(at_once.exclude(id=OuterRef("id"))))
        corrected = Track.objects.filter(needs_judging=True)[:MOST_CORRECTED]
        return self.revisit([*raced.values_list("id", flat=True), *corrected.values_list("id", flat=True)], rounds=2)

    def _enter(self, track: Track, descriptors: Descriptors, stamp: int) -> Sighting:
        template = self.method.template(descriptors)
        track.template, track.template_rows = to_blob(template), len(template)
        track.template_version, track.listed_in = self.method.version, stamp
        return self._list.put(track)

    def _judge(self, track: Track, entry: Sighting, descriptors: Descriptors) -> None:
        denied = self._enrolled if track.visitor else track.denied
        verdict = self._list.day.judge(replace(entry, denied=denied), descriptors, SIMILAR_SHOWN)
        track.evidence, track.claim = verdict.evidence, vars(verdict.claim)
        track.similar = [(str(id), score) for id, score in verdict.similar]
        # A doubtful fit to one of the staff is kept nowhere, as it would be a history of where they were.
        left_out = self._staff.union(denied)
        track.ranking = [entry for entry in verdict.ranking if entry[0] not in left_out][:RANKING_KEPT]
        track.teaches, track.ruled_out = verdict.teaches, verdict.ruled_out or track.visitor
        if track.certainty != Certainty.CONFIRMED:
            staff = verdict.person in self._staff and verdict.person not in denied
            unsaid = verdict.ranking and verdict.ranking[0][0] in left_out and not staff
            track.certainty = Certainty.UNIDENTIFIED if unsaid else verdict.certainty
            track.resident_id = None if unsaid else verdict.person
        track.hidden = track.resident_id in self._staff
        self._revisit.update(verdict.revisit)


def _note_posture(track: Track, looks: list[StoredLook]) -> None:
    moves = [look.posture == Posture.SEATED for look in looks if look.moving]
    track.posture, track.wheelchair = looks[-1].posture, sum(moves) >= max(2, len(moves) / 2)


def _choose_pictures(best: dict[Track, StoredLook]) -> None:
    if changed := {look.id: track for track, look in best.items() if look.sequence != track.best_look}:
        query = "SELECT id, sequence, silhouette, top, bottom, in_company FROM care_look WHERE id = ANY(%s)"
        for id, *picture in bulk.rows(query, list(changed)):
            vars(changed[id]).update(zip(PICTURE, picture, strict=True))
        bulk.update(list(changed.values()), PICTURE)
