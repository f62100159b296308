"""An erased resident's name, where it is in records that stay."""

from django.db.models import Q

from care.models import AuditEntry, Hold, Resident, Track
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
    for model, field in ((AuditEntry, "detail"), (Hold, "reason")):
        for pk, text in model.objects.exclude(Q((field, ""))).values_list("pk", field):
            if text in whole:
                most = getattr(model._meta.get_field(field), "max_length", None)
                model.objects.filter(pk=pk).update(**{field: whole.replaced(text, ERASED)[:most]})
    naming = [id for id, place in places.typed().values_list("id", "room") if place in in_part]
    Track.objects.filter(id__in=naming).update(room=places.ELSEWHERE)
