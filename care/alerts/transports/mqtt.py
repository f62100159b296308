"""JSON to a topic, at least once: mqtt[s]://[user:password@]host[:port]/topic."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import SplitResult, unquote

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from analysis.errors import UserError
from care.alerts.transports.addresses import split, unreachable
from care.alerts.transports.message import TIMEOUT_S, Message, SendFailed
from care.models import Channel

wants_resolved = True
PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S = 20
Version = MQTTProtocolVersion


class NotUnderstood(SendFailed):
    pass


class Link:
    """The client is driven here, since paho's helpers have no time limit and drop the broker's reasons."""

    def __init__(self, url: str, version: Version) -> None:
        self._address, self._answers = _split(url), list[ReasonCode]()
        self.topic = unquote(self._address.path[1:])
        self.client = Client(CallbackAPIVersion.VERSION2, protocol=version)
        self.client.on_connect = self.client.on_publish = lambda _, __, ___, reason, ____: self._answers.append(reason)
        if self._address.username:
            self.client.username_pw_set(unquote(self._address.username), unquote(self._address.password or ""))
        if self._address.scheme == "mqtts":
            self.client.tls_set()

    @contextmanager
    def connected(self) -> Iterator[None]:
        """It ends with no goodbye, so the broker then publishes any last will."""
        try:
            port = self._address.port or PORTS[self._address.scheme]
            self.client.connect(self._address.hostname or "", port, KEEPALIVE_S)
            reason = self._answer()
            if reason is None or reason == "Unsupported protocol version":
                raise NotUnderstood("It did not answer as an MQTT broker. Check the port, and mqtt:// or mqtts://.")
            if reason.is_failure:
                raise SendFailed(f"The broker refused the login: {reason}.")
            yield
        except OSError as error:
            raise unreachable(error) from error
        finally:
            if line := self.client.socket():
                line.close()

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> ReasonCode:
        self.client.publish(topic, payload, 1, retain)
        if (reason := self._answer()) is None:
            raise SendFailed("The broker hung up on the message.")
        return reason

    def holds(self, seconds: float) -> bool:
        return self.client.loop(seconds) == MQTTErrorCode.MQTT_ERR_SUCCESS

    def _answer(self) -> ReasonCode | None:
        """None if the broker hung up."""
        deadline_s = time.monotonic() + TIMEOUT_S
        while not self._answers and self.holds(0.2):
            if time.monotonic() > deadline_s:
                raise TimeoutError
        return self._answers.pop() if self._answers else None


def check(url: str) -> None:
    _split(url)


def send(channel: Channel, message: Message) -> None:
    """Only MQTT 5 says what became of a message. Under 3.1.1, a broker acknowledges even one that it denies."""
    try:
        reason = _publish(Link(channel.url, Version.MQTTv5), message)
    except NotUnderstood:
        reason = _publish(Link(channel.url, Version.MQTTv311), message)
    if reason.is_failure:
        raise SendFailed(f"The broker refused the message: {reason}.")
    if reason == "No matching subscribers":
        raise SendFailed("The broker took it, but nothing subscribes to that topic.")


def _publish(link: Link, message: Message) -> ReasonCode:
    with link.connected():
        reason = link.publish(link.topic, message.json())
        link.client.disconnect()
        return reason


def _split(url: str) -> SplitResult:
    address = split(url, PORTS, "mqtt://user:password@server:1883/topic")
    topic = unquote(address.path[1:])
    if not topic:
        raise UserError("Add a topic, as in mqtt://server/topic.")
    if "?" in url or {*"+#"} & {*topic} or topic.startswith("$"):
        raise UserError("A topic cannot hold +, # or ?, or start with $.")
    return address
