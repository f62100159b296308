"""The ways in which an alert leaves the server. A kind of channel is one module, and one line here."""

from typing import Protocol

from care.alerts.transports import apprise_services, mqtt, webhook
from care.alerts.transports.message import Message
from care.models import Channel


class Transport(Protocol):
    wants_resolved: bool  # a machine clears its call; a person needs no second message

    def check(self, url: str) -> None:
        """Raises UserError if the address can never work."""

    def send(self, channel: Channel, message: Message) -> None:
        """Raises SendFailed. It runs in a thread of its own, and must not use the database."""


TRANSPORTS: dict[str, Transport] = {
    Channel.Kind.APPRISE: apprise_services,
    Channel.Kind.WEBHOOK: webhook,
    Channel.Kind.MQTT: mqtt,
}
