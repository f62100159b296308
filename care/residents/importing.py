"""Add a list of residents. Importing the same list again changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from care import push
from care.models import Resident, Site
from care.records import audit
from care.residents.resident_list import Listed


@dataclass(frozen=True)
class Planned:
    listed: Listed
    new: bool
    remark: str


def plan(everyone: Sequence[Listed]) -> list[Planned]:
    """Someone who is on the list under another bedroom has moved, unless the name is shared."""
    known = {Listed(name, room).key for name, room in Resident.objects.filter(staff=False).values_list("name", "room")}
    left_behind = {name for name, _ in known - {listed.key for listed in everyone}}
    return [
        Planned(listed, False, "Already here")
        if listed.key in known
        else Planned(listed, False, "Left out: this name is here with another bedroom. Change or add them by hand.")
        if listed.key[0] in left_behind
        else Planned(listed, True, "New")
        for listed in everyone
    ]


def import_residents(everyone: Sequence[Listed], by: audit.Actor) -> list[Planned]:
    with transaction.atomic():
        Site.objects.select_for_update().filter(pk=Site.get().pk).first()  # One import at a time.
        planned = plan(everyone)
        added = Resident.objects.bulk_create(Resident(**vars(each.listed)) for each in planned if each.new)
        audit.note(by, f"Imported {len(added)} residents")
    push.changed()
    return planned
