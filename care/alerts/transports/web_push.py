"""Reach a locked phone through its browser's push service."""

import base64
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
import requests
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from py_vapid import Vapid
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from analysis.errors import UserError
from care.alerts.transports.message import TIMEOUT_S, Gone, Message, Refused, SendFailed
from care.models import Site

TIME_TO_LIVE_S = 600  # a repeat follows sooner
LONGEST_DETAIL = 500  # letters; a service need take no more than 4 kB
# Push services want a contact, and a site has no address. Apple's refuses a domain that does not resolve.
SENDER = "mailto:reidweb@example.org"
HEADERS = {"Urgency": "high", "X-WNS-Cache-Policy": "cache"}  # Edge's service needs the second for a time to live


class Keys(msgspec.Struct):
    p256dh: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{87}=?$")]
    auth: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{22}=?=?$")]


class Subscription(msgspec.Struct):
    endpoint: Annotated[str, msgspec.Meta(pattern=r"^https://[a-z0-9.-]+(:[0-9]{1,5})?/[!-~]*$", max_length=2000)]
    keys: Keys


def read_subscription(text: str) -> dict[str, Any]:
    """Only the browsers' own services are accepted, so that a login cannot aim the server anywhere else."""
    try:
        subscription = msgspec.json.decode(text, type=Subscription)
    except msgspec.DecodeError as error:
        raise UserError("This browser gave no usable address for alerts.") from error
    if not f".{urlsplit(subscription.endpoint).hostname}".endswith(settings.PUSH_SERVICES):
        raise UserError("This browser's push service is not known. Use Chrome, Safari, Firefox or Edge.")
    return {"endpoint": subscription.endpoint, "keys": msgspec.structs.asdict(subscription.keys)}


def public_key() -> str:
    point = signer().public_key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return base64.urlsafe_b64encode(point).decode().rstrip("=")


def send(subscription: dict[str, Any], key: Vapid, message: Message) -> None:
    from pywebpush import WebPushException, webpush  # It is large, and most processes never send.

    body = msgspec.structs.replace(message, detail=message.detail[:LONGEST_DETAIL]).json()
    options = {"vapid_claims": {"sub": SENDER}, "ttl": TIME_TO_LIVE_S, "timeout": TIMEOUT_S}
    try:
        webpush(subscription, body, key, headers=headers(subscription["endpoint"], message), **options)
    except WebPushException as error:
        if (status := error.status_code) in (None, 404, 410):
            raise Gone("The phone no longer takes alerts. Go on duty on it again.") from error
        if status in (400, 401, 403, 413):
            raise Refused(f"The push service refused it ({status}). Go on duty on the phone again.") from error
        raise SendFailed(f"The push service answered {status}.", _wait_s(error.retry_after or "0")) from error
    except requests.RequestException as error:
        raise SendFailed("The push service could not be reached. Is the internet down?") from error


def headers(endpoint: str, message: Message) -> dict[str, str]:
    """A message replaces one of the same Topic that is still waiting. Apple decodes it, so it is whole Base64.

    Google's service holds such messages to one in three minutes after a burst, which would delay an alert.
    """
    replaces = message.alert and not f".{urlsplit(endpoint).hostname}".endswith(".fcm.googleapis.com")
    return HEADERS | ({"Topic": f"alert{message.alert:019}"} if replaces else {})


def _wait_s(retry_after: str) -> float:
    try:
        return min(Retry().parse_retry_after(retry_after), TIME_TO_LIVE_S)
    except InvalidHeader:
        return 0


def signer() -> Any:
    if not Site.get().push_key:
        made = Vapid()
        made.generate_keys()
        Site.objects.filter(push_key="").update(push_key=made.private_pem().decode())
    return Vapid.from_pem(Site.get().push_key.encode())
