"""Tell open pages and camera boxes what has happened. Nothing depends on it: pages reread, and boxes resend."""

import asyncio
import logging
import os
import threading
from functools import cache
from typing import Any

from channels.layers import get_channel_layer
from django.db import transaction
from redis import RedisError

log = logging.getLogger(__name__)

PAGES = "pages"


def box_group(camera_id: int) -> str:
    return f"box.{camera_id}"


def viewers_group(camera_id: int) -> str:
    return f"viewers.{camera_id}"


def changed() -> None:
    """Pages reread at once, so this is for what people do and for alerts, and not for each look."""
    transaction.on_commit(lambda: send(PAGES, {"type": "changed"}))


def send(group: str, event: dict[str, Any]) -> None:
    asyncio.run_coroutine_threadsafe(send_async(group, event), _sender(os.getpid())).result()


async def send_async(group: str, event: dict[str, Any]) -> None:
    layer = get_channel_layer()
    assert layer
    try:
        await asyncio.wait_for(layer.group_send(group, event), 2)
    except (RedisError, OSError) as error:
        log.warning("the broker took no news: %r", error)


@cache
def _sender(pid: int) -> asyncio.AbstractEventLoop:
    """The layer keeps a connection for each event loop, so one lasting loop saves connecting for every event."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
