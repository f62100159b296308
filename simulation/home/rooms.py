from enum import StrEnum


class Room(StrEnum):
    """Those that have a camera."""

    LOUNGE = "Lounge"
    CORRIDOR = "Corridor"
    HALL = "Front hall"
