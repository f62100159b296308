"""All that is held on one resident, as a zip that they or their family can read. It shows nobody else."""

import io
import re
import zipfile
from typing import IO

import msgspec
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone
from PIL import Image

from capture.messages import decode_look
from care.models import Alert, Look, Passage, Resident, User
from care.records import audit
from care.records.history import Search

HIDDEN = "[another person]"


def write_export(resident: Resident, asked_by: str, by: User, file: IO[bytes]) -> None:
    audit.note(by, "Exported all that is held", resident, f"At the request of {asked_by}")
    others = [*Resident.objects.exclude(pk=resident.pk).values_list("name", flat=True)]
    others += User.objects.values_list("username", flat=True)
    alerts = Alert.objects.raised().filter(Q(resident=resident) | Q(passages__track__resident=resident)).distinct()
    passages = Passage.objects.filter(Q(track__resident=resident) | Q(outing__resident=resident), mistaken=False)
    context = {
        "resident": resident,
        "asked_by": asked_by,
        "made_at": timezone.now(),
        "templates": resident.templates.defer("looks"),
        "sightings": resident.tracks.count(),
        "alerts": [(alert, _without(alert.note, others, resident.name)) for alert in alerts.order_by("at")],
        "outings": [
            (outing, *(_without(text, others, resident.name) for text in (outing.companion, outing.place)))
            for outing in resident.outings.order_by("signed_out_at")
        ],
        "passages": passages.select_related("door").order_by("at"),
        "lingerings": resident.lingerings.filter(track__resident=resident).select_related("door").order_by("at"),
        "entries": [(entry.at, entry.action.partition(",")[0]) for entry in resident.audit_entries.order_by("at")],
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Read me.html", render_to_string("export.html", context))
        archive.writestr("sightings.csv", "".join(Search(resident).csv({resident.pk: resident.name})))
        if resident.photograph:
            archive.writestr("photograph.jpg", resident.photograph)
        alone = resident.tracks.filter(in_company=False, silhouette__isnull=False)
        for id, silhouette in alone.values_list("id", "silhouette").iterator():
            archive.writestr(f"silhouettes/{id}.png", silhouette or b"")
        for template in resident.templates.iterator(5):
            for number, packed in enumerate(msgspec.msgpack.decode(template.looks), 1):
                archive.writestr(f"measurements/{template.pk}/{number}.png", _depth_png(packed))
        recent = Look.objects.filter(track__resident=resident, in_company=False)
        for id, number, packed in recent.values_list("track", "sequence", "packed").iterator(200):
            archive.writestr(f"measurements/{id}/{number}.png", _depth_png(bytes(packed)))


def _depth_png(packed: bytes) -> bytes:
    png = io.BytesIO()
    Image.fromarray(decode_look(packed).unpack().depth_mm).save(png, "PNG", compress_level=1)
    return png.getvalue()


def _without(text: str, names: list[str], but: str) -> str:
    """Notes use first names and surnames alone, so each word of a name is hidden."""
    words = {word.casefold() for name in names for word in re.findall(r"\w{2,}", name)}
    words -= {word.casefold() for word in re.findall(r"\w+", but)}
    return re.sub(r"\w+", lambda word: HIDDEN if word[0].casefold() in words else word[0], text)
