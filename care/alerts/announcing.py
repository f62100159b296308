"""Decide who is to be told what, each time that an alert sounds, escalates or ends."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from care.alerts.duty import phones_on_duty
from care.alerts.transports import TRANSPORTS
from care.models import Alert, Channel, Delivery, Device
from care.models.alerts import ESCALATE_AFTER

Event = Delivery.Event


def announce() -> bool:
    """Returns whether anything was announced."""
    announced = False
    with transaction.atomic():
        for alert in Alert.objects.raised().filter(finished=False).select_for_update(no_key=True, skip_locked=True):
            if event := _news(alert):
                alert.save(
                    update_fields=["announced", "escalated_at", "escalation_announced", "claim_announced", "finished"]
                )
                _tell(alert, event)
                announced = True
    return announced


def _news(alert: Alert) -> Event | None:
    now, ring, before = timezone.now(), alert.ring, alert.announced
    if not before:
        alert.announced, alert.claim_announced = ring or "quiet", alert.claimed_at is not None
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
    if alert.claimed_at and not alert.claim_announced:
        alert.claim_announced = True
        return Event.CLAIMED
    return None


def _tell(alert: Alert, event: Event) -> None:
    channels = [channel for channel in Channel.objects.all() if _wants(channel, alert, event)]
    phones = phones_on_duty()
    if event in Delivery.QUIET:
        rung = set(alert.deliveries.values_list("device", flat=True))
        phones = [phone for phone in phones if phone.pk in rung]
    _superseded(alert, event).update(try_at=None)
    recipients: list[Channel | Device] = [*channels, *phones]
    Delivery.objects.bulk_create(Delivery.of(event, to, alert=alert) for to in recipients)


def _superseded(alert: Alert, event: Event) -> QuerySet[Delivery]:
    """A message that is still being retried gives way to the newer one. An escalation does only at the end."""
    stale = alert.deliveries.waiting().filter(Q(attempts__gt=0) | Q(event=Event.REPEATED))
    if event == Event.CLAIMED:
        return stale.filter(device__isnull=False)
    return stale if event == Event.RESOLVED else stale.exclude(event=Event.ESCALATED, channel__isnull=False)


def _wants(channel: Channel, alert: Alert, event: Event) -> bool:
    if channel.escalation:
        return event == Event.ESCALATED or (event == Event.RESOLVED and alert.escalation_announced)
    return TRANSPORTS[channel.kind].wants_resolved if event == Event.RESOLVED else event != Event.CLAIMED
