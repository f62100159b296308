"""JSON to a topic, at least once: mqtt[s]://[user:password@]host[:port]/topic."""

import time
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode

from analysis.errors import UserError
from care.alerts.transports.message import TIMEOUT_S, Message, SendFailed
from care.models import Channel

wants_resolved = True
PORTS = {"mqtt": 1883, "mqtts": 8883}


def check(url: str) -> None:
    address = urlsplit(url)
    topic = unquote(address.path[1:])
    if address.scheme not in PORTS or not address.hostname or address.port == 0 or not topic or {*"+#"} & {*topic}:
        raise UserError("An MQTT address looks like mqtt://user:password@server:1883/topic.")


def send(channel: Channel, message: Message) -> None:
    """The client is driven here, since paho's one-shot helper has no time limit."""
    address, client = urlsplit(channel.url), Client(CallbackAPIVersion.VERSION2)
    if address.username:
        client.username_pw_set(unquote(address.username), unquote(address.password or ""))
    if address.scheme == "mqtts":
        client.tls_set()
    try:
        client.connect(address.hostname or "", address.port or PORTS[address.scheme], keepalive=TIMEOUT_S)
        published, deadline_s = (
            client.publish(unquote(address.path[1:]), message.json(), 1),
            time.monotonic() + TIMEOUT_S,
        )
        while not published.is_published():
            if client.loop(0.2) != MQTTErrorCode.MQTT_ERR_SUCCESS or time.monotonic() > deadline_s:
                raise SendFailed("The broker refused the login, or did not answer.")
    except (OSError, RuntimeError) as error:
        raise SendFailed(f"It could not be reached ({type(error).__name__}).") from error
    finally:
        client.disconnect()
