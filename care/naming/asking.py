"""A worker's side of “Who is this?”: weigh the answers, enrol from them, and choose the next questions."""

from itertools import islice
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.register.asking import Asking
from care import push
from care.doors.roll import read_roll
from care.intake.events import locked_tracks
from care.models import Answer, Look, Question, Resident, Site, Template, Track
from care.naming import answers
from care.naming.matching import Matcher
from care.naming.register_copy import this_transaction
from care.records import audit
from care.residents.enrolment import template_from, usable_looks

MOST_QUESTIONS = 30


def ask(matcher: Matcher) -> None:
    """It enrols from one answer at a time, since the next must be weighed against that enrolment."""
    answers.forget_old()
    for answer in Answer.objects.filter(weighed=False, track__listed_in__isnull=False).order_by("pk"):
        if asking := _asking(matcher):
            _weigh(asking, answer)
        if asking := _asking(matcher):
            _enrol(asking, answer.pk)
    if asking := _asking(matcher):
        for pk in list(_enrolling().values_list("pk", flat=True)):
            _enrol(asking, pk)
    _rewrite(_asking(matcher))


def _asking(matcher: Matcher) -> Asking | None:
    matcher.refresh()
    return matcher.asking(read_roll())


@transaction.atomic
def _weigh(asking: Asking, answer: Answer) -> None:
    """Its question may have been a minute old, so it is put to the body once more."""
    assert answer.track_id
    assert answer.resident_id
    tracks, row = locked_tracks([answer.track_id]), Answer.objects.filter(pk=answer.pk)
    if not row.filter(weighed=False).update(weighed=True) or tracks[0].queried:
        return
    first = answers.on_trial().filter(resident=answer.resident_id).exclude(by=answer.by_id).first()
    if asking.doubt(answer.track_id, answer.resident_id):
        doubted = {"queried": True, "teaches": False, "needs_judging": True, "listed_in": this_transaction()}
        Track.objects.filter(pk=answer.track_id).update(**doubted)
    elif first and asking.bears_out(answer.track_id, answer.resident_id):
        row.update(bears_out=first)
        audit.note(answer.by, "Bore out another carer's answer, so doors trust the enrolment", answer.resident_id)
        Site.gallery_changed()


def _enrolling() -> QuerySet[Answer]:
    """Those whose resident has authority on record, and no other enrolment."""
    theirs = Template.objects.filter(resident=OuterRef("resident"), learned=False)
    other = theirs.filter(Q(answer=None) | ~Q(answer=OuterRef("pk")))
    standing = Answer.objects.filter(weighed=True, track__listed_in__isnull=False, track__queried=False)
    return standing.filter(~Exists(other), resident__staff=False).exclude(resident__basis="").order_by("pk")


def _enrol(asking: Asking, pk: int) -> None:
    if not (answer := _enrolling().filter(pk=pk).select_related("track").first()) or not answer.track:
        return
    measured = _measured(Track.objects.filter(occupant=answer.track.occupant or 0, enrolment=None))
    keys = asking.enrolling(answer.track.id, timezone.now().timestamp(), measured, answer.templates.count())
    if not keys:
        return
    with transaction.atomic():  # A correction locks its track first, and withdrawing locks the resident.
        tracks = locked_tracks([answer.track.id, *(id for id in measured if id in keys)])
        resident = Resident.objects.select_for_update(no_key=True).filter(pk=answer.resident_id or 0).first()
        if not (resident and resident.has_authority and _enrolling().filter(pk=pk).exists()):
            return
        had = answer.templates.exists()
        for track in tracks:
            corrected = track.visitor or track.denied or track.resident_id not in (None, resident.pk)
            fresh = track.id in keys and not Template.objects.filter(source=track).exists()
            if fresh and (track == answer.track or not corrected) and (looks := usable_looks(resident, [track])):
                template_from(track, looks, resident, answer=answer)
        if not had and answer.templates.exists():
            audit.note(answer.by, f"Enrolled by naming sighting {answer.track}", resident)
    push.changed()


def _measured(tracks: QuerySet[Track]) -> set[UUID]:
    has_looks = Exists(Look.objects.filter(track=OuterRef("pk"), enrols=True))
    return set(tracks.filter(has_looks).values_list("id", flat=True))


def _rewrite(asking: Asking | None) -> None:
    trials = set(answers.on_trial().values_list("resident", flat=True))
    measured = _measured(Track.objects.filter(occupant__isnull=False, resident=None))
    found = (
        list(islice(asking.questions(timezone.now().timestamp(), trials, measured), MOST_QUESTIONS)) if asking else []
    )
    with transaction.atomic():
        Question.take_turn()
        kept = Track.objects.filter(id__in=[str(each.key) for each in found], erased=False)
        tracks: set[object] = set(kept.values_list("id", flat=True))
        had = Question.objects.all().delete()[0]
        Question.objects.bulk_create(
            Question(
                each.occupant,
                place,
                track_id=str(each.key),
                likeliest=each.likeliest,
                doubts=each.doubts,
                checks_id=each.checks,
            )
            for place, each in enumerate(found)
            if each.key in tracks
        )
    if bool(had) != bool(found):
        push.changed()
