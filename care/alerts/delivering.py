"""The record of each message: what is due, and what became of it."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from care import push
from care.alerts.notices import notices
from care.alerts.transports.message import Gone, Message, Refused, SendFailed
from care.doors.lingering import NEWS_FOR
from care.models import Alert, Channel, Delivery, Device, Site
from care.naming.labels import candidates, label, resident_names

Event = Delivery.Event

FIRST_RETRY_S, LAST_RETRY_S = 2, 120
GIVE_UP_AFTER = timedelta(hours=12)
LEASE = timedelta(seconds=45)  # if the sender dies, it is tried again after this


def test_channel(channel: Channel) -> None:
    channel.deliveries.filter(event=Event.TEST).update(try_at=None)
    Delivery.of(Event.TEST, channel).save()


def readdress(channel: Channel, url: str) -> None:
    """Nothing is known of the new address. What was waiting for the old one goes to it."""
    channel.url, channel.error, channel.failing_since, channel.worked_at = url, "", None, None
    channel.save(update_fields=["url", "error", "failing_since", "worked_at"])
    channel.deliveries.waiting().update(try_at=timezone.now())
    test_channel(channel)


def retest_channels() -> None:
    """A channel that is not known to work always has a message on its way, so it is seen to come back."""
    busy = Exists(Delivery.objects.waiting().filter(channel=OuterRef("pk")))
    for channel in Channel.objects.filter(Q(worked_at=None) | ~Q(error=""), ~busy):
        test_channel(channel)


def due() -> list[Delivery]:
    """Those about a person go first, and each alert's own keep their order. What is no longer wanted is dropped."""
    now = timezone.now()
    found = Delivery.objects.filter(try_at__lte=now).select_related("alert", "channel", "device__user").order_by("pk")
    if unwanted := [each.pk for each in found if not _wanted(each)]:
        Delivery.objects.filter(pk__in=unwanted).update(try_at=None)
    can_wait = (None, Alert.Kind.UNSEEN, Alert.Kind.FAULT)
    wanted = (each for each in found if each.pk not in unwanted)
    return sorted(wanted, key=lambda each: (each.alert.kind if each.alert else None) in can_wait)


def _wanted(delivery: Delivery) -> bool:
    if delivery.device:
        return delivery.device.on_duty and delivery.device.user.is_active and bool(delivery.device.subscription)
    life = NEWS_FOR if delivery.lingering_id else GIVE_UP_AFTER
    return delivery.channel is not None and timezone.now() - delivery.created_at <= life


def begin(delivery: Delivery) -> bool:
    """Returns False if it has been superseded since it was read."""
    now, delivery.attempts = timezone.now(), delivery.attempts + 1
    if not Delivery.objects.waiting().filter(pk=delivery.pk).update(try_at=now + LEASE, attempts=delivery.attempts):
        return False
    if delivery.device_id and delivery.event not in Delivery.QUIET:
        Device.objects.filter(pk=delivery.device_id, unanswered_since=None).update(unanswered_since=now)
    return True


def record(delivery: Delivery, error: SendFailed | None) -> None:
    """An attempt at an address that has since been changed says nothing of the new one."""
    now, row = timezone.now(), Delivery.objects.filter(pk=delivery.pk)
    channel = Channel.objects.filter(pk=delivery.channel_id or 0, url=delivery.channel.url if delivery.channel else "")
    if error is None:
        row.update(try_at=None, error="", sent_at=now, **({"delivered_at": now} if delivery.channel else {}))
        channel.update(error="", failing_since=None, worked_at=now)
        Delivery.objects.waiting().filter(channel__in=channel).exclude(error="").update(try_at=now)  # It is back.
        return
    backoff_s = min(FIRST_RETRY_S * 2 ** min(delivery.attempts - 1, 10), LAST_RETRY_S)
    again_at = None if isinstance(error, Refused) else now + timedelta(seconds=max(backoff_s, error.retry_after_s))
    row.update(error=(why := str(error)[:200]))
    row.filter(try_at__isnull=False).update(try_at=again_at)
    channel.update(error=why, failing_since=Coalesce("failing_since", Value(now)))
    if delivery.device and isinstance(error, Gone):
        Device.objects.filter(pk=delivery.device.pk, subscription=delivery.device.subscription).update(
            on_duty_until=None
        )


def acknowledge(key: UUID) -> bool:
    """A phone has shown the message."""
    now = timezone.now()
    if not Delivery.objects.filter(key=key, device__isnull=False, delivered_at=None).update(delivered_at=now):
        return False
    Device.objects.filter(deliveries__key=key).update(reached_at=now, unanswered_since=None)
    push.changed()
    return True


def message(delivery: Delivery) -> Message:
    key, event, home = str(delivery.key), Event(delivery.event), Site.get().name
    if lingering := delivery.lingering:
        title, detail = f"Someone is waiting at {lingering.door}", f"{label(lingering.track, resident_names())}."
        return Message(key, event, home, title, detail, lingering.at, None, event, candidates(lingering.track))
    if delivery.alert is None:
        detail = "If you heard this, tap it and say so." if delivery.device else "Alerts can reach you here."
        return Message(key, event, home, "Test alert", detail, delivery.created_at)
    alert, (notice,) = delivery.alert, notices([delivery.alert])
    news = {Event.ESCALATED: "Escalated: ", Event.RESOLVED: "Resolved: ", Event.CLAIMED: f"{alert.claimed_by} has it: "}
    title = news.get(event, "") + notice.title
    return Message(key, event, home, title, notice.detail, alert.at, alert.pk, alert.kind, notice.residents)
