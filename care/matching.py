"""A track's result, as a function of its set of looks."""

from uuid import UUID

from django.utils import timezone

from analysis.certainty import Certainty
from analysis.method import Descriptors, Method
from care.blobs import from_blob, to_blob
from care.gallery import Residents
from care.models import Site, Track
from care.template_list import RecentTracks

SHOWN = 3
LOOKS_FROM_EACH_END = 60  # someone who sits for hours is judged by how they came in, and by how they look now


class Matcher:
    """Holds what a worker has learned from the database. It is only ever a copy."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self._revision: UUID | None = None

    def refresh(self) -> None:
        revision = Site.get().gallery_revision
        if revision != self._revision:
            self._residents, self._recent = Residents(self.method), RecentTracks(self.method)
            self._revision = revision
        self._recent.refresh()

    def decide(self, track: Track) -> list[str]:
        """Sets the result on a locked track, and returns the names of the fields to save."""
        changed = _choose_silhouette(track)
        descriptors = self._descriptors(track)
        if descriptors is None:
            return changed
        template = self.method.template(descriptors)
        track.template, track.template_rows = to_blob(template), len(template)
        track.template_version, track.template_at = self.method.version, timezone.now()
        track.similar = self._recent.most_similar(track.id, descriptors, SHOWN)
        verdict, ids = self._residents.identify(descriptors), self._residents.ids
        track.ranking = [(ids[i], round(float(verdict.scores[i]), 3)) for i in verdict.ranking[:SHOWN]]
        if track.certainty != Certainty.CONFIRMED:
            track.certainty = verdict.certainty
            track.resident_id = track.ranking[0][0] if verdict.certainty == Certainty.PROBABLY else None
        template_fields = ["template", "template_rows", "template_version", "template_at"]
        return [*changed, *template_fields, "similar", "ranking", "certainty", "resident"]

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
