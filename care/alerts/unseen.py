"""Alerts for residents whom nobody has seen for too long."""

from datetime import UTC, datetime, time, timedelta

from django.utils import timezone

from care.models import Alert, Site
from care.records.whereabouts import whereabouts

LONGEST_COUNTED = timedelta(days=30)


def waking_time(since: datetime, until: datetime, quiet_from: time, quiet_until: time) -> timedelta:
    """The time between two moments, less the quiet hours on the home's own clock."""
    since, zone = max(since, until - LONGEST_COUNTED), timezone.get_current_timezone()
    total, day = until - since, timezone.localdate(since) - timedelta(days=1)
    while day <= timezone.localdate(until):
        start = datetime.combine(day, quiet_from, zone).astimezone(UTC)
        end = datetime.combine(day + timedelta(days=quiet_until < quiet_from), quiet_until, zone).astimezone(UTC)
        total -= max(min(end, until) - max(start, since), timedelta())
        day += timedelta(days=1)
    return total


def check_unseen() -> bool:
    """Returns whether any alert changed. Someone whom no camera can name has one only with a limit of their own."""
    now, usual_minutes, changed = timezone.now(), Site.get().unseen_minutes, False
    lasting = {alert.resident_id: alert for alert in Alert.objects.lasting(Alert.Kind.UNSEEN)}
    missing = set(Alert.objects.open().filter(kind=Alert.Kind.MISSING).values_list("resident", flat=True))
    for each in whereabouts():
        resident = each.resident
        since = max(resident.expected_since, each.track.seen_at if each.track else resident.expected_since)
        out = each.outing is not None and each.outing.asked_at is None  # While that is in doubt, they are expected.
        elsewhere = Alert.Outcome.MISSING if resident.pk in missing else Alert.Outcome.WENT_OUT if out else None
        if alert := lasting.get(resident.pk):
            if since > alert.at or elsewhere:
                ending = {"resolved_at": now, "outcome": elsewhere or Alert.Outcome.SEEN}
                Alert.objects.filter(pk=alert.pk, resolved_at=None).update(**ending)
                Alert.objects.filter(pk=alert.pk).update(cause="")
                changed = True
        elif (each.enrolled or resident.unseen_minutes) and not (elsewhere or resident.snoozed):
            limit = timedelta(minutes=resident.unseen_minutes or usual_minutes)
            if waking_time(since, now, resident.quiet_from, resident.quiet_until) > limit:
                facts = {"kind": Alert.Kind.UNSEEN, "resident": resident, "at": since, "raised_at": now}
                changed |= Alert.objects.get_or_create(cause=f"unseen {resident.pk}", defaults=facts)[1]
    return changed
