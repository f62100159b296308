"""What may be a missing resident: the exits and the unnamed sightings since they were last named."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import FloatField, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from analysis.colour_words import COLOUR_WORDS, MISTAKEN_FOR
from care.models import Alert, Passage, Resident, Track

LOOK_BACK = timedelta(hours=12)  # for someone who has never been named
COLOURS = COLOUR_WORDS  # for the form, which may not import `analysis`
MOST_EXITS = 200
FIT = "jsonb_path_query_first(ranking, 'strict $[*] ? (@[0] == $id)[1]', jsonb_build_object('id', %s::int))::float"


@dataclass(frozen=True)
class Finding:
    resident: Resident
    since: datetime

    @classmethod
    def after(cls, resident: Resident, last: Track | None, since: datetime | None = None) -> "Finding":
        return cls(resident, since or (last.started_at if last else timezone.now() - LOOK_BACK))

    def exits(self) -> list[Passage]:
        """Also those that raised no alert. No filter hides one, nor does a later name hide one that is unresolved."""
        unresolved = list(Alert.objects.open().values_list("pk", flat=True))
        wanted = Q(alert__at__gte=self.since) | Q(alert__id__in=unresolved)
        passages = Passage.objects.filter(wanted, way=Passage.Way.OUT, mistaken=False).select_related("alert", "track")
        return list(passages.defer("track__template", "track__silhouette").order_by("-alert__at")[:MOST_EXITS])

    def sightings(self, colour: str = "", wheelchair: bool | None = None) -> QuerySet[Track]:
        """Best fit first. A filter keeps those that it cannot judge, such as sightings in the dark."""
        doubtful = [Track.Certainty.UNIDENTIFIED, Track.Certainty.MIGHT_BE]
        tracks = Track.objects.shown().filter(certainty__in=doubtful, visitor=False)
        begun_before = Q(started_at__lt=self.since, seen_at__gte=self.since)
        ongoing = tracks.filter(begun_before, started_at__gte=self.since - LOOK_BACK).values_list("id", flat=True)
        tracks = tracks.filter(Q(started_at__gte=self.since) | Q(id__in=list(ongoing)))
        tracks = tracks.exclude(denied__contains=[self.resident.pk])
        if colour:
            near = [colour, *MISTAKEN_FOR[colour]]
            tracks = tracks.filter(Q(top__in=[*near, ""]) | Q(bottom__in=near))
        if wheelchair is not None:
            tracks = (
                tracks.exclude(posture="standing", wheelchair=False) if wheelchair else tracks.filter(wheelchair=False)
            )
        fit = RawSQL(FIT, [self.resident.pk], FloatField())
        return tracks.order_by(fit.desc(nulls_last=True), "ruled_out", "-started_at", "id")
