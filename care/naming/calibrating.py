"""Each hour, put the day's sightings and the enrolments to the calibration rule."""

from collections.abc import Iterator

import msgspec
from django.db import transaction
from django.utils import timezone

from analysis.calibration.crowns import Crown
from analysis.calibration.rule import MOST_LOOKS, MOST_TRACKS, Sighting, recalibrated
from analysis.default import layout
from analysis.default.method import DefaultMethod
from analysis.method import Method
from care import bulk, push
from care.cameras import calibration
from care.models import Site, Template
from care.naming.blobs import from_blob

_CROWN, _CROWNS = msgspec.msgpack.Decoder(Crown), msgspec.msgpack.Decoder(list[Crown])
TRACKS = f"""
WITH queried AS (SELECT occupant FROM care_track WHERE listed_in IS NOT NULL AND queried)
SELECT camera_id, CASE WHEN occupant IN (TABLE queried) THEN NULL ELSE resident_id END, occupant, template,
    ARRAY(SELECT crown FROM care_look WHERE track_id = tracks.id ORDER BY sequence LIMIT {MOST_LOOKS})
FROM (
    SELECT id, camera_id, resident_id, occupant, template, started_at,
        row_number() OVER (PARTITION BY camera_id ORDER BY started_at DESC) AS place
    FROM care_track WHERE listed_in IS NOT NULL AND template_version = %s AND camera_id IS NOT NULL
) AS tracks WHERE place <= {MOST_TRACKS} ORDER BY started_at DESC
"""


def calibrate(method: Method) -> None:
    if not isinstance(method, DefaultMethod):
        return
    before = calibration.stored()
    after = recalibrated(before, _sightings(method.version), timezone.now().timestamp())
    with transaction.atomic():
        calibration.store(after)
        if any(before.stamp(each.mount.camera) != after.stamp(each.mount.camera) for each in after.findings):
            Site.gallery_changed()  # Workers take up the corrections, and describe those cameras' templates again.
    push.changed()


def _sightings(version: str) -> Iterator[Sighting]:
    for camera, resident, occupant, template, crowns in bulk.rows(TRACKS, version):
        outfit = layout.outfits(from_blob(template, 1))[0]
        yield Sighting(camera, [_CROWN.decode(each) for each in crowns if each], resident, occupant, outfit)
    enrolments = Template.objects.filter(learned=False, crowns__isnull=False).order_by("-pk")
    for camera, resident, crowns in enrolments.values_list("camera", "resident", "crowns"):
        yield Sighting(camera, _CROWNS.decode(crowns or b""), resident, enrolment=True)
