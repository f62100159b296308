"""What carers do with an open alert, short of resolving it."""

from django.db import transaction
from django.utils import timezone

from analysis.errors import UserError
from care import push
from care.doors.snoozes import SNOOZE
from care.models import Alert, Door, Resident, User
from care.records import audit


def claim(alert: Alert, by: User) -> None:
    """The first to tap has it."""
    _change(alert, by, "Claimed", {"claimed_at": None}, claimed_by=by, claimed_at=timezone.now())
    alert.refresh_from_db()
    if alert.claimed_by != by:
        raise UserError(f"{alert.claimed_by} had already claimed that alert.")


def escalate(alert: Alert, by: User) -> None:
    _change(alert, by, "Escalated", {"escalated_at": None}, escalated_at=timezone.now())


def snoozable(alert: Alert) -> Resident | Door | None:
    """A door only if nobody who must not leave alone can have gone through it."""
    if alert.kind != Alert.Kind.EXIT:
        return alert.resident if alert.kind == Alert.Kind.UNSEEN else None
    if alert.harmless:
        return alert.door
    named = {passage.track.resident for passage in alert.passages.all()}
    return named.pop() if len(named) == 1 else None


def subject_key(subject: Resident | Door | None) -> str:
    """By which a button says whom it snoozes."""
    return f"{subject._meta.model_name} {subject.pk}" if subject else ""


def snooze(alert: Alert, by: User, key_seen: str | None = None) -> None:
    subject = snoozable(alert)
    if subject is None:
        raise UserError("This alert cannot be snoozed. Claim it, and it stays quiet for five minutes.")
    if key_seen not in (None, subject_key(subject)):
        raise UserError("Who it was has changed since that page was opened, so nothing was snoozed.")
    with transaction.atomic():
        _change(alert, by, "Snoozed", {}, snoozed_until=timezone.now() + SNOOZE, snoozed_for=subject_key(subject))
        snooze_subject(subject, by)


def end_snooze(alert: Alert, by: User) -> None:
    """Of the alert, and of whatever was snoozed with it."""
    kind, _, pk = alert.snoozed_for.partition(" ")
    with transaction.atomic():
        _change(alert, by, "Ended the snooze of", {"snoozed_until__gt": timezone.now()}, **_woken())
        subject = (Door if kind == "door" else Resident).objects.filter(pk=pk or 0).first()
        if subject and alert.snoozed:
            snooze_subject(subject, by, on=False)


def snooze_subject(subject: Resident | Door, by: User, on: bool = True) -> None:
    """A snoozed resident may leave alone, and a snoozed door does not fire for just anyone."""
    subject.snoozed_until = timezone.now() + SNOOZE if on else None
    subject.save(update_fields=["snoozed_until"])
    if not on:
        snoozed = Alert.objects.open().filter(snoozed_until__gt=timezone.now())
        snoozed.filter(snoozed_for__in=["", subject_key(subject)]).update(**_woken())
    resident, what = (subject, "a resident") if isinstance(subject, Resident) else (None, subject.name)
    audit.note(by, f"Snoozed {what} for 15 minutes" if on else f"Ended the snooze of {what}", resident)
    push.changed()


def _woken() -> dict[str, object]:
    return {"snoozed_until": None, "roused_at": timezone.now()}


def _change(alert: Alert, by: User, verb: str, only_if: dict[str, object], **values: object) -> None:
    still_open = Alert.objects.open().filter(pk=alert.pk)
    if still_open.filter(**only_if).update(**values):
        audit.note(by, f"{verb} alert {alert.pk}", alert.resident_id)
        push.changed()
    elif not still_open.exists():
        raise UserError("That alert has been resolved, so nothing was done.")
