"""Signing a resident out, and in again. The audit trail never holds a companion's name."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zlib import crc32

from django.utils import timezone

from analysis.errors import UserError
from care import push
from care.doors.turns import in_turn
from care.models import Alert, Outing, Passage, Resident, User
from care.naming import corrections
from care.records import audit

LEAVE_WITHIN = timedelta(minutes=30)  # for a coat, the toilet and the walk to the door
BACK_INDOORS = "Back indoors"  # the place of the sighting that a return makes


@dataclass(frozen=True)
class Plan:
    due_at: datetime
    companion: str = ""
    place: str = ""


def latest_outing(resident: Resident) -> Outing | None:
    return resident.outings.order_by("pk").last()


def stage(outing: Outing | None) -> str:
    """It changes whenever a resident is signed out or in, or the plan changes, so that an old page can be told."""
    if outing is None:
        return "never"
    plan = crc32(repr((outing.due_at.timestamp(), outing.companion, outing.place)).encode())
    return f"{outing.pk} in" if outing.ended_at else f"{outing.pk} out, plan {plan}"


def sign_out(resident: Resident, plan: Plan, by: User, stage_seen: str = "") -> None:
    """If they are already out, only the plan changes: it never covers a second passage."""
    with in_turn():
        latest = latest_outing(resident)
        if latest and not latest.ended_at and plan == Plan(latest.due_at, latest.companion, latest.place):
            return
        _check_stage(latest, stage_seen)
        if stage_seen and stage_seen != stage(latest):
            raise UserError("Someone changed this outing after the page was opened. Save again to replace it.")
        if Alert.objects.open().filter(kind=Alert.Kind.MISSING, resident=resident).exists():
            raise UserError("They are recorded as missing. Record what happened on that alert.")
        _save_plan(resident, plan, by)


def record_gone(resident: Resident, plan: Plan, by: User, passage: Passage | None) -> None:
    """They have gone already, so it covers no passage to come."""
    with in_turn():
        outing, now = _save_plan(resident, plan, by), timezone.now()
        outing.leave_by, outing.asked_at, outing.seen_in = min(outing.leave_by, now), None, None
        if passage:
            Outing.objects.filter(passage=passage).update(passage=None, left_at=None)
            outing.passage, outing.left_at = passage, passage.at
            outing.signed_out_at = min(outing.signed_out_at, passage.at)
        else:
            outing.still_out_at = now
        outing.save()


def sign_in(resident: Resident, by: User, stage_seen: str = "") -> None:
    with in_turn():
        latest = latest_outing(resident)
        if latest and not latest.ended_at:
            _check_stage(latest, stage_seen)
            record_back(resident, by)


def record_back(resident: Resident, by: User) -> None:
    """A carer has them indoors, whether or not they were signed out."""
    with in_turn():
        end_outing(resident, Alert.Outcome.BACK, by)
        audit.note(by, "Recorded as back", resident)
        corrections.seen_just_now(resident, BACK_INDOORS, by)


def end_outing(resident: Resident, outcome: Alert.Outcome, by: User) -> None:
    """`outcome` is for any alert that they are late, or out alone."""
    now = timezone.now()
    Outing.objects.open().filter(resident=resident).update(ended_at=now, asked_at=None, seen_in=None)
    Resident.objects.filter(pk=resident.pk).update(expected_since=now)
    _resolve(resident, outcome, by, Alert.Kind.OVERDUE, Alert.Kind.ALONE)


def say_still_out(outing: Outing, by: User) -> None:
    with in_turn():
        asked = Outing.objects.open().filter(pk=outing.pk, asked_at__isnull=False)
        if asked.update(asked_at=None, seen_in=None, still_out_at=timezone.now()):
            audit.note(by, "Recorded as still out", outing.resident_id)
            push.changed()


def _save_plan(resident: Resident, plan: Plan, by: User) -> Outing:
    now = timezone.now()
    if plan.due_at <= now:
        raise UserError("That time has passed. Choose when they are due back.")
    new = {"signed_out_at": now, "leave_by": min(now + LEAVE_WITHIN, plan.due_at), **vars(plan)}
    outing, made = Outing.objects.update_or_create(
        resident=resident, ended_at=None, defaults=vars(plan), create_defaults=new
    )
    Resident.objects.filter(pk=resident.pk).update(expected_since=now)
    _resolve(resident, Alert.Outcome.EXTENDED, by, Alert.Kind.OVERDUE)
    due = audit.moment(plan.due_at)
    audit.note(by, f"Signed out until {due}" if made else f"Changed an outing to end at {due}", resident)
    push.changed()
    return outing


def _resolve(resident: Resident, outcome: Alert.Outcome, by: User, *kinds: Alert.Kind) -> None:
    alerts = Alert.objects.open().filter(kind__in=kinds, resident=resident)
    alerts.update(resolved_at=timezone.now(), resolved_by=by, outcome=outcome)


def _check_stage(latest: Outing | None, stage_seen: str) -> None:
    if stage_seen and stage_seen.partition(",")[0] != stage(latest).partition(",")[0]:
        raise UserError("They have been signed out or in since that page was opened, so nothing was changed.")
