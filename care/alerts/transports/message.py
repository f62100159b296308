from datetime import datetime

import msgspec

TIMEOUT_S = 8


class Message(msgspec.Struct, frozen=True):
    """As JSON, this is what webhooks, MQTT and phones get."""

    delivery: str  # the same at each retry
    event: str
    home: str
    title: str
    detail: str
    at: datetime
    alert: int | None = None
    kind: str = "test"
    residents: list[int] = []

    def json(self) -> bytes:
        return msgspec.json.encode(self)


class SendFailed(Exception):
    pass


class Gone(SendFailed):
    """Trying again cannot help."""
