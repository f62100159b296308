"""Open a box's envelopes: decode each event, put it on the server's clock, and find its track."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from capture.messages import BadMessage, Envelope, Event, Key, Receipt, decode_event
from care import bulk
from care.models import Camera, Track

MAX_AGE_S = 10 * 365 * 86400
LIGHT_FIELDS = [field.attname for field in Track._meta.concrete_fields if field.name not in ("template", "silhouette")]


@dataclass(frozen=True)
class Received:
    key: Key
    at: datetime
    event: Event


@dataclass
class Opened:
    events: list[Received]
    refused: list[tuple[Key, str]]

    def refuse(self, received: Received, reason: str) -> None:
        self.events = [other for other in self.events if other is not received]
        self.refused.append((received.key, reason))

    def receipt(self) -> Receipt:
        return Receipt([received.key for received in self.events], self.refused)


def open_batch(envelopes: Iterable[Envelope], offsets_s: Mapping[UUID, float]) -> Opened:
    opened, now_s = Opened([], []), time.time()
    for envelope in envelopes:
        try:
            if envelope.boot not in offsets_s:
                raise BadMessage("its boot was not in the Hello")
            # A sighting dated in the future would look fresh for ever.
            at_s = max(now_s - MAX_AGE_S, min(now_s, envelope.time_s + offsets_s[envelope.boot]))
            opened.events.append(
                Received(envelope.key, datetime.fromtimestamp(at_s, UTC), decode_event(envelope.event))
            )
        except BadMessage as error:
            opened.refused.append((envelope.key, str(error)))
    return opened


def make_tracks(camera: Camera, opened: Opened) -> list[UUID]:
    """Any event may be the first of its track to arrive. Those for another camera's track are refused."""
    times = {received.event.track: received.at for received in opened.events}
    query = "SELECT id, camera_id FROM care_track WHERE id = ANY(%s)"
    owners = dict(bulk.rows(query, list(times)))
    if missing := sorted(times.keys() - owners.keys()):
        facts = {"camera_id": camera.pk, "room": camera.room}
        bulk.insert_new([Track(id=id, started_at=times[id], seen_at=times[id], **facts) for id in missing])
        owners |= dict(bulk.rows(query, missing))
    for received in opened.events:
        if owners.get(received.event.track) != camera.pk:
            opened.refuse(received, "the track belongs to another camera")
    return [id for id, owner in owners.items() if owner == camera.pk]


def locked_tracks(ids: Iterable[UUID]) -> list[Track]:
    """Always in the order of their ids, so that two workers cannot wait for each other."""
    return bulk.load(Track, LIGHT_FIELDS, "id = ANY(%s) ORDER BY id FOR NO KEY UPDATE", list(ids))
