"""Add a list of residents. Importing the same list again changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import connection, transaction
from django.template.defaultfilters import pluralize

from care import push
from care.models import Resident
from care.records import audit
from care.residents.resident_list import Listed


@dataclass(frozen=True)
class Planned:
    listed: Listed
    remark: str
    new: bool = False  # added, unless a manager says otherwise
    possible: bool = True  # whether they may say so


def plan(everyone: Sequence[Listed]) -> list[Planned]:
    """Someone who is on the list under another bedroom has moved, unless the name is shared."""
    known = _known()
    left_behind = {name for name, _ in _known(staff=False) - {listed.key for listed in everyone}}

    def planned(listed: Listed) -> Planned:
        if listed.key in known:
            return Planned(listed, "Already here", possible=False)
        if listed.left_out:
            return Planned(listed, f"Left out: {listed.left_out}", possible=bool(listed.name))
        if listed.key[0] in left_behind:
            return Planned(listed, "Left out: this name is here with another bedroom")
        return Planned(listed, "New", new=True)

    return [planned(listed) for listed in everyone]


def add(chosen: Sequence[Listed], by: audit.Actor) -> list[Listed]:
    """Returns those who were not yet here."""
    with transaction.atomic():
        with connection.cursor() as cursor:  # One import at a time. Workers write the site's row, so not by its lock.
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext('import residents'))")
        known = _known()
        new = list({listed.key: listed for listed in chosen if listed.key not in known}.values())
        if new:
            Resident.objects.bulk_create(Resident(name=listed.name, room=listed.room) for listed in new)
            audit.note(by, f"Imported {len(new)} resident{pluralize(len(new))}")
    push.changed()
    return new


def _known(**only: bool) -> set[tuple[str, str]]:
    return {Listed(name, room).key for name, room in Resident.objects.filter(**only).values_list("name", "room")}
