"""“Who is this?”, as carers meet it. A worker chooses the questions, and follows up the answers (`asking.py`)."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.errors import UserError
from analysis.questions import ROUND_EVERY_S, ROUND_QUESTIONS, Why
from care import push, queue
from care.models import Answer, Question, Resident, Track, User
from care.naming import answers, corrections
from care.naming.labels import resident_names
from care.records import audit

CLOSED = "Nothing was changed: that question is closed. To change a name, open the sighting in the history."
REASONS = {
    Why.UNLIKE: "Their height and build do not fit {name}.",
    Why.LIKE_ANOTHER: "Their height and build fit {other} far better.",
    Why.SEEN_ELSEWHERE: "Someone else has been named {name} today, and they cannot be one person.",
    Why.WALKS: "They were on foot, and {name} is recorded as unable to walk.",
}


@dataclass(frozen=True)
class Query:
    """What a carer is told of an answer that the body contradicts."""

    reason: str
    overturns: str  # the name of a resident whose enrolment goes, if they insist


def open_to(carer: User) -> QuerySet[Question]:
    """Nobody is asked twice about one occupant, nor to bear out their own answer."""
    said = Answer.objects.filter(track__occupant=OuterRef("occupant"))
    settled = said.filter(Q(by=carer) | Q(resident__isnull=False) | Q(track__visitor=True))
    own = answers.on_trial().filter(by=carer, resident=OuterRef("checks"))
    return Question.objects.filter(~Exists(settled), ~Exists(own), track__hidden=False, track__erased=False)


def a_round(carer: User) -> QuerySet[Question]:
    return open_to(carer).select_related("track").defer("track__template", "track__silhouette")[:ROUND_QUESTIONS]


def round_is_due() -> bool:
    return not Answer.objects.filter(at__gt=timezone.now() - timedelta(seconds=ROUND_EVERY_S)).exists()


def name(track: Track, resident: Resident, by: User, insisted: bool = False) -> Query | None:
    """Unless they have `insisted`, an answer that is queried changes nothing."""
    with transaction.atomic():
        doubt = _take(track, by).doubts.get(str(resident.pk))
        if doubt and not insisted:
            return _query(resident, *doubt)
        corrections.confirm(track, resident, by, on_all=True, queried=bool(doubt))
        Answer.objects.create(track=track, resident=resident, by=by)
        if doubt:
            audit.note(by, f"Kept to the name on sighting {track}, which its body contradicts", resident)
            overturned = answers.on_trial().filter(resident=doubt[1] or 0)
            answers.take_back(overturned, by, f"The name given to sighting {track} contradicts it.")
    transaction.on_commit(lambda: queue.send("ask"))
    return None


def say_no_resident(track: Track, by: User) -> None:
    with transaction.atomic():
        contradicted = answers.on_trial().filter(resident=_take(track, by).checks_id or 0)
        corrections.call_visitor(track, by, on_all=True)
        answers.take_back(contradicted, by, f"Sighting {track} fits it, and is of no resident.")
        Answer.objects.create(track=track, by=by, weighed=True)


def say_unsure(track: Track, by: User) -> None:
    """Other carers are still asked."""
    with transaction.atomic():
        _take(track, by)
        Answer.objects.create(track=track, by=by, weighed=True)
        audit.note(by, f"Could not say who is in sighting {track}")
    push.changed()


def _take(track: Track, by: User) -> Question:
    """Of two carers who answer at once, one waits here, and then finds it closed."""
    Question.take_turn()
    now = Track.objects.filter(pk=track.pk, confirmed_by=None, erased=False).values("occupant")
    if not (question := open_to(by).filter(occupant__in=now).first()):
        raise UserError(CLOSED)
    return question


def _query(resident: Resident, why: Why, against: int | None) -> Query:
    names = resident_names()
    other = names.get(against or 0, "someone else who is enrolled")
    overturns = other if answers.on_trial().filter(resident=against or 0).exists() else ""
    return Query(REASONS[why].format(name=names.get(resident.pk, resident.name), other=other), overturns)
