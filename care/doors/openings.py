"""A keypad's or a fob's word that it has let someone through its door."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from care import queue
from care.models import Alert, ApiToken, Opening, Passage
from care.records import audit

EXCUSES_FOR = timedelta(seconds=20)  # to pull a door open and push a trolley through
REPORT_LAG = timedelta(seconds=2)  # the report may reach the server just after the passage
MOST_A_MINUTE = 30  # more than pass one door; a stuck keypad must not fill the audit trail


class TooOften(Exception):
    pass


def report_opening(keypad: ApiToken) -> Opening:
    assert keypad.door
    now = timezone.now()
    with transaction.atomic():
        ApiToken.objects.select_for_update(no_key=True).filter(pk=keypad.pk).first()  # So that the count is exact.
        if keypad.openings.filter(at__gt=now - timedelta(minutes=1)).count() >= MOST_A_MINUTE:
            raise TooOften(f"A keypad may report {MOST_A_MINUTE} openings a minute.")
        opening = Opening.objects.create(door=keypad.door, keypad=keypad, at=now)
        audit.note(f"{keypad} (API)", f"Reported an opening of {keypad.door}")
    for alert in Alert.objects.pending().filter(door=keypad.door, at__gt=now - REPORT_LAG):
        queue.send("judge_exit", alert.pk, priority=queue.Priority.URGENT)
    return opening


def opening_for(passage: Passage) -> Opening | None:
    """Only the latest counts, so that a code typed twice excuses no more people than a code typed once."""
    times = passage.at - EXCUSES_FOR, passage.at + REPORT_LAG
    latest = Opening.objects.filter(door=passage.door_id or 0, at__range=times).order_by("at").last()
    return latest if latest and latest.keypad_id and latest.passage_id is None else None
