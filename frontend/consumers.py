"""The two sockets. They only relay."""

import asyncio
import time
from contextlib import suppress
from importlib import import_module
from typing import Any
from urllib.parse import parse_qs, urlsplit
from uuid import UUID

import msgspec
from channels.auth import get_user
from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import Error as DatabaseFault
from redis import RedisError

from care import push
from care.intake.ingest import BadMessage, Link, Revoked, watched
from care.models import User
from frontend.news import news

POLICY_VIOLATION, TRY_AGAIN_LATER = 1008, 1013
WITHOUT_BROKER_S = 8
COALESCE_S = 0.08
TICK_S = 2.0  # a page that hears nothing for three of these says NOT LIVE


class Relay(AsyncWebsocketConsumer):
    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels would visit the database's thread before each message, and most of these need no database."""
        await getattr(self, get_handler_name(message))(message)


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


class IngestConsumer(Relay):
    link: Link | None = None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        except RedisError:
            if self.link is None and self.channel_layer:  # Channels asks the broker before it reads the socket.
                await ExitsOnlyConsumer()(scope, receive, send)

    async def connect(self) -> None:
        token = dict(self.scope["headers"]).get(b"authorization", b"").decode("latin-1").removeprefix("Bearer ")
        self.link = await database_sync_to_async(Link.authenticate)(token)
        if self.link is None:
            return await self.close()
        await self.join(push.box_group(self.link.camera_id))
        await self.accept()

    async def join(self, group: str) -> None:
        self.groups = [group]
        await self.channel_layer.group_add(group, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if link := self.link:
            try:
                outcome = await database_sync_to_async(link.receive)(bytes_data or b"")
            except (BadMessage, Revoked) as error:
                return await self._refuse(error)
            except DatabaseFault:
                self.link = None
                return await self.close(TRY_AGAIN_LATER, "the server's database is not working")
            if outcome.alert_in_s:
                self._announcing = asyncio.create_task(_announce(outcome.alert_in_s))
            for reply in outcome.replies:
                await self.send(bytes_data=reply)
            if outcome.preview:
                await push.send_async(push.viewers_group(link.camera_id), outcome.preview)

    async def reconfigure(self, event: dict[str, Any]) -> None:
        try:
            for reply in await database_sync_to_async(self.link.new_settings)() if self.link else []:
                await self.send(bytes_data=reply)
        except Revoked as error:
            await self._refuse(error)

    async def relay(self, event: dict[str, Any]) -> None:
        if self.link:
            await self.send(bytes_data=event["data"])

    async def _refuse(self, error: Exception) -> None:
        self.link = None
        await self.close(
            POLICY_VIOLATION, (str(error) or "the token is revoked").encode("ascii", "replace")[:120].decode()
        )


class ExitsOnlyConsumer(IngestConsumer):
    """With the broker down, exits and heartbeats are still committed. It closes soon, so that the box tries again."""

    channel_layer_alias = "none"

    async def join(self, group: str) -> None:
        self._until_s = time.monotonic() + WITHOUT_BROKER_S

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await super().receive(text_data, bytes_data)
        if self.link and time.monotonic() > self._until_s:
            self.link = None
            await self.close(TRY_AGAIN_LATER, "the server's broker is not working")


async def _announce(after_s: float) -> None:
    await asyncio.sleep(after_s)
    await push.send_async(push.PAGES, {"type": "changed"})


class PageConsumer(Relay):
    """Tells a page that something changed, with the new results. A camera's page also gets its previews."""

    _sender: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self._camera: int | None = self.scope["url_route"]["kwargs"].get("camera")
        self._results: dict[str, Any] = {}
        self._user: User | None = None
        self._preview: dict[str, Any] | None = None
        self._changed, self._news = False, asyncio.Event()
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        if urlsplit(headers.get(b"origin", "")).netloc != headers.get(b"host") or not await self._allowed():
            return await self.close()
        self._enrolling = []
        with suppress(ValueError):
            self._enrolling = [UUID(id) for id in parse_qs(self.scope["query_string"].decode()).get("track", [])]
        self.groups = [] if self._camera is None else [push.viewers_group(self._camera)]
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await news.add(self._hear)
        await self.accept()
        self._sender = asyncio.create_task(self._keep_sending())

    async def disconnect(self, code: int) -> None:
        news.listeners.discard(self._hear)
        if self._sender:
            self._sender.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        await self.close(POLICY_VIOLATION)

    def _hear(self, event: dict[str, Any]) -> None:
        if event["type"] == "changed":
            self._changed = True
        elif self._user and self._user.sees_residents:
            self._results |= {
                track: result
                for track, result in event["results"].items()
                if (result["resident"] if self._camera is None else result["camera"] == self._camera)
            }
        if self._changed or self._results:
            self._news.set()

    async def preview(self, event: dict[str, Any]) -> None:
        self._preview = event
        self._news.set()

    async def _allowed(self) -> bool:
        """Read afresh each time, so that logging out or disabling the account closes the socket."""
        session = import_module(settings.SESSION_ENGINE).SessionStore(
            self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        )
        scope: Any = {"session": session}
        user = await get_user(scope)
        self._user = user if isinstance(user, User) and (self._camera is None or user.sets_up_cameras) else None
        return self._user is not None

    async def _keep_sending(self) -> None:
        ticked_s = -TICK_S
        try:
            while True:
                if time.monotonic() - ticked_s >= TICK_S:
                    ticked_s = time.monotonic()
                    if not await self._allowed():
                        return
                    if self._camera is not None:
                        request = watched(3 * TICK_S, self._enrolling)
                        await push.send_async(push.box_group(self._camera), {"type": "relay", "data": request})
                told = {"changed": self._changed, "results": self._results, "preview": self._preview}
                self._changed, self._results, self._preview = False, {}, None
                self._news.clear()
                await self.send(msgspec.json.encode(told).decode())
                await asyncio.sleep(COALESCE_S)
                with suppress(TimeoutError):
                    async with asyncio.timeout(ticked_s + TICK_S - time.monotonic()):
                        await self._news.wait()
        except (DatabaseFault, OSError):
            pass  # The page has gone, or says NOT LIVE and connects again.
        finally:
            news.listeners.discard(self._hear)
            with suppress(RuntimeError, OSError):  # It has closed already.
                await self.close()
