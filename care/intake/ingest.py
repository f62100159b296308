"""The server's end of one camera box's connection."""

import base64
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from analysis.exit_rule import WAIT_S
from capture import messages
from capture.messages import BadMessage, Batch, ExitCrossed, Heartbeat, Hello, Lingered, Preview, encode
from care import bulk, queue
from care.cameras.configuration import box_settings, doors_of
from care.doors.exits import commit_exits
from care.doors.lingering import commit_lingerings
from care.intake.events import Opened, open_batch
from care.intake.heartbeats import Heartbeats
from care.models import Boot, Camera, Door
from care.tokens import token_hash

__all__ = ["BadMessage", "Link", "Revoked", "watched"]

CAMERA_FIELDS = [field.attname for field in Camera._meta.concrete_fields]
MAX_EXIT_BYTES = 128
MESSAGES_A_SECOND, BYTES_A_SECOND, BURST_S = 200, 50 << 20, 10


class Revoked(Exception):
    pass


@dataclass
class Outcome:
    replies: list[bytes]
    preview: dict[str, Any] | None = None
    alert_in_s: float | None = None  # when to tell pages to look


def watched(for_s: float, enrolling: Sequence[UUID] = ()) -> bytes:
    return encode(messages.Watched(for_s, tuple(enrolling)))


class Link:
    def __init__(self, camera: Camera) -> None:
        self.camera_id, self._camera = camera.pk, camera
        self._token_hash = camera.token_hash
        self._heartbeats: Heartbeats | None = None
        self._earlier_offsets_s: dict[UUID, float] = {}
        self._doors: list[Door] = []
        self._settings = b""
        self._busy_until_s = 0.0

    @classmethod
    def authenticate(cls, token: str) -> Self | None:
        camera = Camera.objects.filter(token_hash=token_hash(token)).first()
        return cls(camera) if camera else None

    def receive(self, data: bytes) -> Outcome:
        self._limit_rate(len(data))
        match message := messages.decode_upward(data):
            case Hello():
                self._greet(message)
                return Outcome(self.new_settings())
            case _ if self._heartbeats is None:
                raise BadMessage("say Hello first")
            case Heartbeat():
                replies = self.new_settings()
                assert self._heartbeats
                self._heartbeats.note(message, self._camera, self._doors)
                return Outcome(replies)
            case Batch():
                return self._take(message)
            case Preview():
                return Outcome([], _for_pages(message))

    def new_settings(self) -> list[bytes]:
        """Also asked at each heartbeat, so that a change holds even if the broker lost the news of it."""
        cameras = bulk.load(Camera, CAMERA_FIELDS, "token_hash = %s", self._token_hash)
        if not cameras:
            raise Revoked
        (camera,) = cameras
        self._camera, self._doors = camera, doors_of(camera)
        sent, self._settings = self._settings, encode(box_settings(camera, self._doors))
        return [] if sent == self._settings else [self._settings]

    def _greet(self, hello: Hello) -> None:
        if hello.protocol != messages.PROTOCOL:
            raise BadMessage(f"this server speaks protocol {messages.PROTOCOL}; give the box the same version")
        if hello.boot not in hello.clocks:
            raise BadMessage("the box's own clock is missing")
        offsets_s = {boot: time.time() - now_s for boot, now_s in hello.clocks.items()}
        new = [Boot(camera_id=self.camera_id, uuid=boot, clock_offset_s=s) for boot, s in offsets_s.items()]
        restarted = not Boot.objects.filter(camera_id=self.camera_id, uuid=hello.boot).exists()
        Boot.objects.bulk_create(new, ignore_conflicts=True)
        known = {boot.uuid: boot for boot in Boot.objects.filter(camera_id=self.camera_id, uuid__in=offsets_s)}
        self._earlier_offsets_s = {uuid: boot.clock_offset_s for uuid, boot in known.items()}
        self._heartbeats = Heartbeats(known[hello.boot], hello.clocks[hello.boot], restarted)

    @property
    def _offsets_s(self) -> dict[UUID, float]:
        assert self._heartbeats
        return self._earlier_offsets_s | {self._heartbeats.boot.uuid: self._heartbeats.clock.offset_s}

    def _take(self, batch: Batch) -> Outcome:
        """Exits are committed here, so that they fire with every worker dead, and lingering with them."""
        small = [envelope for envelope in batch.envelopes if len(envelope.event) <= MAX_EXIT_BYTES]
        opened = open_batch(small, self._offsets_s).events
        at_doors = Opened([each for each in opened if isinstance(each.event, ExitCrossed | Lingered)], [])
        done = {received.key for received in at_doors.events}
        alerts = commit_exits(self._camera, at_doors) if done else []
        for alert in alerts:
            queue.send("judge_exit", alert, priority=queue.Priority.URGENT)
        commit_lingerings(self._camera, at_doors)
        if rest := [envelope for envelope in batch.envelopes if envelope.key not in done]:
            boots = {envelope.boot for envelope in rest}
            offsets_s = {boot.hex: offset_s for boot, offset_s in self._offsets_s.items() if boot in boots}
            newest_s = max(envelope.time_s + self._offsets_s.get(envelope.boot, 0) for envelope in rest)
            priority = queue.Priority.LIVE if time.time() - newest_s < messages.LIVE_S else queue.Priority.BACKLOG
            queue.send("record_batch", self.camera_id, offsets_s, priority=priority, parcel=encode(Batch(rest)))
        return Outcome([encode(at_doors.receipt())] if done else [], alert_in_s=WAIT_S if alerts else None)

    def _limit_rate(self, size: int) -> None:
        now_s = time.monotonic()
        self._busy_until_s = max(self._busy_until_s, now_s) + 1 / MESSAGES_A_SECOND + size / BYTES_A_SECOND
        if self._busy_until_s - now_s > BURST_S:
            raise BadMessage(f"more than {MESSAGES_A_SECOND} messages or {BYTES_A_SECOND >> 20} MB a second")


def _for_pages(preview: Preview) -> dict[str, Any]:
    return {
        "type": "preview",
        "picture": base64.b64encode(preview.picture).decode(),
        "segmentation": base64.b64encode(preview.segmentation).decode(),
        "people": [
            {"track": str(person.track), "box": person.box, "advice": person.advice} for person in preview.people
        ],
    }
