"""The server's end of one camera box's connection."""

import base64
import logging
import time
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from capture import messages
from capture.messages import BadMessage, Batch, ExitCrossed, Heartbeat, Hello, Preview, Receipt, encode
from care import push, tasks
from care.cameras import box_settings, token_hash
from care.events import Arrival, Opened, lock_tracks, open_batch
from care.models import Alert, Boot, Camera, Exit

__all__ = ["BadMessage", "Link", "Revoked", "watched"]

log = logging.getLogger(__name__)

CLOCK_JUMP_S = 2.0  # the server's clock was set, or the box slept
CLOCK_CREEP_S = 0.001  # for each heartbeat: ten times a poor crystal's drift
TASK_LIFE_S = 30  # by then the box has sent the batch again
MAX_EXIT_BYTES = 128
HIDE_ARGUMENTS: dict[str, Any] = {"argsrepr": "(...)"}  # or Celery copies the start of a look into its logs


class Revoked(Exception):
    pass


@dataclass
class Outcome:
    replies: list[bytes]
    preview: dict[str, Any] | None = None


def watched(for_s: float) -> bytes:
    return encode(messages.Watched(for_s))


class Link:
    def __init__(self, camera: Camera) -> None:
        self.camera_id = camera.pk
        self._token_hash = camera.token_hash
        self._boot: UUID | None = None
        self._offsets_s: dict[UUID, float] = {}
        self._settings = b""

    @classmethod
    def authenticate(cls, token: str) -> Self | None:
        camera = Camera.objects.filter(token_hash=token_hash(token)).first()
        return cls(camera) if camera else None

    def receive(self, data: bytes) -> Outcome:
        match message := messages.decode_upward(data):
            case Hello():
                self._greet(message)
                return Outcome(self.new_settings())
            case _ if self._boot is None:
                raise BadMessage("say Hello first")
            case Heartbeat():
                self._note_health(message)
                return Outcome(self.new_settings())
            case Batch():
                return Outcome(self._take(message))
            case Preview():
                return Outcome([], _for_pages(message))

    def new_settings(self) -> list[bytes]:
        """Also asked at each heartbeat, so that a change holds even if the broker lost the news of it."""
        camera = Camera.objects.filter(token_hash=self._token_hash).first()
        if camera is None:
            raise Revoked
        sent, self._settings = self._settings, encode(box_settings(camera))
        return [] if sent == self._settings else [self._settings]

    def _greet(self, hello: Hello) -> None:
        if hello.protocol != messages.PROTOCOL:
            raise BadMessage(f"this server speaks protocol {messages.PROTOCOL}; give the box the same version")
        if hello.boot not in hello.clocks:
            raise BadMessage("the box's own clock is missing")
        offsets_s = {boot: time.time() - now_s for boot, now_s in hello.clocks.items()}
        new = [Boot(camera_id=self.camera_id, uuid=boot, clock_offset_s=s) for boot, s in offsets_s.items()]
        Boot.objects.bulk_create(new, ignore_conflicts=True)
        known = Boot.objects.filter(camera_id=self.camera_id, uuid__in=offsets_s)
        self._boot, self._offsets_s = hello.boot, dict(known.values_list("uuid", "clock_offset_s"))
        if abs(self._offsets_s[hello.boot] - offsets_s[hello.boot]) > CLOCK_JUMP_S:
            self._offsets_s[hello.boot] = offsets_s[hello.boot]

    def _note_health(self, beat: Heartbeat) -> None:
        assert self._boot
        # Delay only ever makes the offset look larger, so a smaller one is believed at once and a larger one slowly.
        offset_s = time.time() - beat.time_s
        if offset_s - self._offsets_s[self._boot] > TASK_LIFE_S:
            raise BadMessage("the clocks have parted; connect again")
        offset_s = self._offsets_s[self._boot] = min(offset_s, self._offsets_s[self._boot] + CLOCK_CREEP_S)
        now = timezone.now()
        with transaction.atomic():
            Boot.objects.filter(camera_id=self.camera_id, uuid=self._boot).update(
                clock_offset_s=offset_s, heard_at=now, moves=beat.moves, dropped=beat.dropped
            )
            Camera.objects.filter(token_hash=self._token_hash).update(
                heard_at=now, reported_fault=beat.fault, fps=beat.fps, floor=beat.floor
            )

    def _take(self, batch: Batch) -> list[bytes]:
        """Exits are committed here, so that they fire with every worker dead. The rest goes to a worker."""
        small = [envelope for envelope in batch.envelopes if len(envelope.event) <= MAX_EXIT_BYTES]
        opened = open_batch(small, self._offsets_s)
        exits = [arrival for arrival in opened.arrivals if isinstance(arrival.event, ExitCrossed)]
        receipt = self._commit_exits(exits) if exits else None
        done = {arrival.key for arrival in exits}
        if rest := [envelope for envelope in batch.envelopes if envelope.key not in done]:
            boots = {envelope.boot for envelope in rest}
            offsets_s = {boot.hex: offset_s for boot, offset_s in self._offsets_s.items() if boot in boots}
            try:
                arguments = self.camera_id, encode(Batch(rest)), offsets_s
                tasks.record_batch.apply_async(arguments, expires=TASK_LIFE_S, **HIDE_ARGUMENTS)
            except BrokerError as error:
                log.warning("the broker took no batch, so the box will resend it: %s", error)
        return [encode(receipt)] if receipt else []

    def _commit_exits(self, exits: list[Arrival]) -> Receipt:
        opened = Opened(exits, [])
        with transaction.atomic():
            lock_tracks(self.camera_id, opened, lock=False)
            doors = Exit.objects.filter(camera_id=self.camera_id).in_bulk()
            alerts = [
                Alert(
                    boot=arrival.key[0],
                    sequence=arrival.key[1],
                    track_id=arrival.event.track,
                    exit=doors.get(arrival.event.exit),
                    alone=arrival.event.alone,
                    at=arrival.at,
                    received_at=timezone.now(),
                )
                for arrival in opened.arrivals
                if isinstance(arrival.event, ExitCrossed)
            ]
            Alert.objects.bulk_create(alerts, ignore_conflicts=True)
        push.changed()
        return opened.receipt()


def _for_pages(preview: Preview) -> dict[str, Any]:
    return {
        "type": "preview",
        "picture": base64.b64encode(preview.picture).decode(),
        "segmentation": base64.b64encode(preview.segmentation).decode(),
        "people": [
            {"track": str(person.track), "box": person.box, "advice": person.advice} for person in preview.people
        ],
    }
