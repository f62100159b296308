"""Who looked at what, and who changed what."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from care.models import AuditEntry, Resident, User
from care.records import spreadsheet

ONE_VIEW = timedelta(minutes=10)  # a live page rereads itself every few seconds
COMMAND_LINE = "the command line"
COLUMNS = ("When", "Who", "What", "About", "Detail")

Actor = User | str


def note(who: Actor, action: str, resident: Resident | int | None = None, detail: str = "") -> None:
    """Only the `detail` may name a resident, or hold what someone has typed about one."""
    name = resident and Resident.objects.filter(pk=_id(resident) or 0).values_list("name", flat=True).first()
    about = {"resident_id": _id(resident), "about": name} if name else {}
    AuditEntry.objects.create(who=str(who), action=action[:400], detail=detail, **about)


def note_view(who: Actor, what: str, resident: Resident | int | None = None) -> None:
    _note_unless_recent(who, f"Viewed {what}", resident)


def moment(at: datetime) -> str:
    """A time as an entry gives it: the home's, with the zone that tells the two 01:30s of October apart."""
    local = timezone.localtime(at)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def csv(entries: QuerySet[AuditEntry]) -> Iterator[str]:
    """Newest first."""
    yield spreadsheet.heading(COLUMNS)
    rest = entries = entries.order_by("-pk")
    while some := list(rest[: spreadsheet.ROWS_AT_A_TIME]):
        yield spreadsheet.csv_text((each.at, each.who, each.action, each.about, each.detail) for each in some)
        rest = entries.filter(pk__lt=some[-1].pk)


def _note_unless_recent(who: Actor, action: str, resident: Resident | int | None = None) -> None:
    recent = AuditEntry.objects.filter(at__gt=timezone.now() - ONE_VIEW)
    if not recent.filter(who=str(who), action=action[:400], resident=_id(resident)).exists():
        note(who, action, resident)


def _id(resident: Resident | int | None) -> int | None:
    return resident.pk if isinstance(resident, Resident) else resident


@receiver(user_logged_in)
def _logged_in(user: User, **_: Any) -> None:
    note(user, "Logged in")


@receiver(user_logged_out)
def _logged_out(user: User | None, **_: Any) -> None:
    if user:
        note(user, "Logged out")


@receiver(user_login_failed)
def _failed_to_log_in(credentials: dict[str, str], **_: Any) -> None:
    """A name that is nobody's is not kept: it may be a password in the wrong box."""
    user = User.objects.filter(username=credentials.get("username", "")).first()
    _note_unless_recent(user or "an unknown login", "Failed to log in")
