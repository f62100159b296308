"""Commit a batch of a camera's events. Repeating it, or changing the order of batches, changes nothing."""

import logging
import math
from collections.abc import Mapping
from uuid import UUID

import msgspec
import numpy as np
from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone

from analysis.calibration.crowns import crown_of
from analysis.pictures import merit, photo, silhouette, thinned
from analysis.sides import WALKING_M_S, side_shown
from capture import messages
from capture.messages import BadMessage, Batch, CameIn, LookTaken, Receipt, TrackEnd, encode
from care import bulk
from care.doors.arrivals import commit_arrivals
from care.intake.events import Opened, Received, locked_tracks, make_tracks, open_batch
from care.models import Camera, Look, Position, Site, Track
from care.naming.blobs import to_blob
from care.naming.matching import Matcher

log = logging.getLogger(__name__)


def record(
    matcher: Matcher, camera: Camera, batch: Batch, offsets_s: Mapping[UUID, float]
) -> tuple[Receipt, list[Track]]:
    """Also returns the tracks that have news. An event that would fail at each resend is refused, alone."""
    matcher.refresh()
    try:
        return _record(matcher, camera, open_batch(batch.envelopes, offsets_s))
    except (OperationalError, InterfaceError):  # The database is at fault, and the box will resend.
        matcher.forget()
        raise
    except Exception:
        log.exception("camera %d: a batch of %d could not be recorded", camera.pk, len(batch.envelopes))
        matcher.forget()
    if len(batch.envelopes) == 1:
        return Receipt([], [(batch.envelopes[0].key, "the server could not record it")]), []
    receipts = [record(matcher, camera, Batch([envelope]), offsets_s)[0] for envelope in batch.envelopes]
    committed, refused = [k for each in receipts for k in each.committed], [k for r in receipts for k in r.refused]
    return Receipt(committed, refused), []


def _record(matcher: Matcher, camera: Camera, opened: Opened) -> tuple[Receipt, list[Track]]:
    looks = [] if camera.presence_only else _described_looks(matcher, camera, opened)
    with transaction.atomic():
        tracks, positions = {track.id: track for track in locked_tracks(make_tracks(camera, opened))}, []
        for received in opened.events:
            track = tracks[received.event.track]
            if camera.presence_only and track.best_look is not None:  # Measured before, so it may have a name.
                track.ended = True
                continue
            track.started_at, track.seen_at = min(track.started_at, received.at), max(track.seen_at, received.at)
            track.ended |= isinstance(received.event, TrackEnd)
            if isinstance(received.event, messages.Position) and not track.erased:
                spot = dict(zip(("across_m", "ahead_m"), received.event.spot, strict=True))
                positions.append(Position(track_id=track.id, sequence=received.key[1], at=received.at, **spot))
        looks = [look for look in looks if look.track_id in tracks and not tracks[look.track_id].erased]
        if came_in := {each.event.track for each in opened.events if isinstance(each.event, CameIn)}:
            commit_arrivals(camera, opened)
            matcher.note_passages()
        bulk.insert_new(positions)
        bulk.insert_new(looks)
        due = came_in.union(look.track_id for look in looks)
        moved = [track for id, track in tracks.items() if id not in due]
        matcher.decide([track for id, track in tracks.items() if id in due], moved)
    return opened.receipt(), [*tracks.values(), *matcher.revisit()]


def _described_looks(matcher: Matcher, camera: Camera, opened: Opened) -> list[Look]:
    """Done before any row is locked, since this is the slow part."""
    looks, now = [], timezone.now()
    for received in opened.events:
        fresh = (now - received.at).total_seconds() < 3600  # under the least that a site may keep looks for
        if isinstance(received.event, LookTaken) and (fresh or now - received.at < Site.get().look_life):
            try:
                looks.append(_described(matcher, camera, received, received.event))
            except BadMessage as error:
                opened.refuse(received, str(error))
    return looks


def _described(matcher: Matcher, camera: Camera, received: Received, event: LookTaken) -> Look:
    """The look is stored as the camera gave it, so that a later correction replaces this one."""
    look, method = event.look.unpack(), matcher.method
    descriptor, small = method.describe(matcher.calibration.corrected(look, camera.pk)), thinned(look)
    if descriptor is not None and not np.isfinite(descriptor).all():
        descriptor = None
    picture = silhouette(small)
    return Look(
        track_id=event.track,
        sequence=received.key[1],
        at=received.at,
        packed=encode(event.look.without_colour()),
        merit=merit(look),
        silhouette=picture.png,
        top=picture.top,
        bottom=picture.bottom,
        photo=photo(look) if camera.colour_pictures else None,
        posture=look.posture.value,
        side=side_shown(small, event.velocity).value,
        moving=math.hypot(*event.velocity) > WALKING_M_S,
        in_company=look.quality.merged,
        crown=(crown := crown_of(look)) and msgspec.msgpack.encode(crown),
        version=method.version,
        descriptor=None if descriptor is None else to_blob(descriptor),
        enrols=descriptor is not None and method.can_enrol(descriptor) and not look.quality.merged,
    )
