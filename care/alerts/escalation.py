"""What an escalation came to, from its deliveries alone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils import timezone

from care.models import Alert, Delivery
from care.models.deliveries import OVERDUE_AFTER


@dataclass(frozen=True)
class Escalation:
    told: list[str]  # the contact's channels that took it
    untold: list[str]  # and those that have not
    under_way: bool  # nothing has failed, and it is too soon to say


def escalations(alerts: Iterable[Alert]) -> dict[int, Escalation]:
    escalated, sent = [alert for alert in alerts if alert.escalated_at], defaultdict(list)
    wholes = [alert.whole_id for alert in escalated]
    for delivery in Delivery.objects.filter(alert__in=wholes, event=Delivery.Event.ESCALATED, to_contact=True):
        sent[delivery.alert_id].append(delivery)
    return {alert.pk: _escalation(alert, sent[alert.whole_id]) for alert in escalated}


def _escalation(alert: Alert, deliveries: list[Delivery]) -> Escalation:
    told = sorted({each.to for each in deliveries if each.delivered_at})
    hope = not alert.escalation_announced or any(each.try_at and not each.error for each in deliveries)
    lately = alert.escalated_at is not None and timezone.now() - alert.escalated_at < OVERDUE_AFTER
    return Escalation(
        told, sorted({each.to for each in deliveries} - {*told}), hope and lately and not alert.resolved_at
    )
