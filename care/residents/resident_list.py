"""Read a list of residents as people really save it. This needs no Django."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta

import charset_normalizer

from analysis.errors import UserError
from care.residents.placeholders import is_footer, why_nobody
from care.residents.workbooks import Row, wanted_rows

MAX_BYTES, MAX_ROWS, MAX_COLUMNS = 5 << 20, 20_000, 100
HEADER_WITHIN = 30  # rows
LONGEST = {"name": 120, "room": 40}
MOST_FAULTS_NAMED = 10
AS_TYPED = str.maketrans("\u2018\u2019\u2013\u2014", "''--")  # A word processor curls apostrophes and lengthens dashes.
UNREADABLE = re.compile("[\0-\x1f\ufffd]")
WHOSE, NUMBER = "(residents?|clients?|persons?|serviceusers?|patients?)", "(no|nr|num|number|name|id)?"
HEADINGS = {  # without their spaces and punctuation
    "full name": rf"{WHOSE}?fullnames?",
    "name": rf"{WHOSE}?names?|residents?|nameof{WHOSE}",
    "first name": rf"{WHOSE}?(first|fore|given|christian)names?",
    "surname": rf"{WHOSE}?(last|sur|family)name",
    "room": rf"((bed)?room|rm){NUMBER}((and|or)?bed{NUMBER})?",
    "bed": rf"bed{NUMBER}",  # if there is no room
}

Columns = dict[str, list[int]]


@dataclass(frozen=True)
class Listed:
    name: str
    room: str
    left_out: str = ""  # why, if it is
    row: int = field(default=0, compare=False)

    @property
    def key(self) -> tuple[str, str]:
        return self.name.casefold().translate(AS_TYPED), self.room.casefold()


def read_resident_list(data: bytes) -> list[Listed]:
    """Every row under the headings. Either all can be read, or the error names those that cannot."""
    if len(data) > MAX_BYTES:
        raise UserError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("This is an old or password-protected Excel file. Save it as .xlsx or CSV, with no password.")
    rows, hidden = _workbook_rows(data) if data.startswith(b"PK\x03\x04") else (_csv_rows(data), set())
    if len(rows) > MAX_ROWS:
        raise UserError(f"The file has more than the limit of {MAX_ROWS:,} rows.")
    start, columns = _header(rows)
    if not columns:
        raise UserError("No row has the heading “Name”, or “First name” and “Surname”. Add one above the residents.")
    return _residents(rows, start, columns, hidden)


def _csv_rows(data: bytes) -> list[Row]:
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise UserError("This is neither a CSV file nor an .xlsx workbook.")

    def split(delimiter: str, most: int) -> list[Row]:
        # Strictly, an unclosed quotation is an error. Otherwise it swallows the residents after it.
        lines = io.StringIO(re.sub(r'" +(?=[,;\t|]|$)', '"', str(text), flags=re.M), newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=most > HEADER_WITHIN)
        try:
            return [row[:MAX_COLUMNS] for row in itertools.islice(reader, most)]
        except csv.Error as error:
            raise UserError(f"Row {reader.line_num}: a quotation mark is out of place, or a cell is huge.") from error

    def fit(delimiter: str) -> tuple[int, int]:
        start, columns = _header(rows := split(delimiter, HEADER_WITHIN))
        return len(columns), len(rows[start]) if columns else 0

    # The separator is the one under which the headings make most sense. A single column is not split at commas.
    return split(max("\t,;|", key=fit), MAX_ROWS + 1)


def _workbook_rows(data: bytes) -> tuple[list[Row], set[int]]:
    return wanted_rows(data, lambda rows: bool(_header(rows)[1]), MAX_ROWS, MAX_COLUMNS)


def _header(rows: Iterable[Row]) -> tuple[int, Columns]:
    """A title such as "Residents" also looks like a heading, so the fullest row wins, and of those the plainest."""
    best, found = (0, False), (0, Columns())
    for number, row in enumerate(itertools.islice(rows, HEADER_WITHIN)):
        words = [re.sub(r"[\W_]", "", _text(cell).casefold()) for cell in row]
        columns = {
            part: places
            for part, pattern in HEADINGS.items()
            if (places := [place for place, word in enumerate(words) if re.fullmatch(pattern, word)])
        }
        merit = len(columns), any("name" in word for word in words)
        if (columns.keys() & {"full name", "name"} or {"first name", "surname"} <= columns.keys()) and merit > best:
            best, found = merit, (number, columns)
    return found


def _residents(rows: list[Row], start: int, columns: Columns, hidden: set[int]) -> list[Listed]:
    if twice := [part for part, places in columns.items() if len(places) > 1]:
        raise UserError(f"Row {start + 1}: more than one column could be the {twice[0]}. Keep one.")
    heading, everyone, faults = [_text(cell) for cell in rows[start]], [], []
    first_rows = dict[tuple[str, str], int]()
    for number, row in enumerate(rows[start + 1 :], start + 2):
        cells = [_text(cell) for cell in row]
        if not any(cells) or [*filter(None, cells)] == [*filter(None, heading)]:
            continue
        raw = {part: row[place] if place < len(row) else None for part, (place,) in columns.items()}
        texts = {part: _text(cell) for part, cell in raw.items()}
        listed = Listed(_name(texts), unicodedata.normalize("NFKC", texts.get("room", texts.get("bed", ""))))
        if why := _why_left_out(listed, cells) or ("a hidden row" if number in hidden else ""):
            name, room = (UNREADABLE.sub("", getattr(listed, part))[:most] for part, most in LONGEST.items())
            listed = Listed(name, room, why)
        elif fault := _fault(listed, raw, any(cells[len(heading) :])):
            faults.append(f"Row {number}: {fault}.")
        elif first_rows.setdefault(listed.key, number) != number:
            faults.append(f"Row {number}: the same name and room as row {first_rows[listed.key]}.")
        everyone.append(replace(listed, row=number))
    if faults:
        more = [f"Not shown: {len(faults) - MOST_FAULTS_NAMED} more."] * (len(faults) > MOST_FAULTS_NAMED)
        raise UserError(" ".join(faults[:MOST_FAULTS_NAMED] + more))
    if not first_rows:
        raise UserError(f"No row under the headings in row {start + 1} has a resident's name.")
    return _without_needless_points(everyone)


def _without_needless_points(everyone: list[Listed]) -> list[Listed]:
    """A program that exports a column of numbers may write each as 12.0. Among 1.1 and 1.2, 1.0 is a room."""
    if all(re.fullmatch(r"(\d+\.0)?", each.room) for each in everyone if not each.left_out):
        return [replace(each, room=each.room.removesuffix(".0")) for each in everyone]
    return everyone


def _name(cells: dict[str, str]) -> str:
    """Beside a column of surnames or of first names, “Name” may be the whole name or the other part."""
    full, name, first, surname = (cells.get(part, "") for part in ("full name", "name", "first name", "surname"))
    if full and not (first and surname):
        return full
    if surname:
        whole = not first and _words(surname) < _words(name)
        return name if whole else f"{first or name} {surname}".strip()
    return name if " " in name or name == first else f"{first} {name}".strip()


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))


def _why_left_out(listed: Listed, cells: list[str]) -> str:
    """A total may have its label in the first column, and its number under the names."""
    if not _is_name(listed.name) and any(map(is_footer, [*filter(None, cells)][:2])):
        return "a note or a total"
    return why_nobody(listed.name, listed.room)


def _is_name(text: str) -> bool:
    return any(map(str.isalpha, text)) and text[0] != "#"


def _fault(listed: Listed, raw: dict[str, object], overflows: bool) -> str:
    dated = any(isinstance(cell, date | time | timedelta) for cell in raw.values())
    faults = (
        (overflows, "it has more cells than there are headings; put a name that has a comma in quotation marks"),
        (dated, "the spreadsheet has turned a cell into a date"),
        (not _is_name(listed.name), f"“{listed.name[:30]}” is not a name"),
        (UNREADABLE.search(listed.name + listed.room), "it has a character that cannot be read"),
        *((len(getattr(listed, part)) > n, f"the {part} is over {n} characters") for part, n in LONGEST.items()),
    )
    return next((fault for found, fault in faults if found), "")


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = re.sub("[\u200b\ufeff]", "", "" if cell is None else str(cell))
    return " ".join(unicodedata.normalize("NFC", text).split())
