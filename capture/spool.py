"""The box's queue on disk. An event stays here until the server has committed it or refused it."""

import sqlite3
import threading
import time
from collections.abc import Collection, Iterable
from enum import IntEnum
from pathlib import Path
from uuid import UUID, uuid4

from analysis.errors import UserError
from capture.messages import MAX_BATCH, Envelope, Event, ExitCrossed, Key, LookTaken, Position, encode

FORMAT = 1
MAX_BYTES = 1 << 30  # about a day of one busy room
LOOK_LIFE_S = 24 * 3600

SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = FAST;
CREATE TABLE IF NOT EXISTS boots (boot TEXT PRIMARY KEY, wall_minus_monotonic_s REAL);
CREATE TABLE IF NOT EXISTS events (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, boot TEXT, time_s REAL, worth INTEGER, size INTEGER, event BLOB
);
CREATE INDEX IF NOT EXISTS by_worth ON events (worth, sequence, size);
PRAGMA user_version = {FORMAT};
"""


class Worth(IntEnum):
    """A full spool gives up the least worth first."""

    SPARE_LOOK = 0
    POSITION = 1
    EARLY_LOOK = 2
    TRACK = 3
    EXIT = 4

    @classmethod
    def of(cls, event: Event, spare: bool) -> "Worth":
        look = cls.SPARE_LOOK if spare else cls.EARLY_LOOK
        return {LookTaken: look, Position: cls.POSITION, ExitCrossed: cls.EXIT}.get(type(event), cls.TRACK)


class Spool:
    def __init__(self, path: Path, max_bytes: int = MAX_BYTES) -> None:
        self.boot = uuid4()
        self.dropped = 0
        self._max_bytes = max_bytes
        self._began_s = time.monotonic()
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise UserError(f"{path}: written by a newer version of reidweb; upgrade this box")
        self._db.executescript(SCHEMA)
        self._db.execute("DELETE FROM boots WHERE boot NOT IN (SELECT boot FROM events)")
        self._bytes: int = self._db.execute("SELECT coalesce(sum(size), 0) FROM events").fetchone()[0]
        self._clocks_at_start = self._earlier_clocks()
        self.tidy()

    def add(self, event: Event, time_s: float, spare: bool = False) -> None:
        data = encode(event)
        with self._lock:
            self._db.execute(
                "INSERT INTO events (boot, time_s, worth, size, event) VALUES (?, ?, ?, ?, ?)",
                (self.boot.hex, time_s, Worth.of(event, spare), len(data), data),
            )
            self._bytes += len(data)
            while self._bytes > self._max_bytes:
                self.dropped += self._delete(
                    "sequence = (SELECT sequence FROM events ORDER BY worth, sequence LIMIT 1)"
                )

    def next_batch(self, but: Collection[int], most: int, most_bytes: int) -> list[Envelope]:
        """Every exit, whatever the limits. Then the newest events, so that live work goes ahead of a backlog."""
        with self._lock:
            query = "SELECT sequence FROM events WHERE worth = ? ORDER BY sequence DESC"
            chosen = [sequence for (sequence,) in self._db.execute(query, (Worth.EXIT,)) if sequence not in but]
            query = "SELECT sequence, size FROM events WHERE +worth < ? ORDER BY sequence DESC LIMIT ?"
            for sequence, size in self._db.execute(query, (Worth.EXIT, most + len(but))).fetchall():
                if sequence not in but and len(chosen) < most and most_bytes > 0:
                    chosen.append(sequence)
                    most_bytes -= size
            query = "SELECT boot, sequence, time_s, event FROM events WHERE sequence = ?"
            rows = [self._db.execute(query, (sequence,)).fetchone() for sequence in sorted(chosen[:MAX_BATCH])]
        return [Envelope(UUID(boot), *rest) for boot, *rest in rows]

    def remove(self, keys: Iterable[Key]) -> None:
        with self._lock:
            for boot, sequence in keys:
                self._delete("sequence = ? AND boot = ?", sequence, boot.hex)

    def is_empty(self) -> bool:
        return self._bytes == 0

    def clocks(self) -> dict[UUID, float]:
        """What the monotonic clock of each boot would read now."""
        now_s = time.monotonic()
        return {boot: at_s + now_s - self._began_s for boot, at_s in self._clocks_at_start.items()} | {self.boot: now_s}

    def tidy(self) -> None:
        """Forget looks past their life, give back free pages, and note the wall clock, which may have been set."""
        with self._lock:
            offset_s = time.time() - time.monotonic()
            self._db.execute("INSERT OR REPLACE INTO boots VALUES (?, ?)", (self.boot.hex, offset_s))
            looks = f"worth IN ({Worth.SPARE_LOOK}, {Worth.EARLY_LOOK})"
            for boot, now_s in self.clocks().items():
                self.dropped += self._delete(f"{looks} AND boot = ? AND time_s < ?", boot.hex, now_s - LOOK_LIFE_S)
            self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()

    def _earlier_clocks(self) -> dict[UUID, float]:
        """Only the wall clock spans a restart. Should it have gone back, events at least stay in the past."""
        query = "SELECT boot, wall_minus_monotonic_s, max(time_s) FROM boots JOIN events USING (boot) GROUP BY boot"
        return {UUID(boot): max(time.time() - offset_s, last_s) for boot, offset_s, last_s in self._db.execute(query)}

    def _delete(self, where: str, *values: object) -> int:
        sizes = self._db.execute(f"DELETE FROM events WHERE {where} RETURNING size", values).fetchall()
        self._bytes -= sum(size for (size,) in sizes)
        return len(sizes)
