"""Whether an exit rings. A live site and `reidweb replay` both ask here."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

WAIT_S = 1.5  # for the leaver's last looks; then it rings, whatever they would have shown
QUIET_BELOW = 1e-3  # the chance that it is a resident who must not leave alone
EXCUSED_BELOW = 0.05  # the same, where a keypad or an outing has said that someone is on their way out
PLAIN = 0.9  # the chance of being one such resident from which it rings at once, as the wait would only lose time
SIGNED_OUT_WEIGHT = 100  # whoever a carer has just signed out is this much likelier to leave than another resident


@dataclass(frozen=True)
class Absence:
    """A carer's word that a resident was out of the building."""

    person: int
    since_s: float
    until_s: float = math.inf
    signed_in: bool = True  # its end is a carer's tap, which may come before they do


@dataclass(frozen=True)
class Roll:
    """What the home's records say of its residents, enrolled or not. Staff are not on it."""

    residents: Collection[int]
    cannot_walk: Collection[int] = ()
    absences: Sequence[Absence] = ()
    seen_s: Mapping[int, float] = field(default_factory=dict)  # when a carer last saw each of them indoors


@dataclass(frozen=True)
class Leaver:
    """What the register makes of someone at a door."""

    chances: Mapping[int, float] | None = None  # of being each resident; None if they could not be measured
    merged: bool = False  # their track may be two people


class Excuse(Enum):
    """A reason to expect one leaver. Each is spent on one."""

    COMPANION = auto()  # of a resident who is signed out
    KEYPAD = auto()


@dataclass(frozen=True)
class Ruling:
    rings: bool
    risk: float = 1  # the chance that it is a resident who must not leave alone, and is not signed out
    signed_out: int | None = None  # the resident whose outing this passage begins
    spent: Excuse | None = None
    at_once: bool = False


def rule_on_exit(
    leaver: Leaver, guarded: Collection[int], signed_out: Collection[int] = (), excuses: Collection[Excuse] = ()
) -> Ruling:
    """`guarded` must not leave alone. `signed_out` are about to leave with someone, and have not yet."""
    if leaver.chances is None:
        return Ruling(rings=True)
    expected = {person: leaver.chances.get(person, 0) for person in signed_out}
    total = 1 + (SIGNED_OUT_WEIGHT - 1) * sum(expected.values())
    # Being expected speaks only for someone whom the leaver fits better than all who are not.
    others = sum(leaver.chances.get(person, 0) for person in guarded if person not in expected)
    likeliest = max(expected, key=expected.__getitem__, default=None)
    going = likeliest if likeliest is not None and expected[likeliest] > 0.5 else None
    risk = others if going is None else others / total
    rings = Ruling(True, risk, at_once=any(leaver.chances.get(p, 0) > PLAIN for p in guarded if p not in expected))

    if leaver.merged:  # A pushed wheelchair, or arm in arm: the other one can only be their companion.
        covered = going is not None and risk < QUIET_BELOW and Excuse.COMPANION in excuses
        return Ruling(False, risk, going, Excuse.COMPANION) if covered else rings
    if risk < QUIET_BELOW:
        return Ruling(False, risk, going)
    excuse = next((each for each in Excuse if each in excuses), None)
    return Ruling(False, risk, spent=excuse) if excuse and going is None and risk < EXCUSED_BELOW else rings
