"""What ends an enrolment that a carer's answer made, and whose are still on trial."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.keeping import LOOK_HOURS
from care.models import Answer, Resident, Site, Template, Track
from care.naming.rejudging import judge_later
from care.records import audit


def on_trial() -> QuerySet[Answer]:
    """Those that have enrolled someone, and that no second carer has borne out. Doors must not trust them."""
    return Answer.objects.filter(pk__in=Template.objects.values("answer"), seconds=None)


def take_back(answers: QuerySet[Answer], by: audit.Actor, why: str) -> None:
    """With their enrolments, and what was learned since, which may have been learned of the wrong person."""
    enrolled = list(Resident.objects.filter(templates__answer__in=answers).distinct())
    seconded = answers.filter(bears_out__isnull=False).exists()
    answers.delete()
    for resident in enrolled:
        resident.templates.filter(learned=True).delete()
        judge_later(Track.objects.filter(Q(resident=resident) | Q(claim__person=resident.pk), listed_in__isnull=False))
        audit.note(by, "Removed an enrolment that a carer's answer had made", resident, why)
    if enrolled:
        Site.set(outfit_metric=None)
    if enrolled or seconded:
        Site.gallery_changed()


def after_word(track: Track, by: audit.Actor) -> None:
    """A word on this sighting has been said or undone. No answer outlives one that contradicts it."""
    confirmed = track.resident_id if track.certainty == Track.Certainty.CONFIRMED else None
    fallen = Q(track=track) & ~Q(resident=confirmed or 0)
    if track.word_on_all and track.occupant is not None:
        against = Q(resident__in=track.denied)
        if track.visitor or confirmed:
            against = Q(resident__isnull=False) & ~Q(resident=confirmed or 0)
        fallen |= Q(track__occupant=track.occupant) & against
    take_back(Answer.objects.filter(fallen), by, f"Sighting {track} was corrected.")
    mistaken = Template.objects.filter(source=track, answer__isnull=False).exclude(resident=track.resident_id)
    for template in mistaken.only("answer", "resident"):
        if template.resident_id in track.denied or track.visitor or confirmed:
            take_back(Answer.objects.filter(pk=template.answer_id or 0), by, f"Sighting {track} was corrected.")


def forget_old() -> None:
    old = Answer.objects.filter(at__lt=timezone.now() - timedelta(hours=LOOK_HOURS))
    old.filter(templates=None, bears_out=None).delete()
