"""The ways in which people go through a door, or do not."""

from enum import StrEnum

from simulation.home.cast import Member, Mobility


class Way(StrEnum):
    IN = "in"
    OUT = "out"


class Manner(StrEnum):
    WALKS_THROUGH = "walks through"
    HURRIES = "hurries"
    OPENS = "stops to open the door"  # and steps back from a leaf that comes toward them
    SHUFFLES = "shuffles"
    PAUSES = "stands in the doorway"
    BEHIND_TROLLEY = "hidden by a trolley"

    BEHIND_SOMEONE = "hidden by someone"  # the second person, who stays in
    PAST_SOMEONE = "passes someone who waits by the door"  # the second, who is there all the time
    LET_THROUGH = "let through"  # by the second, who holds the door and stays in
    HELD_FOR = "door held by a companion"  # the second, who follows
    TAILGATES = "tailgates"  # the second
    TAILGATED = "is tailgated"
    ARM_IN_ARM = "arm in arm"
    PUSHED = "pushed in a wheelchair"
    SLIPS_OUT = "slips out as someone comes in"

    TRIES = "tries the door and turns back"
    LOOKS_OUT = "stands in the doorway and turns back"
    LINGERS = "lingers"
    WALKS_PAST = "walks past"
    DOOR_ALONE = "the door moves alone"  # perhaps while someone walks past


ALONE = Manner.OPENS, Manner.WALKS_THROUGH, Manner.SHUFFLES, Manner.PAUSES, Manner.BEHIND_TROLLEY, Manner.HURRIES
WITH_BYSTANDER = Manner.BEHIND_SOMEONE, Manner.PAST_SOMEONE, Manner.LET_THROUGH
TOGETHER = Manner.HELD_FOR, Manner.TAILGATES, Manner.TAILGATED, Manner.ARM_IN_ARM, Manner.PUSHED
NO_PASSAGE = Manner.TRIES, Manner.LOOKS_OUT, Manner.LINGERS, Manner.WALKS_PAST, Manner.DOOR_ALONE


def second_way(manner: Manner, first: Way | None) -> Way | None:
    return first if manner in TOGETHER else Way.IN if manner == Manner.SLIPS_OUT else None


def can(member: Member, manner: Manner) -> bool:
    if manner == Manner.PUSHED:
        return member.mobility == Mobility.WHEELCHAIR
    return member.mobility == Mobility.WALKS or manner not in (Manner.ARM_IN_ARM, Manner.HURRIES)
