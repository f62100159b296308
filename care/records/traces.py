"""An erased resident's name, where it is in records that stay."""

from typing import Any

from django.db.models import Q, QuerySet

from care.models import Alert, AuditEntry, Hold, Outing, Resident, Track, Upload
from care.records import places
from care.records.mentions import Mentions, name_parts

ERASED = "[erased]"


def names_of(resident: Resident) -> set[str]:
    """Former ones too."""
    return {resident.name, *resident.audit_entries.exclude(about="").values_list("about", flat=True).distinct()}


def forget(resident: Resident) -> None:
    """Part of a name may be someone else's, or a word such as "May", so only a place is lost for that."""
    names = names_of(resident)
    whole, in_part = Mentions(names), Mentions(name_parts(names))
    resident.audit_entries.update(about="", detail="")
    naming = [id for id, place in places.typed().values_list("id", "room") if place in in_part]
    Track.objects.filter(id__in=naming).update(room=places.ELSEWHERE)
    for rows, field in _free_text():
        for pk, text in rows.exclude(Q((field, ""))).values_list("pk", field):
            if text in whole:
                most = getattr(rows.model._meta.get_field(field), "max_length", None)
                rows.filter(pk=pk).update(**{field: whole.replaced(text, ERASED)[:most]})


def _free_text() -> list[tuple[QuerySet[Any], str]]:
    return [
        (AuditEntry.objects.all(), "detail"),
        (Hold.objects.all(), "reason"),
        (Upload.objects.all(), "result"),  # which may say whom a recording is like
        (Outing.objects.all(), "companion"),
        (Outing.objects.all(), "place"),
        (Alert.objects.all(), "note"),
        (Alert.objects.filter(kind=Alert.Kind.FAULT), "subject"),  # as carried over a restore
    ]
