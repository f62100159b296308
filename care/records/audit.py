"""Who looked at what, and who changed what."""

from datetime import timedelta

from django.utils import timezone

from care.models import AuditEntry, Resident, User

ONE_VIEW = timedelta(minutes=10)  # a live page rereads itself every few seconds
EXPORTED = "Exported all that is held"
COMMAND_LINE = "the command line"

Actor = User | str


def note(who: Actor, action: str, resident: Resident | int | None = None, detail: str = "") -> None:
    AuditEntry.objects.create(who=str(who), action=action[:400], resident_id=_id(resident), detail=detail)


def note_view(who: Actor, what: str, resident: Resident | int | None = None) -> None:
    action, recent = f"Viewed {what}"[:400], AuditEntry.objects.filter(at__gt=timezone.now() - ONE_VIEW)
    if not recent.filter(who=str(who), action=action, resident=_id(resident)).exists():
        note(who, action, resident)


def _id(resident: Resident | int | None) -> int | None:
    return resident.pk if isinstance(resident, Resident) else resident
