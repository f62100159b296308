"""Notice people going through doors. Whoever was last seen at one, and is not seen again inside, has gone out."""

from capture.doors.events import DoorEvent, Kind
from capture.doors.watch import DoorWatch

__all__ = ["DoorEvent", "DoorWatch", "Kind"]
