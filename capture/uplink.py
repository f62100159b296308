"""The box's one connection: outward, to the server's ingest, under the camera's token."""

import asyncio
import contextlib
import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from uuid import UUID

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import InvalidStatus, WebSocketException

from capture import messages
from capture.messages import BadMessage, Batch, Heartbeat, Hello, Preview, Receipt, Settings, Watched, encode
from capture.server import Server
from capture.spool import Spool

log = logging.getLogger(__name__)

RECONNECT_S = 2.0
FIRST_RESEND_S, LAST_RESEND_S = 4.0, 32.0  # the wait doubles while the server is silent, to spare a busy one
MAX_UNANSWERED = 4 * messages.MAX_BATCH
BACKLOG_BATCH = 16  # a worker that has begun one keeps live looks waiting
BATCH_BYTES = 1 << 20
TIDY_EVERY_S = 60.0
STOP_WAIT_S = 5.0


class Uplink(threading.Thread):
    """Runs beside the frame loop, so that a slow network never delays a frame, nor a hung camera a heartbeat."""

    def __init__(self, server: Server, spool: Spool, heartbeat: Callable[[], Heartbeat]) -> None:
        super().__init__(daemon=True)
        self.settings = spool.settings
        self.refusal: str | None = None
        self._server, self._spool, self._heartbeat = server, spool, heartbeat
        self._watched_until_s = 0.0
        self._enrolling_until_s: dict[UUID, float] = {}
        self._preview: Preview | None = None
        self._unanswered: dict[int, float] = {}  # when each sequence number was sent
        self._resend_s = FIRST_RESEND_S
        self._loop = asyncio.new_event_loop()
        self._work, self._over = asyncio.Event(), asyncio.Event()

    @property
    def watched(self) -> bool:
        return time.monotonic() < self._watched_until_s

    @property
    def enrolling(self) -> list[UUID]:
        return [track for track, until_s in self._enrolling_until_s.items() if time.monotonic() < until_s]

    def wake(self, preview: Preview | None = None) -> None:
        """Say that the spool has grown, or hand over a preview. One that is not yet sent is replaced."""
        self._preview = preview or self._preview
        self._loop.call_soon_threadsafe(self._work.set)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._over.set)
        self.join(STOP_WAIT_S)  # Whatever the link does, the process must end. All that matters is in the spool.

    def run(self) -> None:
        self._loop.run_until_complete(self._until_stopped())

    async def _until_stopped(self) -> None:
        async with asyncio.TaskGroup() as group:
            jobs = [group.create_task(job) for job in (self._stay_connected(), self._tidy())]
            await self._over.wait()
            for job in jobs:
                job.cancel()

    async def _tidy(self) -> None:
        while True:
            await asyncio.sleep(TIDY_EVERY_S)
            with contextlib.suppress(sqlite3.OperationalError):  # The disk is full.
                self._spool.tidy()

    async def _stay_connected(self) -> None:
        reported = ""
        while not self._over.is_set():  # A link that fails as it is cancelled hides the cancellation.
            try:
                async with self._server.connect() as socket:
                    log.info("connected to the server")
                    reported, self.refusal = "", None
                    await self._talk(socket)
            except* (OSError, WebSocketException, BadMessage, sqlite3.Error) as errors:
                error = errors.exceptions[0]
                if isinstance(error, InvalidStatus) and error.response.status_code == 403:
                    self.refusal = "the server does not know this camera's token"
                if (why := self.refusal or str(error)) != reported:
                    log.warning("no link to the server (%s); events are kept, and sent when it is back", why)
                    reported = why
            await asyncio.sleep(RECONNECT_S)

    async def _talk(self, socket: ClientConnection) -> None:
        self._unanswered.clear()
        await socket.send(encode(Hello(messages.PROTOCOL, self._spool.boot, self._spool.clocks())))
        async with asyncio.TaskGroup() as group:
            for job in (self._listen, self._beat, self._send):
                group.create_task(job(socket))

    async def _beat(self, socket: ClientConnection) -> None:
        while True:
            await socket.send(encode(self._heartbeat()))
            await asyncio.sleep(messages.HEARTBEAT_S)

    async def _listen(self, socket: ClientConnection) -> None:
        while True:
            match messages.decode_downward(await socket.recv(decode=False)):
                case Settings() as settings:
                    self.settings = self._spool.settings = settings
                case Watched(for_s, enrolling):
                    self._watched_until_s = time.monotonic() + for_s
                    kept = {track: self._enrolling_until_s[track] for track in self.enrolling}
                    self._enrolling_until_s = kept | dict.fromkeys(enrolling, self._watched_until_s)
                case Receipt(committed, refused):
                    for (_, sequence), reason in refused:
                        log.warning("the server refused event %d: %s", sequence, reason)
                    keys = committed + [key for key, _ in refused]
                    self._spool.remove(keys)
                    for _, sequence in keys:
                        self._unanswered.pop(sequence, None)
                    self._resend_s = FIRST_RESEND_S
                    self._work.set()

    async def _send(self, socket: ClientConnection) -> None:
        while True:
            self._work.clear()
            preview, self._preview = self._preview, None
            if preview:
                await socket.send(encode(preview))
            if envelopes := self._due():
                await socket.send(encode(Batch(envelopes)))
            else:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(0.5):  # `wait_for` may swallow a cancellation, and `stop` then hangs.
                        await self._work.wait()

    def _due(self) -> list[messages.Envelope]:
        now_s = time.monotonic()
        waiting = {sequence: at_s for sequence, at_s in self._unanswered.items() if now_s - at_s < self._resend_s}
        if len(waiting) < len(self._unanswered):
            self._resend_s = min(2 * self._resend_s, LAST_RESEND_S)
        room = max(0, min(messages.MAX_BATCH, MAX_UNANSWERED - len(waiting)))
        envelopes = self._spool.next_batch(waiting, room, BATCH_BYTES, since_s=now_s - messages.LIVE_S)
        if not envelopes and len(waiting) < 2 * BACKLOG_BATCH:
            envelopes = self._spool.next_batch(waiting, BACKLOG_BATCH, BATCH_BYTES)
        self._unanswered = waiting | {envelope.sequence: now_s for envelope in envelopes}
        return envelopes
