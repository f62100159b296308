"""All that is held on one resident, as a zip that they or their family can read. It shows nobody else."""

import io
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import msgspec
import numpy as np
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone

from analysis.pictures import relief
from capture.messages import decode_look
from care.models import Alert, AuditEntry, Look, Resident, Track, User
from care.records import audit, places, timeline, traces
from care.records.history import ANOTHER, Search, might_be
from care.records.mentions import Mentions, name_parts


def write_export(resident: Resident, asked_by: str, by: User, file: IO[bytes]) -> None:
    audit.note(by, "Exported all that is held", resident, f"At the request of {asked_by}")
    others = Mentions(name_parts(_other_names(resident), but=traces.names_of(resident)))
    typed = {room: others.replaced(room, ANOTHER) for room in places.typed().values_list("room", flat=True).distinct()}
    page = render_to_string("export.html", {"asked_by": asked_by, **_facts(resident, others)})
    sightings = Search(resident).csv({resident.pk: resident.name}, lambda room: typed.get(room, room))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Read me.html", page)
        archive.writestr("sightings.csv", "".join(sightings))
        if resident.photograph:
            archive.writestr("photograph.jpg", resident.photograph)
        alone = resident.tracks.filter(in_company=False, silhouette__isnull=False)
        for id, silhouette in alone.values_list("id", "silhouette").iterator():
            archive.writestr(f"silhouettes/{id}.png", silhouette or b"")
        for name, packed in _looks(resident):
            depth_mm, numbers = decode_look(packed).unpack().depth_mm, io.BytesIO()
            np.save(numbers, depth_mm)
            archive.writestr(f"measurements/{name}.png", relief(depth_mm))
            archive.writestr(f"millimetres/{name}.npy", numbers.getvalue())


def _other_names(resident: Resident) -> set[str]:
    """Former ones too, since a note keeps the name that was in use."""
    former = AuditEntry.objects.exclude(resident=resident).values_list("about", flat=True).distinct()
    people = Resident.objects.exclude(pk=resident.pk).values_list("name", flat=True)
    return {*people, *former, *User.objects.values_list("username", flat=True)}


def _facts(resident: Resident, others: Mentions) -> dict[str, Any]:
    hide, passages = partial(others.replaced, instead=ANOTHER), timeline.passages(resident).reverse()
    alerts = Alert.objects.raised().filter(Q(resident=resident) | Q(pk__in=passages.values("alert")))
    sure = Alert.objects.filter(Q(resident=resident) | Q(passages__track__resident=resident))
    named = set(sure.values_list("pk", flat=True))
    return {
        "resident": resident,
        "made_at": timezone.now(),
        "templates": resident.templates.defer("looks"),
        "sightings": resident.tracks.count(),
        "doubtful": Track.objects.shown().filter(might_be(resident)).count(),
        # The outcome and the note of an exit that only might be theirs may be all about someone else.
        "alerts": [(alert, alert.pk in named, hide(alert.note)) for alert in alerts.order_by("at")],
        "outings": [
            (outing, hide(outing.companion), hide(outing.place))
            for outing in resident.outings.order_by("signed_out_at")
        ],
        "passages": passages,
        "lingerings": resident.lingerings.filter(track__resident=resident).order_by("at"),
        "entries": [(entry, hide(entry.detail)) for entry in resident.audit_entries.order_by("pk")],
    }


def _looks(resident: Resident) -> Iterator[tuple[str, bytes]]:
    for template in resident.templates.iterator(5):
        for number, packed in enumerate(msgspec.msgpack.decode(template.looks), 1):
            yield f"{template.pk}/{number}", packed
    recent = Look.objects.filter(track__resident=resident, in_company=False)
    for id, number, packed in recent.values_list("track", "sequence", "packed").iterator(200):
        yield f"{id}/{number}", bytes(packed)
