"""Camera boxes and open pages, as a site sees them over its sockets."""

import asyncio
import itertools
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

import aiohttp
import msgspec

from benchmarks.crowd import PASSWORD, Looks
from capture import messages
from capture.messages import Batch, Envelope, Event, Heartbeat, Hello, LookTaken, Position, Receipt, encode

STAY_LOOKS = 20  # then the person's track ends, and another begins
RESEND_S = 32  # by when a task has expired, as a box that has backed off waits


@dataclass
class Tally:
    looks_sent: set[tuple[UUID, int]] = field(default_factory=set)
    looks_committed: int = 0
    delays_s: list[float] = field(default_factory=list)


class Box:
    """Each second it sends a look and a position of each person in view. While `eager`, it does not wait."""

    def __init__(self, people: Sequence[Looks], tally: Tally) -> None:
        self.eager, self.paused, self.tally = False, False, tally
        self.waiting: dict[int, tuple[Envelope, bool]] = {}
        self._people, self._boot, self._sequence = people, uuid4(), itertools.count()
        self._tracks = [uuid4() for _ in people]
        self._answered = asyncio.Event()

    async def run(self, session: aiohttp.ClientSession, token: str, phase_s: float) -> None:
        async with session.ws_connect("/ingest/", headers={"Authorization": f"Bearer {token}"}) as socket:
            await socket.send_bytes(encode(Hello(messages.PROTOCOL, self._boot, {self._boot: time.time()})))
            await asyncio.gather(self._listen(socket), self._beat(socket), self._play(socket, phase_s))

    async def _listen(self, socket: Any) -> None:
        async for message in socket:
            if isinstance(receipt := messages.decode_downward(message.data), Receipt):
                self.tally.looks_committed += sum(self.waiting.pop(n, (0, False))[1] for _, n in receipt.committed)
                self._answered.set()

    async def _beat(self, socket: Any) -> None:
        resent_s = 0.0
        while True:
            await socket.send_bytes(encode(Heartbeat(time.time(), "", 10, None, None, 0)))
            await asyncio.sleep(messages.HEARTBEAT_S)
            overdue = [each for each, _ in self.waiting.values() if time.time() - each.time_s > RESEND_S]
            if overdue and time.time() - resent_s > RESEND_S:
                resent_s = time.time()
                await socket.send_bytes(encode(Batch(overdue[: messages.MAX_BATCH])))

    async def _play(self, socket: Any, phase_s: float) -> None:
        ages = [random.Random(phase_s + n).randrange(STAY_LOOKS) for n in range(len(self._people))]
        for second in itertools.count():
            if self.eager:
                await self._answered.wait()
            else:
                await asyncio.sleep((phase_s - time.time()) % 1)
            if self.paused:
                continue
            self._answered.clear()
            events: list[Event] = []
            for number, looks in enumerate(self._people):
                track, age = self._tracks[number], (second + ages[number]) % STAY_LOOKS
                events += [LookTaken(track, looks[age % len(looks)], (0, -0.6)), Position(track, (0, 3))]
                if age == STAY_LOOKS - 1:
                    events.append(messages.TrackEnd(track))
                    self._tracks[number] = uuid4()
            await socket.send_bytes(encode(Batch([self._wrap(event) for event in events])))

    def _wrap(self, event: Event) -> Envelope:
        envelope = Envelope(self._boot, next(self._sequence), time.time(), encode(event))
        self.waiting[envelope.sequence] = envelope, isinstance(event, LookTaken)
        if isinstance(event, LookTaken):
            self.tally.looks_sent.add((event.track, envelope.sequence))
        return envelope


def new_session(address: str) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        address, cookie_jar=aiohttp.CookieJar(unsafe=True), connector=aiohttp.TCPConnector(limit=0)
    )


async def log_in(session: aiohttp.ClientSession) -> None:
    async with session.get("/login/") as page:
        (token,) = (cookie.value for cookie in page.cookies.values())
    async with session.post(
        "/login/", data={"username": "manager", "password": PASSWORD, "csrfmiddlewaretoken": token}
    ):
        pass


async def open_page(session: aiohttp.ClientSession, origin: str, camera: int | None, tally: Tally) -> None:
    """As static/live.js does: listen to the socket, and reread the page at its pace and on any change."""
    path, socket_path, pace_s = (f"/cameras/{camera}/", f"/live/cameras/{camera}/", 1) if camera else ("/", "/live/", 5)

    async def reread() -> None:
        async with session.get(path, headers={"Reread": "1"}, raise_for_status=True) as page:
            await page.read()

    async def keep_rereading() -> None:
        await asyncio.sleep(random.uniform(0, pace_s))
        while True:
            await asyncio.gather(reread(), asyncio.sleep(pace_s))

    async def listen() -> None:
        latest_s: dict[str, float] = {}
        async with session.ws_connect(socket_path, origin=origin) as socket:
            async for message in socket:
                news, now_s = msgspec.json.decode(message.data), time.time()
                for track, result in news["results"].items():
                    # The first news of a track may be a later revision of its name, and so not of a look.
                    if result["seen_s"] > latest_s.get(track, now_s):
                        tally.delays_s.append(now_s - result["seen_s"])
                    latest_s[track] = result["seen_s"]
                if len(latest_s) > 5000:
                    latest_s = {track: seen_s for track, seen_s in latest_s.items() if now_s - seen_s < 60}
                if news["changed"]:
                    await reread()

    await asyncio.gather(listen(), keep_rereading())
