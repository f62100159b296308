"""What a site keeps and learns as the days pass. A live site and `reidweb replay` both go by this."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

STRANGER_MINUTES, LOOK_HOURS = 15, 24  # unless a manager changes them
LOOKS_FROM_EACH_END = 30  # someone who sits for hours is judged by how they came in, and by how they look now
LEARN_EVERY_S = 3600
LEARNED_KEPT = 10  # templates for each resident; the enrolled ones always stay
LEARNED_APART_S = 14 * 3600  # so that a night lies between two, since a second in the same clothes adds nothing
SETTLED_S = 600  # time for a name to be revised or corrected before it teaches

Key = TypeVar("Key", bound=Hashable)


class Teacher(NamedTuple, Generic[Key]):
    """A track that has ended, and whose verdict says that it teaches."""

    key: Key
    person: int
    end_s: float
    usable_looks: int


def lessons(teachers: Iterable[Teacher[Key]], newest_s: Mapping[int, float], now_s: float) -> dict[int, Key]:
    """The track to learn from now, for each person who is due one. `newest_s` is the time of their latest template."""
    return {
        each.person: each.key
        for each in sorted(teachers, key=lambda each: (each.usable_looks, each.end_s))
        if each.usable_looks
        and SETTLED_S <= now_s - each.end_s <= LEARNED_APART_S
        and each.end_s - newest_s[each.person] >= LEARNED_APART_S
    }
