"""CSV in which text stays text, and times are the home's."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime

from django.utils import timezone

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
ROWS_AT_A_TIME = 2000

Row = Iterable[str | datetime]


def heading(columns: Row) -> str:
    return "\ufeff" + csv_text([columns])  # Excel reads UTF-8 only after this mark.


def csv_text(rows: Iterable[Row]) -> str:
    text, zone = io.StringIO(), timezone.get_current_timezone()

    def written(cell: str | datetime) -> str:
        if isinstance(cell, datetime):
            return cell.astimezone(zone).isoformat(" ", "seconds")
        return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell

    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(written, row) for row in rows)
    return text.getvalue()
