"""A track's result, as a function of its set of looks and of the other tracks of the day."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from analysis.certainty import Certainty
from analysis.method import Descriptors, Method
from care.blobs import from_blob, to_blob
from care.gallery import load_people
from care.models import Site, Track
from care.outfit_metric import use_site_metric
from care.template_list import TemplateList, sighting

SHOWN = 3
RACE_LIFE = timedelta(seconds=15)
MOST_CORRECTED = 50
LOOKS_FROM_EACH_END = 30  # someone who sits for hours is judged by how they came in, and by how they look now
RESULT = ["certainty", "resident", "ranking", "evidence", "claim", "teaches", "ruled_out", "similar", "needs_judging"]
TEMPLATE = ["template", "template_rows", "template_version", "template_at"]


class Matcher:
    """Holds what a worker has learned from the database. It is only ever a copy."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self._revision: UUID | None = None
        self._revisit: set[Any] = set()

    def refresh(self) -> None:
        revision = Site.get().gallery_revision
        if revision != self._revision:
            use_site_metric(self.method)
            self._list = TemplateList(self.method.day(*load_people(self.method)), self.method.version)
            self._revision = revision
        self._list.refresh()

    def decide(self, track: Track) -> list[str]:
        """Sets the result on a locked track, and returns the names of the fields to save."""
        track.needs_judging, changed = False, _choose_silhouette(track)
        descriptors = self._descriptors(track)
        if descriptors is None:
            return [*changed, "needs_judging"]
        template, day = self.method.template(descriptors), self._list.day
        verdict = day.judge(sighting(track, self._list.rooms.get(track.camera_id, ""), template), descriptors)
        track.template, track.template_rows = to_blob(template), len(template)
        track.template_version, track.template_at = self.method.version, timezone.now()
        track.similar = [(str(id), score) for id, score in day.similar(descriptors, SHOWN + 1) if id != track.id][
            :SHOWN
        ]
        track.ranking, track.evidence, track.claim = verdict.ranking[:SHOWN], verdict.evidence, asdict(verdict.claim)
        track.teaches, track.ruled_out = verdict.teaches, verdict.ruled_out
        if track.certainty != Certainty.CONFIRMED:
            track.certainty, track.resident_id = verdict.certainty, verdict.person
        self._list.judged_here(track)
        self._revisit.update(verdict.revisit)
        return [*changed, *TEMPLATE, *RESULT]

    def revisit(self, also: Iterable[UUID] = (), rounds: int = 1) -> list[Track]:
        """Judge again the tracks that recent results bear on. One lock at a time, so that workers cannot deadlock."""
        self._revisit.update(also)
        revised = []
        for _ in range(rounds):
            ids, self._revisit = self._revisit, set()
            for id in sorted(ids):
                with transaction.atomic():
                    for track in (
                        Track.objects.filter(id=id).select_for_update(no_key=True).defer("template", "silhouette")
                    ):
                        track.save(update_fields=self.decide(track))
                        revised.append(track)
        self._revisit = set()  # The chain stops here, so the work for one batch is bounded.
        return revised

    def settle(self) -> list[Track]:
        """Judge what carers have corrected, and any name that two workers have just given at once."""
        listed = Track.objects.filter(template_at__gt=timezone.now() - RACE_LIFE, resident__isnull=False)
        twice = listed.values("resident").annotate(tracks=Count("id")).filter(tracks__gt=1).values("resident")
        raced = listed.filter(resident__in=twice, seen_at__gt=timezone.now() - RACE_LIFE)
        corrected = Track.objects.filter(needs_judging=True)[:MOST_CORRECTED]
        return self.revisit([*raced.values_list("id", flat=True), *corrected.values_list("id", flat=True)], rounds=2)

    def _descriptors(self, track: Track) -> Descriptors | None:
        usable = track.looks.filter(version=self.method.version, descriptor__isnull=False)
        rows = usable.values_list("sequence", "descriptor")
        ends = dict(rows.order_by("sequence")[:LOOKS_FROM_EACH_END])
        if len(ends) == LOOKS_FROM_EACH_END:
            ends |= dict(rows.order_by("-sequence")[:LOOKS_FROM_EACH_END])
        return from_blob(b"".join(ends[sequence] or b"" for sequence in sorted(ends)), len(ends)) if ends else None


def _choose_silhouette(track: Track) -> list[str]:
    best = track.looks.order_by("-merit", "sequence").values_list("sequence", "silhouette").first()
    if best is None or best[0] == track.best_look:
        return []
    track.best_look, track.silhouette = best
    return ["best_look", "silhouette"]
