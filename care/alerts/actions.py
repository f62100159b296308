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


def snooze(alert: Alert, by: User) -> None:
    subject = snoozable(alert)
    if subject is None:
        raise UserError("This alert cannot be snoozed. Claim it, and it stays quiet for five minutes.")
    with transaction.atomic():
        _change(alert, by, "Snoozed", {}, snoozed_until=timezone.now() + SNOOZE)
        snooze_subject(subject, by)


def snooze_subject(subject: Resident | Door, by: User, on: bool = True) -> None:
    """A snoozed resident may leave alone, and a snoozed door does not fire for just anyone."""
    subject.snoozed_until = timezone.now() + SNOOZE if on else None
    subject.save(update_fields=["snoozed_until"])
    resident, what = (subject, "a resident") if isinstance(subject, Resident) else (None, subject.name)
    audit.note(by, f"Snoozed {what} for 15 minutes" if on else f"Ended the snooze of {what}", resident)
    push.changed()


def _change(alert: Alert, by: User, verb: str, unless_done: dict[str, None], **values: object) -> None:
    if Alert.objects.open().filter(pk=alert.pk, **unless_done).update(**values):
        audit.note(by, f"{verb} alert {alert.pk}", alert.resident_id)
        push.changed()
