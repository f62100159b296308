"""Find people's names in what someone has typed, whatever its case and accents."""

import re
import unicodedata
from collections.abc import Iterable

# Unicode does not take these letters apart, but people type them without their strokes all the same.
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i"})
LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"})
SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})  # Müller as Mueller
GAP = r"[\W_]*"  # between the words of a name: O'Brien, O Brien or OBrien


class Mentions:
    def __init__(self, names: Iterable[str]) -> None:
        spellings = {GAP.join(words) for name in names for words in _spellings(name) if words}
        either = "|".join(sorted(spellings, key=len, reverse=True)) or "(?!)"
        # Only Latin letters make a name part of another word: other scripts add endings to names, or use no spaces.
        self._pattern = re.compile(f"(?<![a-z])(?:{either})s?(?![a-z])")

    def __contains__(self, text: str) -> bool:
        return bool(self._pattern.search(_plain(text)))

    def replaced(self, text: str, instead: str) -> str:
        parts = [_plain(character) for character in text]
        origin = [at for at, part in enumerate(parts) for _ in part] + [len(text)]
        for found in reversed(list(self._pattern.finditer("".join(parts)))):
            text = text[: origin[found.start()]] + instead + text[origin[found.end()] :]
        return text


def name_parts(names: Iterable[str], but: Iterable[str] = ()) -> set[str]:
    """Notes use first names and surnames alone. Initials are left out, and so is any part of a name in `but`."""
    own = {_plain(part) for name in but for part in _parts(name)}
    parts = (part for name in names for part in _parts(name) if _plain(part) not in own)
    return {part for part in parts if not re.fullmatch(r"[\W\d]*[a-z]?[\W\d]*", _plain(part))}


def _parts(name: str) -> list[str]:
    return [name, *name.split(), *re.split(r"[\s,.@_()'\u2019-]+", name)]


def _spellings(name: str) -> list[list[str]]:
    composed = unicodedata.normalize("NFC", name.casefold())
    return [re.findall(r"[^\W_]+", _plain(each)) for each in (composed, composed.translate(SPELT_OUT))]


def _plain(text: str) -> str:
    apart = unicodedata.normalize("NFKD", text).casefold()
    letters = "".join(each for each in apart if unicodedata.category(each) not in ("Mn", "Mc", "Me", "Cf"))
    return letters.translate(PLAIN_LETTERS | LIGATURES)
