"""Enrol someone from a recording of them. This runs the detector, so only chores and commands import it."""

import tempfile
from pathlib import Path

import numpy as np
from django.db import transaction

from analysis.errors import UserError
from analysis.look import Posture
from analysis.method import Entry, Method
from analysis.pictures import thinned
from analysis.sides import side_shown
from capture.frame import Source
from capture.messages import PackedLook, encode
from capture.offline import subject_tracks
from capture.playback import open_recording
from care import push
from care.models import Resident, Upload
from care.naming.gallery import load_people, undescribed
from care.naming.labels import resident_names
from care.records import audit
from care.residents import uploads
from care.residents.enrolment import MOST_LOOKS, NO_LOOKS, add_template, likeness_warning
from care.residents.readiness import view_name

WORKER = "the system"  # in the audit trail, which has who uploaded it


def enrol_from(source: Source, resident: Resident, method: Method, despite_likeness: bool = False) -> str:
    """Returns any warning."""
    tracks, descriptors = [], []
    for looks in subject_tracks(source, enrolling=True):
        postures = [Posture.SEATED] if resident.cannot_walk else list(Posture)
        alone = (look for look in looks if look.posture in postures and not look.quality.merged)
        described = [(look, d) for look in alone if (d := method.describe(look)) is not None and method.can_enrol(d)]
        if kept := described[:: len(described) // MOST_LOOKS + 1]:
            tracks.append([look for look, _ in kept])
            descriptors += [descriptor for _, descriptor in kept]
    if not tracks:
        raise UserError(NO_LOOKS)
    everything = np.stack(descriptors)
    while (people := load_people(method)) is None:  # Each try describes a few more.
        pass
    verdict = method.register(*people).judge(Entry("new", method.template(everything)), everything)
    warning = ""
    if verdict.certainty != "unidentified" and (other := verdict.ranking[0][0]) != resident.pk:
        warning = likeness_warning(resident_names().get(other, "one of the staff"), sure=verdict.person is not None)
        if verdict.person is not None and not despite_likeness:
            raise UserError(f"Not enrolled. {warning}")
    with transaction.atomic():
        for looks in tracks:
            views = [view_name(look.posture, side_shown(thinned(look))) for look in looks]
            add_template(resident, [encode(PackedLook.of(look).without_colour()) for look in looks], views)
        audit.note(WORKER, "Enrolled from a recording", resident)
    return warning


def read_uploads(method: Method) -> None:
    if undescribed(method).exists():  # It is compared with everyone, so it waits.
        return
    for pk in Upload.objects.filter(archive__isnull=False).values_list("pk", flat=True):
        upload = Upload.objects.filter(pk=pk).select_related("resident").first()
        # It is taken first, so that one which kills the process is not tried again.
        taken = Upload.objects.filter(pk=pk, archive__isnull=False).update(archive=None, result=uploads.READING)
        if upload and upload.archive and taken:
            Upload.objects.filter(pk=pk).update(result=_read(upload, bytes(upload.archive), method))
            push.changed()


def _read(upload: Upload, archive: bytes, method: Method) -> str:
    with tempfile.TemporaryDirectory() as folder:
        try:
            uploads.unpack(archive, Path(folder))
            warning = enrol_from(open_recording(Path(folder)), upload.resident, method, upload.despite_likeness)
        except UserError as error:
            audit.note(WORKER, "Did not enrol from the recording", Resident.objects.filter(upload=upload).first())
            return str(error).replace(f"{folder}/", "")
    return f"Enrolled from the recording. {warning}"
