"""What may be a missing resident: the exits and the unnamed sightings since they were last named."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Case, Expression, FloatField, Q, QuerySet, Value, When
from django.db.models.expressions import RawSQL
from django.utils import timezone

from analysis.colour_words import COLOUR_WORDS, MISTAKEN_FOR
from care.models import Alert, Passage, Resident, Track
from care.records.history import might_be

LOOK_BACK = timedelta(hours=12)  # for someone who has never been named
COLOURS = COLOUR_WORDS  # for the form, which may not import `analysis`
FIT = "jsonb_path_query_first(ranking, 'strict $[*] ? (@[0] == $id)[1]', jsonb_build_object('id', %s::int))::float"


@dataclass(frozen=True)
class Finding:
    resident: Resident
    since: datetime

    @classmethod
    def after(cls, resident: Resident, last: Track | None, since: datetime | None = None) -> "Finding":
        return cls(resident, since or (last.started_at if last else timezone.now() - LOOK_BACK))

    def exits(self) -> QuerySet[Passage]:
        """Also those that raised no alert. No later name hides one that is unresolved."""
        unresolved = list(Alert.objects.open().values_list("pk", flat=True))
        wanted = Q(alert__at__gte=self.since) | Q(alert__id__in=unresolved)
        passages = Passage.objects.filter(wanted, way=Passage.Way.OUT, mistaken=False).select_related("alert", "track")
        return passages.defer("track__template", "track__silhouette").order_by("-alert__at", "pk")

    def sightings(self, colour: str = "", wheelchair: bool | None = None) -> QuerySet[Track]:
        """Best fit first. What a carer knows only reorders the poorer fits: two cameras may word a colour apart."""
        doubtful = [Track.Certainty.UNIDENTIFIED, Track.Certainty.MIGHT_BE]
        tracks = Track.objects.shown().filter(certainty__in=doubtful, visitor=False)
        begun_before = Q(started_at__lt=self.since, seen_at__gte=self.since)
        ongoing = tracks.filter(begun_before, started_at__gte=self.since - LOOK_BACK).values_list("id", flat=True)
        tracks = tracks.filter(Q(started_at__gte=self.since) | Q(id__in=list(ongoing)))
        tracks = tracks.exclude(denied__contains=[self.resident.pk])
        likely = might_be(self.resident) | Q(ranking__0__0=self.resident.pk, ranking__0__1__gt=0)
        against = Case(When(likely, then=-1), default=_against_colour(colour) + _against_wheelchair(wheelchair))
        fit = RawSQL(FIT, [self.resident.pk], FloatField())
        return tracks.order_by(against, fit.desc(nulls_last=True), "ruled_out", "-started_at", "id")


def _against_colour(colour: str) -> Expression:
    """0 if it agrees, 1 if it may, as in the dark, and 2 if not."""
    if not colour:
        return Value(0)
    near = MISTAKEN_FOR[colour]
    agrees, may = Q(top=colour) | Q(bottom=colour), Q(top__in=[*near, ""]) | Q(bottom__in=near)
    return Case(When(agrees, then=0), When(may, then=1), default=2)


def _against_wheelchair(wheelchair: bool | None) -> Expression:
    """As for a colour. Someone who sits still may be in any chair."""
    if wheelchair is None:
        return Value(0)
    return Case(When(~Q(posture="standing"), wheelchair=False, then=1), When(wheelchair=wheelchair, then=0), default=2)
