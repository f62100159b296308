"""The cells of an .xlsx workbook, as its sheets show them."""

import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice
from typing import Any
from xml.parsers import expat

from analysis.errors import UserError

MAX_UNZIPPED_BYTES, MAX_FILES, MAX_SHEETS = 30 << 20, 2_000, 50
MAX_CELLS, MAX_OTHER_ELEMENTS = 200_000, 100_000
CELL_ELEMENTS = {"row", "c", "v", "f", "is", "si", "t"}  # about one of each for a cell, at most
SAVE_AS_CSV = "Save the sheet of residents as CSV."
# A number format that only pads, rounds or labels: 000, 0.00, "Room "0.
LABEL = r'(?:"[^"]*"|[\\_].|[ :()-])*'
PLAIN_FORMAT = re.compile(rf"(?P<before>{LABEL})[#,]*(?P<whole>0*)(?:\.(?P<places>0*)(?P<more>#*))?(?P<after>{LABEL})")

Row = Sequence[object]


def wanted_rows(
    data: bytes, wanted: Callable[[Iterator[Row]], bool], most_rows: int, most_columns: int
) -> tuple[list[Row], set[int]]:
    """Of the one visible sheet that is `wanted`, with the numbers of those that it hides.

    There is a row more than `most_rows` if it goes on.
    """
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(_within_limits(data), read_only=True, data_only=True)
            sheets = [each for each in book.worksheets if each.sheet_state == "visible"]
            sheets = [each for each in sheets if wanted(_rows(each, most_columns))]
            if len(sheets) > 1:
                titles = ", ".join(each.title for each in sheets)
                raise UserError(f"Several sheets list names ({titles}). Keep only the sheet of residents.")
            if not sheets:
                return [], set()
            rows = _rows(sheets[0], most_columns)
            # Rows that are only formatted, far below the list, do not count.
            return [*islice(rows, most_rows), *islice(filter(any, islice(rows, MAX_CELLS)), 1)], _hidden_rows(sheets[0])
    except UserError:
        raise
    except Exception as error:  # openpyxl's errors share no base class
        raise UserError("This is not an .xlsx workbook that can be read. Save it as .xlsx or CSV.") from error


def _rows(sheet: Any, most_columns: int) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    for cells in sheet.iter_rows(max_col=most_columns):
        yield [_as_shown(cell) for cell in cells] if any(cell.value is not None for cell in cells) else ()


def _hidden_rows(sheet: Any) -> set[int]:
    """openpyxl tells this only of a workbook that it has loaded whole."""
    hidden, number = set(), 0

    def note(tag: str, attributes: dict[str, str]) -> None:
        nonlocal number
        if tag.rpartition(":")[2] == "row":
            number = int(float(attributes.get("r", number + 1)))
            if attributes.get("hidden") in ("1", "true"):
                hidden.add(number)

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with sheet._get_source() as source:
        parser.ParseFile(source)
    return hidden


def _as_shown(cell: Any) -> object:
    """Room 1.10 is the number 1.1, shown with two places."""
    if type(cell.value) not in (int, float):
        return cell.value
    parts = PLAIN_FORMAT.fullmatch(cell.number_format.partition(";")[0].replace("General", "#.##########"))
    if not parts or not re.search("[0#]|General", cell.number_format):
        return cell.value
    places, more = len(parts["places"] or ""), len(parts["more"] or "")
    rounded = Decimal(str(cell.value)).scaleb(places + more).to_integral_value(ROUND_HALF_UP).scaleb(-places - more)
    whole, _, fraction = f"{rounded:f}".partition(".")
    number = f"{whole.zfill(len(parts['whole']))}.{fraction.rstrip('0').ljust(places, '0')}".rstrip(".")
    before, after = (re.sub(r'_.|\\(.)|"([^"]*)"', r"\1\2", parts[side]) for side in ("before", "after"))
    return before + number + after


def _within_limits(data: bytes) -> io.BytesIO:
    """openpyxl builds a whole row, and all the strings and styles, before it can be stopped. So they are counted first.

    It is given a copy, which holds no more than was counted.
    """
    counts, copy = Counter[str](), io.BytesIO()

    def count(tag: str, _: object) -> None:
        name = tag.rpartition(":")[2]
        counts[kind := name if name in CELL_ELEMENTS or name == "sheet" else "other"] += 1
        if counts["sheet"] > MAX_SHEETS:
            raise UserError(f"The workbook has more than the limit of {MAX_SHEETS} sheets. {SAVE_AS_CSV}")
        if counts["other"] > MAX_OTHER_ELEMENTS:
            raise UserError(f"The workbook has over {MAX_OTHER_ELEMENTS:,} styles and the like. {SAVE_AS_CSV}")
        if counts[kind] > MAX_CELLS:
            raise UserError(f"The workbook has more than the limit of {MAX_CELLS:,} cells, empty or not. {SAVE_AS_CSV}")

    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(copy, "w") as counted:
        entries = given.infolist()
        if sum(entry.file_size for entry in entries) > MAX_UNZIPPED_BYTES or len(entries) > MAX_FILES:
            limits = f"{MAX_UNZIPPED_BYTES >> 20} MB and {MAX_FILES:,} parts"
            raise UserError(f"The workbook is larger than the limit of {limits} unzipped. {SAVE_AS_CSV}")
        for entry in entries:
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("no spreadsheet compresses so, and zipfile cannot bound it")
            with given.open(entry) as part:
                counted.writestr(entry.filename, content := part.read(entry.file_size))
            parser = expat.ParserCreate()
            parser.StartElementHandler = count
            with suppress(expat.ExpatError):  # Such as a logo.
                parser.Parse(content, True)
    return copy
