"""After a change of method, model or calibration, describe what is stored again: bit by bit, between live looks.

Enrolments come first, then the day's tracks from the newest, then the learned days. Each step is a transaction, so it
carries on after any stop. A new calibration leaves the day's tracks as they are.
"""

import time

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from analysis.calibration.findings import Calibration
from analysis.default.method import DefaultMethod
from analysis.default.upgrading import with_outfit
from analysis.method import Descriptor, Method
from capture.messages import decode_look
from care import bulk, queue
from care.cameras import calibration
from care.models import Look, Site, Track
from care.naming import gallery
from care.naming.blobs import from_blob, to_blob
from care.naming.register_copy import this_transaction
from care.naming.track_looks import judged_looks
from care.records.retention import leave_template_list

TURN_S = 0.2  # and the step that is under way; an exit has 1.5 s to be ruled on


def take_turn(method: Method) -> bool:
    """Returns whether any may be left. One worker does it at a time, so the others have only live looks."""
    until_s = time.monotonic() + TURN_S
    while True:
        with transaction.atomic():
            if not bulk.rows("SELECT pg_try_advisory_xact_lock(hashtext('catching up'))")[0][0]:
                return True
            if not _step(method):
                return _old_tracks(method).exists()  # One that is locked is left to the next pulse.
        if time.monotonic() > until_s:
            queue.send("settle", priority=queue.Priority.BACKLOG)
            return True


def _step(method: Method) -> bool:
    if enrolment := gallery.undescribed(method).values_list("pk", flat=True).first():
        gallery.describe(method, enrolment)
    elif track := _old_tracks(method).order_by("-seen_at").select_for_update(no_key=True, skip_locked=True).first():
        _describe_track(method, track)
    elif learned := gallery.undescribed(method, learned=True).values_list("pk", flat=True).first():
        gallery.describe(method, learned)
        if not gallery.undescribed(method, learned=True).exists():
            Site.gallery_changed()
    elif stale := gallery.miscalibrated(method).values_list("template", flat=True).first():
        gallery.describe(method, stale)
        if not gallery.miscalibrated(method).exists():
            Site.gallery_changed()
    else:
        return False
    return True


def _old_tracks(method: Method) -> QuerySet[Track]:
    return Track.objects.light().filter(listed_in__isnull=False).exclude(template_version=method.version)


def _describe_track(method: Method, track: Track) -> None:
    """It keeps its name and its occupant. One whose looks have gone, as a visitor's soon do, leaves the register."""
    looks = list(Look.objects.filter(id__in=judged_looks(track.id)).defer("silhouette", "photo").order_by("sequence"))
    known = calibration.stored()
    descriptors = [_described(method, look, known, track.camera_id) for look in looks]
    row = Track.objects.filter(id=track.id)
    if all(each is None for each in descriptors):
        return leave_template_list(row)
    for look, descriptor in zip(looks, descriptors, strict=True):
        look.version, look.descriptor = method.version, None if descriptor is None else to_blob(descriptor)
        look.enrols = descriptor is not None and method.can_enrol(descriptor) and not look.in_company
    bulk.update(looks, ["version", "descriptor", "enrols"])
    template = method.template(np.stack([each for each in descriptors if each is not None]))
    entry = {"template": to_blob(template), "template_rows": len(template), "template_version": method.version}
    # A carer's word that was said meanwhile has not reached the rest of its occupant.
    row.update(**entry, listed_in=this_transaction(), needs_judging=track.needs_judging or track.word_revision > 0)


def _described(method: Method, stored: Look, known: Calibration, camera: int | None) -> Descriptor | None:
    old = from_blob(stored.descriptor, 1)[0] if stored.descriptor else None
    if stored.version == method.version:
        return old
    descriptor = method.describe(look := known.corrected(decode_look(bytes(stored.packed)).unpack(), camera))
    if old is not None and isinstance(method, DefaultMethod):
        descriptor = with_outfit(look, descriptor, old, stored.version)
    return descriptor if descriptor is not None and np.isfinite(descriptor).all() else None
