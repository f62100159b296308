"""A snooze covers what happens while it lasts, however late the news of that comes."""

from datetime import datetime, timedelta

SNOOZE = timedelta(minutes=15)  # for an errand, and too short to be forgotten


def covers(snoozed_until: datetime | None, at: datetime) -> bool:
    return snoozed_until is not None and snoozed_until - SNOOZE <= at < snoozed_until
