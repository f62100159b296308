"""Refuse a large request before Django has saved its body, which it does before any view or login is checked."""

from collections.abc import Awaitable, Callable
from typing import Any

from care.residents.uploads import MAX_RECORDING_BYTES

MAX_BODY_BYTES = 20 << 20  # a phone's photograph

Application = Callable[[Any, Any, Any], Awaitable[None]]


def limit_bodies(application: Application) -> Application:
    async def limited(scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        limit = MAX_RECORDING_BYTES if scope["path"].endswith("/recording/") else MAX_BODY_BYTES
        if b"transfer-encoding" in headers:
            status, why = 411, "State the request's length."
        elif int(headers.get(b"content-length", 0)) > limit:
            status, why = 413, f"That is larger than the limit of {limit >> 20} MB. Go back and choose a smaller file."
        else:
            return await application(scope, receive, send)
        reply = [(b"content-type", b"text/plain; charset=utf-8"), (b"connection", b"close")]
        await send({"type": "http.response.start", "status": status, "headers": reply})
        await send({"type": "http.response.body", "body": why.encode()})

    return limited
