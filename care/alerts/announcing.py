"""Decide who is to be told what, each time that an alert sounds, escalates or ends."""

from django.db import transaction
from django.utils import timezone

from care.alerts.duty import phones_on_duty
from care.alerts.transports import TRANSPORTS
from care.doors.exits import note_tested
from care.models import Alert, Channel, Delivery
from care.models.alerts import ESCALATE_AFTER

Event = Delivery.Event


def announce() -> bool:
    """Returns whether anything was announced."""
    announced = False
    with transaction.atomic():
        for alert in Alert.objects.raised().filter(finished=False).select_for_update(no_key=True, skip_locked=True):
            if event := _news(alert):
                alert.save(update_fields=["announced", "escalated_at", "escalation_announced", "finished"])
                _tell(alert, event)
                announced = True
    return announced


def _news(alert: Alert) -> Event | None:
    now, ring, before = timezone.now(), alert.ring, alert.announced
    if not before:
        note_tested(alert)
        alert.announced = ring or "quiet"
        return Event.RAISED
    if alert.resolved_at:
        alert.finished = True
        return Event.RESOLVED
    if not (alert.claimed_at or alert.snoozed or alert.escalated_at) and now - alert.raised_at >= ESCALATE_AFTER:
        alert.escalated_at = now
    if alert.escalated_at and not alert.escalation_announced:
        alert.announced, alert.escalation_announced = ring or before, True
        return Event.ESCALATED
    if ring and ring != before:
        alert.announced = ring
        return Event.REPEATED
    return None


def _tell(alert: Alert, event: Event) -> None:
    """A message that is still being retried gives way to the newer one."""
    channels = [channel for channel in Channel.objects.all() if _wants(channel, alert, event)]
    phones = [] if event == Event.RESOLVED else phones_on_duty()
    waiting = alert.deliveries.filter(try_at__isnull=False, attempts__gt=0)
    (waiting if event == Event.RESOLVED else waiting.exclude(event=Event.ESCALATED)).update(try_at=None)
    deliveries = [Delivery(alert=alert, event=event, channel=channel) for channel in channels]
    Delivery.objects.bulk_create(deliveries + [Delivery(alert=alert, event=event, device=phone) for phone in phones])


def _wants(channel: Channel, alert: Alert, event: Event) -> bool:
    if channel.escalation:
        return event == Event.ESCALATED or (event == Event.RESOLVED and alert.escalated_at is not None)
    return event != Event.RESOLVED or TRANSPORTS[channel.kind].wants_resolved
