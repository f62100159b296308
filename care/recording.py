"""Commit a batch of a camera's events. Repeating it, or changing the order of batches, changes nothing."""

import logging
from collections.abc import Mapping
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from analysis.method import Method
from analysis.pictures import photo, silhouette
from capture import messages
from capture.messages import BadMessage, Batch, LookTaken, Receipt, TrackEnd, encode
from care.blobs import to_blob
from care.events import Arrival, Opened, lock_tracks, open_batch
from care.matching import Matcher
from care.models import Camera, Look, Position, Track

log = logging.getLogger(__name__)


def record(
    matcher: Matcher, camera: Camera, batch: Batch, offsets_s: Mapping[UUID, float]
) -> tuple[Receipt, list[Track]]:
    """Returns the tracks that have a new result."""
    opened = open_batch(batch.envelopes, offsets_s)
    looks = _described_looks(matcher.method, camera, opened)
    matcher.refresh()
    with transaction.atomic():
        tracks = lock_tracks(camera.pk, opened)
        positions = []
        for arrival in opened.arrivals:
            track = tracks[arrival.event.track]
            track.started_at, track.seen_at = min(track.started_at, arrival.at), max(track.seen_at, arrival.at)
            track.ended |= isinstance(arrival.event, TrackEnd)
            if isinstance(arrival.event, messages.Position):
                across_m, ahead_m = arrival.event.spot
                positions.append(
                    Position(track=track, sequence=arrival.key[1], at=arrival.at, across_m=across_m, ahead_m=ahead_m)
                )
        Position.objects.bulk_create(positions, ignore_conflicts=True)
        looks = [look for look in looks if look.track_id in tracks and not tracks[look.track_id].erased]
        Look.objects.bulk_create(looks, ignore_conflicts=True)
        looked_at = [tracks[id] for id in sorted({look.track_id for look in looks})]
        for track in tracks.values():
            track.template_at = track.template_at and timezone.now()
            results = matcher.decide(track) if track in looked_at else []
            track.save(update_fields=["started_at", "seen_at", "ended", "template_at", *results])
    return opened.receipt(), looked_at + matcher.revisit()


def _described_looks(method: Method, camera: Camera, opened: Opened) -> list[Look]:
    """Done before any row is locked, since this is the slow part."""
    looks, oldest = [], timezone.now() - settings.LOOK_LIFE
    for arrival in opened.arrivals:
        if isinstance(arrival.event, LookTaken) and arrival.at > oldest:
            try:
                looks.append(_described(method, camera, arrival, arrival.event))
            except BadMessage as error:
                opened.refuse(arrival, str(error))
            except Exception:  # It would fail again at each resend, and hold up the events beside it.
                log.exception("camera %d: look %d could not be described", camera.pk, arrival.key[1])
                opened.refuse(arrival, "the look could not be described")
    return looks


def _described(method: Method, camera: Camera, arrival: Arrival, event: LookTaken) -> Look:
    look = event.look.unpack()
    descriptor = method.describe(look)
    return Look(
        track_id=event.track,
        sequence=arrival.key[1],
        at=arrival.at,
        packed=encode(event.look.without_colour()),
        merit=look.area_px / (1 + 4 * look.quality.faults),
        silhouette=silhouette(look),
        photo=photo(look) if camera.colour_pictures else None,
        version=method.version,
        descriptor=None if descriptor is None else to_blob(descriptor),
        enrols=descriptor is not None and method.can_enrol(descriptor),
    )
