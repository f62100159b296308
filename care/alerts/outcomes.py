"""Resolving an alert. Whatever the outcome says is made true in the records too."""

from django.utils import timezone

from analysis.errors import UserError
from care import push
from care.alerts.parts import part_about, passages_of
from care.doors import outings
from care.doors.outings import Plan
from care.doors.turns import in_turn
from care.intake.events import locked_tracks
from care.models import Alert, Passage, Resident, Track, User
from care.naming import corrections
from care.naming.labels import candidates
from care.records import audit

Kind, Outcome = Alert.Kind, Alert.Outcome

OUTCOMES = {
    Kind.EXIT: (
        Outcome.BROUGHT_BACK,
        Outcome.WENT_OUT,
        Outcome.MAY_LEAVE,
        Outcome.NOT_A_RESIDENT,
        Outcome.NOBODY,
        Outcome.MISSING,
    ),
    Kind.ALONE: (Outcome.ACCOMPANIED, Outcome.BROUGHT_BACK, Outcome.MISSING),
    Kind.GARDEN: (Outcome.SAFE, Outcome.NOT_A_RESIDENT, Outcome.NOBODY, Outcome.MISSING),
    Kind.OVERDUE: (Outcome.BACK, Outcome.EXTENDED, Outcome.MISSING),
    Kind.MISSING: (Outcome.BACK, Outcome.WENT_OUT),
    Kind.UNSEEN: (Outcome.SAFE, Outcome.WENT_OUT, Outcome.MISSING),
    Kind.FAULT: (Outcome.REPORTED,),
}
WITH_PLAN = (Outcome.WENT_OUT, Outcome.EXTENDED)
OF_A_RESIDENT = (*WITH_PLAN, Outcome.BROUGHT_BACK, Outcome.BACK, Outcome.MAY_LEAVE, Outcome.MISSING)


def offered(alert: Alert) -> list[Alert.Outcome]:
    free = Resident.objects.filter(staff=False, may_leave_alone=True)
    return [each for each in OUTCOMES[Kind(alert.kind)] if each != Outcome.MAY_LEAVE or free.exists()]


def resolve(
    alert: Alert, outcome: str, note: str, by: User, resident: Resident | None = None, plan: Plan | None = None
) -> bool:
    """Returns False if the alert stays open, for someone else who left at the same time."""
    now, resident = timezone.now(), alert.resident or (resident if outcome in OF_A_RESIDENT else None)
    with in_turn():
        whole = Alert.objects.open().select_for_update(no_key=True).filter(pk=alert.pk).first()
        if whole is None:
            raise UserError("This alert was resolved a moment ago, so what you entered was NOT recorded.")
        if outcome in OF_A_RESIDENT and resident is None:
            raise UserError("Choose who it was.")
        locked_tracks(whole.passages.values_list("track", flat=True))  # In the workers' order, before any is corrected.
        part = part_about(whole, resident, outcome == Outcome.WENT_OUT) if resident else whole
        facts = {"resolved_by": by, "resolved_at": now, "outcome": outcome, "note": note, "resident": resident}
        Alert.objects.filter(pk=part.pk).update(**facts)
        audit.note(by, f"Resolved alert {part.pk}", resident, Outcome(outcome).label)
        if resident:
            _record_for(resident, part, outcome, plan, by)
        elif outcome == Outcome.NOT_A_RESIDENT:
            _call_visitors(part, by)
        elif outcome == Outcome.NOBODY:  # It leaves their day. The register still counts it, lest that is wrong.
            part.passages.filter(outing=None).update(mistaken=True)
        push.changed()
    return part == whole


def _record_for(resident: Resident, alert: Alert, outcome: str, plan: Plan | None, by: User) -> None:
    Resident.objects.filter(pk=resident.pk).update(expected_since=timezone.now())
    # Nobody has seen a missing resident, so that outcome confirms no sighting.
    passage = None if outcome == Outcome.MISSING else _name_leaver(alert, resident, outcome, by)
    if outcome in WITH_PLAN:
        assert plan
        outings.record_gone(resident, plan, by, passage)
    elif outcome in (Outcome.BROUGHT_BACK, Outcome.BACK):
        outings.record_back(resident, by)
    elif outcome == Outcome.MISSING:
        _raise_missing(resident, alert, by)
    elif outcome == Outcome.MAY_LEAVE and not resident.may_leave_alone:
        raise UserError(f"{resident.name} must not leave alone.")


def _name_leaver(alert: Alert, resident: Resident, outcome: str, by: User) -> Passage | None:
    """Returns the passage that is likeliest to be theirs. It is confirmed only if it cannot be their companion's."""
    passages = passages_of(alert)
    theirs = [each for each in passages if resident.pk in candidates(each.track)]
    known = theirs or (passages if outcome in (Outcome.BROUGHT_BACK, Outcome.MAY_LEAVE) else [])
    if len(known) == 1 and known[0].alone and not (known[0].track.confirmed_by_id or known[0].track.erased):
        corrections.confirm(known[0].track, resident, by)
    return next(iter(theirs or [each for each in passages if not each.quiet]), None)


def _raise_missing(resident: Resident, alert: Alert, by: User) -> None:
    """An alert of its own keeps them at the top of the board until they are found, and tells the contact."""
    outings.end_outing(resident, Outcome.MISSING, by)
    now = timezone.now()
    facts = {"at": alert.at, "subject": alert.subject, "raised_at": now, "escalated_at": now}
    facts |= {"claimed_by": by, "claimed_at": now}
    Alert.objects.get_or_create(kind=Kind.MISSING, resident=resident, resolved_at=None, defaults=facts)


def _call_visitors(alert: Alert, by: User) -> None:
    """Staff keep their names, and so does a resident who was free to go. Nothing is learned from a merged pair."""
    for passage in passages_of(alert):
        track = passage.track
        if track.hidden or (passage.quiet and track.resident_id):
            continue
        if track.certainty == Track.Certainty.CONFIRMED:
            raise UserError("A carer has confirmed that it was a resident. If not, tap “Say who it was” first.")
        corrections.call_visitor(track, by, on_all=passage.alone)
