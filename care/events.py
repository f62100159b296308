"""Open a box's envelopes: decode each event, put it on the server's clock, and find its track."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from capture.messages import BadMessage, Envelope, Event, Key, Receipt, decode_event
from care.models import Track

MAX_AGE_S = 10 * 365 * 86400


@dataclass(frozen=True)
class Arrival:
    key: Key
    at: datetime
    event: Event


@dataclass
class Opened:
    arrivals: list[Arrival]
    refused: list[tuple[Key, str]]

    def refuse(self, arrival: Arrival, reason: str) -> None:
        self.arrivals = [other for other in self.arrivals if other is not arrival]
        self.refused.append((arrival.key, reason))

    def receipt(self) -> Receipt:
        return Receipt([arrival.key for arrival in self.arrivals], self.refused)


def open_batch(envelopes: Iterable[Envelope], offsets_s: Mapping[UUID, float]) -> Opened:
    opened, now_s = Opened([], []), time.time()
    for envelope in envelopes:
        try:
            if envelope.boot not in offsets_s:
                raise BadMessage("its boot was not in the Hello")
            # A sighting dated in the future would look fresh for ever.
            at_s = max(now_s - MAX_AGE_S, min(now_s, envelope.time_s + offsets_s[envelope.boot]))
            opened.arrivals.append(
                Arrival(envelope.key, datetime.fromtimestamp(at_s, UTC), decode_event(envelope.event))
            )
        except BadMessage as error:
            opened.refused.append((envelope.key, str(error)))
    return opened


def lock_tracks(camera_id: int, opened: Opened, lock: bool = True) -> dict[UUID, Track]:
    """Any event may be the first of its track to arrive. Those for another camera's track are refused."""
    times = {arrival.event.track: arrival.at for arrival in opened.arrivals}
    # Always in the order of their ids, so that two workers cannot wait for each other.
    new = [Track(id=id, camera_id=camera_id, started_at=at, seen_at=at) for id, at in sorted(times.items())]
    Track.objects.bulk_create(new, ignore_conflicts=True)
    own = Track.objects.filter(id__in=times, camera_id=camera_id).order_by("id").defer("template", "silhouette")
    tracks = {track.id: track for track in (own.select_for_update(no_key=True) if lock else own)}
    for arrival in opened.arrivals:
        if arrival.event.track not in tracks:
            opened.refuse(arrival, "the track belongs to another camera")
    return tracks
