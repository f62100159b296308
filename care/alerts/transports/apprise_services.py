"""E-mail, ntfy and a hundred other services."""

from analysis.errors import UserError
from care.alerts.transports.message import Message, SendFailed
from care.models import Channel

wants_resolved = False


def check(url: str) -> None:
    import apprise

    if apprise.Apprise.instantiate(url) is None:
        raise UserError("Apprise does not know this address. One looks like ntfy://server/topic?priority=max.")


def send(channel: Channel, message: Message) -> None:
    import apprise  # It is large, and most processes never send.

    services = apprise.Apprise()
    services.add([channel.url])
    title = " ".join(f"{message.title} ({message.home})".removesuffix(" ()").split())
    # Saying that it is plain text makes Apprise escape it for services that take HTML.
    sent = services.notify(
        message.detail, title, notify_type=apprise.NotifyType.WARNING, body_format=apprise.NotifyFormat.TEXT
    )
    if not sent:
        raise SendFailed("The service could not be reached, or refused the message.")
