"""Copy what can still be read of a damaged spool into a new one."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

LONGEST_S = 5.0  # No frame is looked at meanwhile. What is worth most goes first.
UNREADABLE = sqlite3.SQLITE_IOERR_READ, sqlite3.SQLITE_IOERR_CORRUPTFS
NONSENSE = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR  # the last, as for a lost table


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """As against a disk that is full, or cannot be written to."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)  # Python's own error, for garbled text, has none.
    return code in UNREADABLE or code & 0xFF in NONSENSE


def salvage(damaged: Path, new: sqlite3.Connection) -> int:
    """Events keep their keys. Returns how many were lost: at least one, if they cannot be counted."""
    deadline_s, written_s = time.monotonic() + LONGEST_S, damaged.stat().st_mtime
    with closing(sqlite3.connect(damaged)) as old:
        _read(old, "PRAGMA writable_schema = ON")  # Or SQLite reads nothing from a file that has been cut short.
        for table in ("boots", "settings"):
            for row in _read(old, f"SELECT * FROM {table}")[0]:
                _insert(new, table, row)
        worths, complete = _listed(old)
        saved = 0
        for sequence in sorted(worths, key=lambda sequence: (worths[sequence], sequence), reverse=True):
            if time.monotonic() < deadline_s:
                rows = _read(old, "SELECT * FROM events WHERE sequence = ?", sequence)[0]
                saved += sum(_insert(new, "events", row) for row in rows)
    # Where a boot's clock is lost, its last event is taken to be as old as the file.
    new.execute("INSERT OR IGNORE INTO boots SELECT boot, ? - max(time_s) FROM events GROUP BY boot", [written_s])
    return max(len(worths) - saved, not complete)


def _listed(old: sqlite3.Connection) -> tuple[dict[int, int], bool]:
    """Each event's worth, from the index, or else from either end of the table. Also whether that is all of them."""
    worths: dict[int, int] = {}
    for way in ("INDEXED BY by_worth", "NOT INDEXED", "NOT INDEXED ORDER BY sequence DESC"):
        rows, complete = _read(old, f"SELECT sequence, worth FROM events {way}")
        worths |= {sequence: worth for sequence, worth in rows if isinstance(sequence, int) and isinstance(worth, int)}
        if complete:
            break
    return worths, complete


def _read(old: sqlite3.Connection, query: str, *values: object) -> tuple[list[Any], bool]:
    """The rows up to any damage, and whether there was none."""
    rows: list[Any] = []
    with suppress(sqlite3.DatabaseError):
        rows.extend(old.execute(query, values))
        return rows, True
    return rows, False


def _insert(new: sqlite3.Connection, table: str, row: tuple[object, ...]) -> bool:
    columns = [name for _, name, *_ in new.execute(f"PRAGMA table_info({table})")][: len(row)]
    with suppress(sqlite3.DatabaseError):
        new.execute(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(row))})", row)
        return True
    return False
