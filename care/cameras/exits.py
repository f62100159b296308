"""Drawing an exit, testing it by a walk, and taking it away."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.db.models import F, QuerySet
from django.utils import timezone

from analysis.errors import UserError
from care.cameras import configuration, mounting
from care.cameras.mounting import Mounting, Point
from care.models import Camera, Door, Passage
from care.models.alerts import LATE

MOST = 20
SAME_DOORWAY_M = 0.4  # between the middles of two thresholds; the narrowest exit is wider
REMEMBERED_FOR = timedelta(minutes=10)  # nobody can say which way they were going at some moment before that
PASSAGES_SHOWN = 4


@dataclass(frozen=True)
class Walk:
    """What may be a test."""

    out: Passage  # the latest that raised an alert
    passages: list[Passage]  # the last few, oldest first, since it is their order that shows an exit to be backwards


def untested() -> dict[str, object]:
    return {"tested_at": None, "changed_at": timezone.now()}


def mounting_of(camera: Camera) -> Mounting:
    if (mount := Mounting.of(camera)) is None:
        raise UserError("The camera must see the floor first.")
    return mount


def draw(camera: Camera, door: Door, ends: Sequence[Point], toward_camera: bool) -> None:
    """After a knock, one of the same name is only moved, and so keeps its rules and its keypads."""
    with configuration.changing(camera):
        line, others = mounting_of(camera).threshold(ends, toward_camera), list(camera.doors.all())
        for other in others:
            same_name = other.name.casefold() == door.name.casefold()
            if mounting.knocked(other):
                door = other if same_name else door
            elif math.dist(np.mean(line, 0), np.mean(other.threshold, 0)) < SAME_DOORWAY_M:
                raise UserError(f"That doorway is drawn already, as “{other}”.")
            elif same_name:
                raise UserError(f"This camera already has “{other}”. Remove that first, or choose another name.")
        if door.pk is None and len(others) >= MOST:
            raise UserError(f"A camera may have {MOST} exits.")
        door.camera, door.threshold, door.floor, door.surroundings = camera, line, camera.floor, camera.surroundings
        vars(door).update(untested())
        door.save()


def flip(door: Door, as_shown: str) -> None:
    with configuration.changing(door.camera):
        door.refresh_from_db()
        if as_shown != version(door):
            raise UserError(f"Nothing was flipped: {door} has changed since. See which way OUT points now.")
        Door.objects.filter(pk=door.pk).update(threshold=door.threshold[::-1], **untested())


def version(door: Door) -> str:
    return door.changed_at.isoformat() if door.changed_at else ""


def losses(door: Door) -> list[str]:
    """If it is removed."""
    keypads = [f"The token of its keypad “{keypad}” stops working." for keypad in door.keypads.all()]
    return [f"Nobody will be told when someone leaves by {door}.", *keypads]


def remove(door: Door) -> None:
    with configuration.changing(door.camera):
        configuration.retire_doors(Door.objects.filter(pk=door.pk))


def walk(door: Door) -> Walk | None:
    out = None if door.tested_at or mounting.knocked(door) else _alerted(door).order_by("at").last()
    if out is None:
        return None
    return Walk(out, list(_lately(door).order_by("-at")[:PASSAGES_SHOWN])[::-1])


def answer(door: Door, passage_id: int, went_out: bool) -> Passage:
    """Someone says which way they were going when an exit was noticed. If it was in, the exit is backwards."""
    with configuration.changing(door.camera):
        door.refresh_from_db()
        passage = _alerted(door).filter(pk=passage_id).first()
        if passage is None or mounting.knocked(door):
            raise UserError(f"That walk is too old, or {door} has changed since. Walk out of it again.")
        changes = {"tested_at": passage.at} if went_out else {"threshold": door.threshold[::-1], **untested()}
        Door.objects.filter(pk=door.pk).update(**changes)
    return passage


def _lately(door: Door) -> QuerySet[Passage]:
    since = timezone.now() - REMEMBERED_FOR
    return door.passages.filter(at__gt=max(since, door.changed_at or since))


def _alerted(door: Door) -> QuerySet[Passage]:
    """An alert that came late, or was never sent out, proves nothing."""
    prompt = _lately(door).filter(alert__raised_at__lt=F("alert__at") + LATE, alert__cancelled=False)
    return prompt.exclude(alert__announced="")
