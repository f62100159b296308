"""CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    as_text = ([f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(as_text)
    return text.getvalue()
