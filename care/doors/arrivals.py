"""Passages in."""

from capture.messages import CameIn
from care.intake.events import Opened
from care.models import Camera, Passage


def commit_arrivals(camera: Camera, opened: Opened) -> None:
    """In the transaction that has locked their tracks."""
    for each in opened.events:
        if isinstance(each.event, CameIn):
            key = {"track_id": each.event.track, "boot": each.key[0], "sequence": each.key[1]}
            door = camera.doors.filter(pk=each.event.door).first()
            Passage.objects.get_or_create(**key, defaults={"door": door, "way": Passage.Way.IN, "at": each.at})
