"""What pages need to know of “Who is this?”. The rules are in `register/asking.py`."""

from enum import StrEnum, auto

ROUND_EVERY_S, ROUND_QUESTIONS = 2 * 3600, 5  # so carers are called on four times a shift at most


class Why(StrEnum):
    """How a body contradicts an answer."""

    UNLIKE = auto()  # the resident's enrolment
    LIKE_ANOTHER = auto()
    SEEN_ELSEWHERE = auto()  # the resident is another occupant, who has another body or was in view meanwhile
    WALKS = auto()  # and the resident cannot
