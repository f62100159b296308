"""Whom an alert would reach, from what has been seen to work. Whatever is unknown or overdue is not good."""

from dataclasses import dataclass

from django.utils import timezone

from care.alerts.duty import devices_on_duty
from care.alerts.notices import when
from care.models import Channel, Delivery, Resident
from care.models.deliveries import OVERDUE_AFTER


@dataclass(frozen=True)
class Route:
    key: str  # it stays the same, so it can be a fault's cause
    name: str
    good: bool
    words: str  # with no resident's name, and no secret
    broken: bool = False  # worth a fault alert; one that is not yet set up or tested is not


def routes() -> list[Route]:
    channels = channel_routes()
    escalation = [route for channel, route in channels.items() if channel.escalation]
    return [_duty(), _escalation(escalation), *channels.values()]


def channel_routes() -> dict[Channel, Route]:
    late = Delivery.objects.waiting().filter(created_at__lt=timezone.now() - OVERDUE_AFTER)
    overdue = set(late.values_list("channel", flat=True))
    return {channel: _channel(channel, channel.pk in overdue) for channel in Channel.objects.all()}


def _channel(channel: Channel, overdue: bool) -> Route:
    key, name = f"channel {channel.pk}", channel.name
    if why := channel.error or ("A message is overdue." if overdue else ""):
        return Route(key, name, False, f"Alerts are not getting through to {name}. {why}", broken=True)
    if channel.worked_at is None:
        return Route(key, name, False, "Nothing has got through yet. A test is on its way.")
    return Route(key, name, True, f"A message last got through at {when(channel.worked_at)}.")


def _escalation(channels: list[Route]) -> Route:
    """A failing channel has a fault of its own."""
    if working := [route.name for route in channels if route.good]:
        return Route("escalation", "Escalation", True, f"It goes to {', '.join(working)}.")
    why = "None of its channels is known to work." if channels else "Add a channel that is only for escalation."
    return Route("escalation", "Escalation", False, f"The contact would NOT be told. {why}")


def _duty() -> Route:
    devices = devices_on_duty()
    if reachable := sum(device.reachable for device in devices):
        return Route("duty", "On duty", True, f"{reachable} of {len(devices)} on duty can be reached.")
    words = "No phone or desk on duty can be reached. Go on duty, so that alerts ring."
    return Route("duty", "On duty", False, words, broken=Resident.objects.exists())
