"""JSON by POST, signed as the Standard Webhooks specification says."""

import base64
import hmac
import time
from urllib.parse import unquote

import requests

from care.alerts.transports.addresses import check_web_login, split, unreachable
from care.alerts.transports.message import TIMEOUT_S, Message, SendFailed
from care.models import Channel

wants_resolved = True


def check(url: str) -> None:
    address = split(url, ("http", "https"), "https://server/path")
    check_web_login(unquote(f"{address.username}{address.password}"))


def shown_secret(channel: Channel) -> str:
    return f"whsec_{base64.b64encode(channel.secret.encode()).decode()}"


def send(channel: Channel, message: Message) -> None:
    body, sent_at = message.json(), str(int(time.time()))
    signature = hmac.digest(channel.secret.encode(), f"{message.delivery}.{sent_at}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message.delivery,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        with requests.post(
            channel.url, body, headers=headers, timeout=TIMEOUT_S, allow_redirects=False, stream=True
        ) as response:
            if not 200 <= response.status_code < 300:
                raise SendFailed(f"It answered {response.status_code}.")
    except requests.RequestException as error:
        raise unreachable(error) from error
