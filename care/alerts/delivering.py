"""Send each delivery until it gets through."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from care import push
from care.alerts.notices import notices
from care.alerts.transports import TRANSPORTS, web_push
from care.alerts.transports.message import Gone, Message, SendFailed
from care.doors.lingering import NEWS_FOR
from care.models import Channel, Delivery, Device, Site
from care.naming.labels import candidates, label, resident_names

FIRST_RETRY_S, LAST_RETRY_S = 2, 120
GIVE_UP_AFTER = timedelta(hours=12)
TEST_ATTEMPTS = 3
LEASE = timedelta(seconds=45)  # if the sender dies, it is tried again after this


def test_channel(channel: Channel) -> None:
    Delivery.objects.create(event=Delivery.Event.TEST, channel=channel)


def take_due(most: int) -> list[int]:
    with transaction.atomic():
        due = Delivery.objects.filter(try_at__lte=timezone.now()).order_by("attempts", "pk")
        ids = list(due.select_for_update(skip_locked=True).values_list("pk", flat=True)[:most])
        if ids:
            Delivery.objects.filter(pk__in=ids).update(try_at=timezone.now() + LEASE, attempts=F("attempts") + 1)
    return ids


def deliver(delivery_id: int) -> None:
    delivery = Delivery.objects.filter(pk=delivery_id).select_related("alert", "channel", "device").first()
    if delivery is None:
        return
    now, row = timezone.now(), Delivery.objects.filter(pk=delivery_id)
    channel, phone = Channel.objects.filter(pk=delivery.channel_id or 0), Device.objects.filter(deliveries=delivery)
    if delivery.lingering_id and now - delivery.created_at > NEWS_FOR:
        row.update(try_at=None)
        return
    phone.filter(unanswered_since=None).update(unanswered_since=now)
    try:
        if delivery.channel:
            TRANSPORTS[delivery.channel.kind].send(delivery.channel, _message(delivery))
        elif delivery.device:
            web_push.send(delivery.device, _message(delivery))
    except SendFailed as error:
        why, is_test = str(error)[:200], delivery.event == Delivery.Event.TEST
        over = now - delivery.created_at > GIVE_UP_AFTER or (is_test and delivery.attempts >= TEST_ATTEMPTS)
        wait = timedelta(seconds=min(FIRST_RETRY_S * 2 ** min(delivery.attempts - 1, 10), LAST_RETRY_S))
        row.update(error=why)
        row.filter(try_at__isnull=False).update(try_at=None if over or isinstance(error, Gone) else now + wait)
        channel.update(error=why, failing_since=Coalesce("failing_since", Value(now)))
        if isinstance(error, Gone):
            phone.update(on_duty_until=None)
    else:
        row.update(try_at=None, error="", sent_at=now, **({"delivered_at": now} if delivery.channel else {}))
        channel.update(error="", failing_since=None)
    push.changed()


def acknowledge(key: UUID) -> bool:
    """A phone has shown the message."""
    now = timezone.now()
    if not Delivery.objects.filter(key=key, device__isnull=False, delivered_at=None).update(delivered_at=now):
        return False
    Device.objects.filter(deliveries__key=key).update(reached_at=now, unanswered_since=None)
    push.changed()
    return True


def _message(delivery: Delivery) -> Message:
    key, event, home = str(delivery.key), Delivery.Event(delivery.event), Site.get().name
    if lingering := delivery.lingering:
        title, detail = f"Someone is waiting at {lingering.door}", f"{label(lingering.track, resident_names())}."
        return Message(key, event, home, title, detail, lingering.at, None, event, candidates(lingering.track))
    if delivery.alert is None:
        return Message(key, event, home, "Test alert", "Alerts can reach you here.", delivery.created_at)
    alert, (notice,) = delivery.alert, notices([delivery.alert])
    title = {Delivery.Event.ESCALATED: "Escalated: ", Delivery.Event.RESOLVED: "Resolved: "}.get(event, "")
    title += notice.title
    return Message(key, event, home, title, notice.detail, alert.at, alert.pk, alert.kind, notice.residents)
