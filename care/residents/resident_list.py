"""Read a list of residents as people really save it. This needs no Django."""

import csv
import io
import itertools
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time

import charset_normalizer

from analysis.errors import UserError

MAX_BYTES, MAX_UNZIPPED_BYTES = 5 << 20, 30 << 20
MAX_ROWS, MAX_COLUMNS, MAX_SHEETS = 20_000, 100, 50
HEADER_WITHIN = 30  # rows
LONGEST = {"name": 120, "room": 40}
MOST_FAULTS_NAMED = 10
AS_TYPED = str.maketrans("\u2018\u2019\u2013\u2014", "''--")  # A word processor curls apostrophes and lengthens dashes.
HEADINGS = {
    "name": r"(residents?|clients?|persons?|serviceusers?|patients?)?(full)?names?|residents?|nameofresident",
    "first": r"(residents?)?(first|fore|given|christian)names?",
    "last": r"(residents?)?(last|sur|family)name",
    "room": r"(bed)?room(no|nr|num|number|name|id)?|rm(no)?",
}

Row = Sequence[object]


@dataclass(frozen=True)
class Listed:
    name: str
    room: str

    @property
    def key(self) -> tuple[str, str]:
        return self.name.casefold().translate(AS_TYPED), self.room.casefold()


def read_resident_list(data: bytes) -> list[Listed]:
    """Either every row is good, or the error names those that are not."""
    if len(data) > MAX_BYTES:
        raise UserError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("This is an old or password-protected Excel file. Save it as .xlsx or CSV, with no password.")
    rows = _workbook_rows(data) if data.startswith(b"PK\x03\x04") else _csv_rows(data)
    if len(rows) > MAX_ROWS:
        raise UserError(f"The file has more than the limit of {MAX_ROWS:,} rows.")
    start, columns = _header(rows)
    if not columns:
        raise UserError("No row has the heading “Name”, or “First name” and “Surname”. Add one above the residents.")
    return _residents(rows, start, columns)


def _csv_rows(data: bytes) -> list[Row]:
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise UserError("This is neither a CSV file nor an .xlsx workbook.")

    def split(delimiter: str, most: int) -> list[Row]:
        # Strictly, an unclosed quotation is an error. Otherwise it swallows the residents after it.
        lines = io.StringIO(re.sub(r'" +(?=[,;\t|]|$)', '"', str(text), flags=re.M), newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=most > HEADER_WITHIN)
        try:
            return list(itertools.islice(reader, most))
        except csv.Error as error:
            raise UserError(f"Row {reader.line_num}: a quotation mark is out of place, or a cell is huge.") from error

    def fit(delimiter: str) -> tuple[int, int]:
        start, columns = _header(rows := split(delimiter, HEADER_WITHIN))
        return len(columns), len(rows[start]) if columns else 0

    # The separator is the one under which the headings make most sense. A single column is not split at commas.
    return split(max("\t,;|", key=fit), MAX_ROWS + 1)


def _workbook_rows(data: bytes) -> list[Row]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNZIPPED_BYTES:
                raise UserError(f"The workbook is larger than the limit of {MAX_UNZIPPED_BYTES >> 20} MB unzipped.")
            book, lists = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True), {}
            for sheet in (sheet for sheet in book.worksheets[:MAX_SHEETS] if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # Some programs state them wrongly.
                rows = sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True)
                top: list[Row] = list(itertools.islice(rows, HEADER_WITHIN))
                if _header(top)[1]:
                    lists[sheet.title] = top + list(itertools.islice(rows, MAX_ROWS + 1 - len(top)))
    except UserError:
        raise
    except Exception as error:  # openpyxl's errors share no base class
        raise UserError("This is not an .xlsx workbook that can be read. Save it as .xlsx or CSV.") from error
    if len(lists) > 1:
        raise UserError(f"Several sheets list names ({', '.join(lists)}). Keep only the sheet of residents.")
    return next(iter(lists.values()), [])


def _header(rows: list[Row]) -> tuple[int, dict[str, list[int]]]:
    """A title such as "Residents" also looks like a heading, so the fullest row wins, and of those the plainest."""
    best, found = (0, False), (0, dict[str, list[int]]())
    for number, row in enumerate(rows[:HEADER_WITHIN]):
        words = [re.sub(r"[\W_]", "", _text(cell).casefold()) for cell in row]
        columns = {
            field: places
            for field, pattern in HEADINGS.items()
            if (places := [place for place, word in enumerate(words) if re.fullmatch(pattern, word)])
        }
        merit = len(columns), any("name" in word for word in words)
        if ("name" in columns or {"first", "last"} <= columns.keys()) and merit > best:
            best, found = merit, (number, columns)
    return found


def _residents(rows: list[Row], start: int, columns: dict[str, list[int]]) -> list[Listed]:
    if twice := [field for field, places in columns.items() if len(places) > 1]:
        raise UserError(f"Row {start + 1}: more than one column could be the {twice[0]}. Keep one.")
    heading, seen, faults = [_text(cell) for cell in rows[start]], dict[tuple[str, str], tuple[int, Listed]](), []
    parts = ("first" if "first" in columns else "name", "last") if "last" in columns else ("name",)
    for number, row in enumerate(rows[start + 1 :], start + 2):
        cells = [_text(cell) for cell in row]
        if (
            not any(cells)
            or cells == heading
            or re.fullmatch(r"# .*|totals?\b[\s\d:]*(residents)?[\s\d:]*", next(filter(None, cells)), re.I)
        ):
            continue
        raw = {field: row[place] if place < len(row) else None for field, (place,) in columns.items()}
        listed = Listed(" ".join(_text(raw[part]) for part in parts).strip(), _text(raw.get("room")))
        if fault := _fault(listed, raw, any(cells[len(heading) :])):
            faults.append(f"Row {number}: {fault}.")
        elif listed.key in seen:
            faults.append(f"Row {number}: the same name and room as row {seen[listed.key][0]}.")
        else:
            seen[listed.key] = number, listed
    if faults:
        more = [f"{len(faults) - MOST_FAULTS_NAMED} more rows have faults."] * (len(faults) > MOST_FAULTS_NAMED)
        raise UserError(" ".join(faults[:MOST_FAULTS_NAMED] + more))
    if not seen:
        raise UserError("There are no residents under the headings.")
    return [listed for _, listed in seen.values()]


def _fault(listed: Listed, raw: dict[str, object], overflows: bool) -> str:
    faults = (
        (overflows, "it has more cells than there are headings; put a name that has a comma in quotation marks"),
        (not listed.name, "the name is missing"),
        (any(isinstance(cell, date | time) for cell in raw.values()), "the spreadsheet has turned a cell into a date"),
        (not any(map(str.isalpha, listed.name)) or listed.name[:1] == "#", f"“{listed.name[:30]}” is not a name"),
        (re.search("[\0-\x1f\ufffd]", listed.name + listed.room), "it has a character that cannot be read"),
        *((len(getattr(listed, field)) > n, f"the {field} is over {n} characters") for field, n in LONGEST.items()),
    )
    return next((fault for found, fault in faults if found), "")


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = re.sub("[\u200b\ufeff]", "", "" if cell is None else str(cell))
    return " ".join(unicodedata.normalize("NFC", text).split())
