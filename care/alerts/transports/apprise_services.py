"""E-mail, ntfy and a hundred other services."""

import re
from typing import Any
from urllib.parse import unquote

from analysis.errors import UserError
from care.alerts.transports.addresses import check_server, check_web_login
from care.alerts.transports.message import Message, SendFailed
from care.models import Channel

wants_resolved = False
PUBLIC_NTFY = re.compile(r"\w+://([^/]*@)?ntfy\.sh/", re.IGNORECASE)
AT_A_WEB_SERVER = ("ntfy", "json", "xml", "form")  # for many others, what stands in the host's place is a token


def check(url: str) -> None:
    service, scheme = _service(url), url.partition(":")[0].lower()
    # Apprise takes a lone host for a topic on the public server, which anyone may read.
    if service.service_name == "ntfy" and not (service.topics and (service.host or PUBLIC_NTFY.match(url))):
        raise UserError(
            "Give both the server and the topic, as in ntfy://server/topic. "
            "Otherwise residents' names could go to the public server ntfy.sh."
        )
    if service.host and scheme.startswith((*AT_A_WEB_SERVER, "mailto")):
        check_server(service.host, service.port)
    if scheme.startswith(AT_A_WEB_SERVER):
        check_web_login(unquote(f"{service.user}{service.password}"))


def send(channel: Channel, message: Message) -> None:
    import apprise

    title = " ".join(f"{message.title} ({message.home})".removesuffix(" ()").split())
    # Saying that it is plain text makes Apprise escape it for services that take HTML.
    sent = apprise.Apprise(_service(channel.url)).notify(
        message.detail, title, notify_type=apprise.NotifyType.WARNING, body_format=apprise.NotifyFormat.TEXT
    )
    if not sent:
        raise SendFailed("The service could not be reached, or refused the message.")


def _service(url: str) -> Any:
    import apprise  # It is large, and most processes never send.

    if (service := apprise.Apprise.instantiate(url)) is None:
        raise UserError("Apprise does not know this address. One looks like ntfy://server/topic?priority=max.")
    return service
