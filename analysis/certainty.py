from enum import StrEnum


class Certainty(StrEnum):
    """The four words for how sure a name is. Only a person can confirm one."""

    CONFIRMED = "confirmed"
    PROBABLY = "probably"
    MIGHT_BE = "might_be"
    UNIDENTIFIED = "unidentified"
