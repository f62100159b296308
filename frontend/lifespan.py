"""The web process's proof of life. It takes an exit's way: the event loop, and the thread that sockets share."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from django.db import Error as DatabaseFault

from care.models import Site

EVERY_S = 2


async def lifespan(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    showing = asyncio.create_task(_show_life())
    await send({"type": "lifespan.startup.complete"})
    await receive()
    showing.cancel()
    await send({"type": "lifespan.shutdown.complete"})


async def _show_life() -> None:
    while True:
        with suppress(DatabaseFault):
            await database_sync_to_async(Site.stamp)("web_at")
        await asyncio.sleep(EVERY_S)
