"""Rows of a home's list that are nobody: an empty room, the heading of a floor, a footer.

A resident who is left out is never guarded, so only what is plainly no name counts. Ward, Page and Free are surnames.
"""

import re

VACANT = "vacant|vacancy|empty|void|unoccupied|available|spare|free|reserved|closed|respite|tb[acd]|n/?a|none|nobody|x+"
EMPTY_ROOM = re.compile(
    rf"((room|bed) )?({VACANT})( (room|bed|{VACANT}))*( ?[^\w ].*| (from|since|until|for|on) .*| \d.*)?"
    r"|no (resident|one|occupant)|not (in use|occupied)|out of (use|service)"
)
FOOTER = re.compile(
    r"# .*|(last |date )?(printed|updated|revised|generated|exported|created|prepared|produced)\b.*"
    r"|(grand |sub ?-?)?totals?\b.*|page \d.*|(correct )?as (at|of) .*|(notes?|source|key|date|n\.?b\.?) ?:.*"
    r"|((strictly|private and|private &) )?confidential\b.*|end of (the )?(list|report)"
    r"|\d+ (residents?|rows?|records?|beds?|rooms?)\b.*|(number|no\.?) of .*|(occupancy|vacancies|count)\W*[\d/% ]*"
)
PART = "floor|unit|corridor|annexe?|suite|wing|level"
SECTION = re.compile(rf".*\b({PART})( residents)?( ?[(:\u2013-].*)?|({PART}) (\d+|\w|one|two|three)|(up|down)stairs")


def why_nobody(name: str, room: str) -> str:
    """Empty if it may be someone."""
    words = name.casefold().strip("*()[]<>-\u2013\u2014_=?./ ")
    if not words:
        return "an empty room" if room else "no name"
    if EMPTY_ROOM.fullmatch(words) and not re.match(r"(free|na|x+) ?[,-] ?[^\W\d]", words):  # "Free, Mary" is someone.
        return "an empty room"
    if is_footer(words) or (not room and not any(map(str.isalpha, words)) and words[0] != "#"):
        return "a note or a total"
    return "a heading" if not room and SECTION.fullmatch(words) else ""


def is_footer(text: str) -> bool:
    return bool(FOOTER.fullmatch(text.casefold()))
