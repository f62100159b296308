"""One listener for each web process. The channel layer would decode and dispatch every result once for each page."""

import asyncio
from collections.abc import Callable
from typing import Any

from channels.layers import get_channel_layer

from care import push

Listener = Callable[[dict[str, Any]], None]


class News:
    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self._reading: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()

    async def add(self, listener: Listener) -> None:
        async with self._starting:
            if self._reading is None or self._reading.done():
                layer: Any = get_channel_layer()
                channel = await layer.new_channel()
                await layer.group_add(push.PAGES, channel)
                self._reading = asyncio.create_task(self._read(layer, channel))
        self.listeners.add(listener)

    async def _read(self, layer: Any, channel: str) -> None:
        while True:
            event = await layer.receive(channel)
            for listener in self.listeners:
                listener(event)


news = News()
