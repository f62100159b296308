"""Which phones and desks ring."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from analysis.errors import UserError
from care import push
from care.models import Delivery, Device, User
from care.records import audit

SHIFT = timedelta(hours=14)  # a phone that has gone home does not count for ever


def go_on_duty(key: UUID, user: User, subscription: dict[str, Any] | None) -> None:
    """A phone is sent a test, and counts once its carer has heard that. A desk counts while its page can sound."""
    if subscription:
        Device.objects.filter(subscription__endpoint=subscription["endpoint"]).exclude(key=key).update(
            on_duty_until=None
        )
    state = {"on_duty_until": timezone.now() + SHIFT, "reached_at": None, "unanswered_since": None, "heard": False}
    device, _ = Device.objects.update_or_create(key=key, defaults={"user": user, "subscription": subscription, **state})
    if subscription:
        device.deliveries.filter(event=Delivery.Event.TEST).update(try_at=None)
        Delivery.of(Delivery.Event.TEST, device).save()
    audit.note(user, f"Went on duty at a {'phone' if subscription else 'desk'}")
    push.changed()


def heard_test(key: UUID, user: User) -> None:
    """A phone acknowledges what it has shown, even when it is muted."""
    if not Device.objects.filter(key=key, on_duty_until__gt=timezone.now(), reached_at__isnull=False).update(
        heard=True
    ):
        raise UserError("This phone has not shown its latest test. Go on duty again.")
    audit.note(user, "Heard the test on their phone")
    push.changed()


def go_off_duty(key: UUID, user: User) -> None:
    if Device.objects.filter(key=key, on_duty_until__gt=timezone.now()).update(on_duty_until=None):
        audit.note(user, "Went off duty")
        push.changed()


def desk_can_sound(key: UUID) -> None:
    now = timezone.now()
    desk = Device.objects.filter(key=key, subscription__isnull=True, on_duty_until__isnull=False)
    first = desk.filter(reached_at=None).exists()
    desk.update(reached_at=now, on_duty_until=now + SHIFT)
    if first:
        push.changed()


def devices_on_duty() -> list[Device]:
    on_duty = Device.objects.filter(on_duty_until__gt=timezone.now(), user__is_active=True)
    return list(on_duty.exclude(user__role=User.Role.INSTALLER).select_related("user").order_by("pk"))


def phones_on_duty() -> list[Device]:
    return [device for device in devices_on_duty() if device.subscription]
