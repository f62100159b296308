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
    """Its words are shown on pages, so they hold no secret and no name."""

    def __init__(self, words: str, retry_after_s: float = 0) -> None:
        super().__init__(words)
        self.retry_after_s = retry_after_s


class Refused(SendFailed):
    """Trying this message again cannot help."""


class Gone(Refused):
    """Nor can any other reach that phone."""
