"""The box's queue on disk. An event stays here until the server has committed it or refused it."""

import logging
import os
import shutil
import sqlite3
import threading
import time
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import msgspec

from analysis.errors import UserError
from capture.messages import MAX_BATCH, CameIn, Envelope, Event, ExitCrossed, Key, LookTaken, Position, Settings, encode
from capture.salvage import is_damage, salvage

log = logging.getLogger(__name__)

FORMAT = 1
MAX_BYTES = 1 << 30  # about a day of one busy room
LOOK_LIFE_S = 24 * 3600
RESERVE_BYTES = 16 << 20  # of the disk, set aside for when something else fills it
SUFFIXES = "", "-wal", "-shm"  # of the files that SQLite keeps for one database

ALL_BYTES = "SELECT coalesce(sum(size), 0) FROM events"
SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = FAST;
CREATE TABLE IF NOT EXISTS boots (boot TEXT PRIMARY KEY, wall_minus_monotonic_s REAL);
CREATE TABLE IF NOT EXISTS events (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, boot TEXT, time_s REAL, worth INTEGER, size INTEGER, event BLOB
);
CREATE TABLE IF NOT EXISTS settings (one INTEGER PRIMARY KEY, message BLOB);
CREATE INDEX IF NOT EXISTS by_worth ON events (worth, sequence, size);
PRAGMA user_version = {FORMAT};
"""


class Worth(IntEnum):
    """A full spool gives up the least worth first."""

    SPARE_LOOK = 0
    POSITION = 1
    EARLY_LOOK = 2
    TRACK = 3
    PASSAGE = 4

    @classmethod
    def of(cls, event: Event, spare: bool) -> "Worth":
        look = cls.SPARE_LOOK if spare else cls.EARLY_LOOK
        worths = {LookTaken: look, Position: cls.POSITION, ExitCrossed: cls.PASSAGE, CameIn: cls.PASSAGE}
        return worths.get(type(event), cls.TRACK)


class Spool:
    def __init__(self, path: Path, max_bytes: int = MAX_BYTES) -> None:
        self.boot = uuid4()
        self.dropped = 0  # events given up for want of room, or for their age
        self.damaged = 0  # events lost to damage: at least one, where they cannot be counted
        self.stuck = False  # nothing can be written
        self._max_bytes = self._usual_max_bytes = max_bytes
        self._path, self._aside, self._reserve = path, Path(f"{path}.damaged"), Path(f"{path}.reserve")
        self._reserve.unlink(missing_ok=True)
        self._began_s = self._moved_s = time.monotonic()
        self._lock = threading.Lock()
        self._last_sequence = self._bytes = 0
        if self._aside.exists() or (path.exists() and not path.stat().st_size):  # which SQLite takes for a new file
            self._lost(1, "it was cut short")
            _delete_files(self._aside)
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            self._mend(error)
        self._run("DELETE FROM boots WHERE boot NOT IN (SELECT boot FROM events)")
        self._clocks_at_start = self._earlier_clocks()
        self.tidy()

    @property
    def settings(self) -> Settings:
        """The server's latest, so that a box that starts with no link still knows its exits and masks."""
        with self._lock, suppress(ValueError, TypeError):  # If they are damaged, the server sends them again.
            for (message,) in self._run("SELECT message FROM settings"):
                return msgspec.msgpack.decode(message, type=Settings)
        return Settings()

    @settings.setter
    def settings(self, settings: Settings) -> None:
        with self._lock:
            self._write("INSERT OR REPLACE INTO settings VALUES (1, ?)", encode(settings))

    def add(self, event: Event, time_s: float, spare: bool = False) -> None:
        data, worth = encode(event), Worth.of(event, spare)
        insert = "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING sequence"
        with self._lock:
            try:
                # Only a passage is worth waiting for the disk, so that no power cut can take it.
                self._run(f"PRAGMA synchronous = {'FULL' if worth == Worth.PASSAGE else 'NORMAL'}")
                added = self._write(insert, self.boot.hex, time_s, worth, len(data), data, zlib.crc32(data))
                if self.is_empty():
                    self._moved_s = time.monotonic()
                self._last_sequence, self._bytes, self.stuck = added[0][0], self._bytes + len(data), False
                while self._bytes > self._max_bytes:
                    least = "sequence = (SELECT sequence FROM events ORDER BY worth, sequence LIMIT 1)"
                    self.dropped += self._delete(least)
            except sqlite3.OperationalError:
                self.dropped, self.stuck = self.dropped + 1, True

    def next_batch(
        self, but: Collection[int], most: int, most_bytes: int, since_s: float | None = None
    ) -> list[Envelope]:
        """Every passage, whatever the limits. Then the newest events: with `since_s`, only this boot's since then."""
        with self._lock:
            query = "SELECT sequence FROM events WHERE worth = ? ORDER BY sequence DESC"
            chosen = [sequence for (sequence,) in self._run(query, Worth.PASSAGE) if sequence not in but]
            query = "SELECT sequence, size, boot, time_s FROM events WHERE +worth < ? ORDER BY sequence DESC LIMIT ?"
            for sequence, size, boot, time_s in self._run(query, Worth.PASSAGE, most + len(but)):
                wanted = since_s is None or (boot == self.boot.hex and time_s >= since_s)
                if wanted and sequence not in but and len(chosen) < most and most_bytes > 0:
                    chosen.append(sequence)
                    most_bytes -= size
            return [envelope for sequence in sorted(chosen[:MAX_BATCH]) if (envelope := self._envelope(sequence))]

    def remove(self, keys: Iterable[Key]) -> None:
        with self._lock:
            for boot, sequence in keys:
                if self._delete("sequence = ? AND boot = ?", sequence, boot.hex):
                    self._moved_s = time.monotonic()

    def is_empty(self) -> bool:
        return self._bytes == 0

    @property
    def stalled_s(self) -> float:
        """For how long it has held events while the server took none."""
        return 0.0 if self.is_empty() else time.monotonic() - self._moved_s

    def clocks(self) -> dict[UUID, float]:
        """What the monotonic clock of each boot would read now."""
        now_s = time.monotonic()
        return {boot: at_s + now_s - self._began_s for boot, at_s in self._clocks_at_start.items()} | {self.boot: now_s}

    def tidy(self) -> None:
        """Forget looks past their life, give back free pages, and note the wall clock, which may have been set."""
        with self._lock:
            self._run("INSERT OR REPLACE INTO boots VALUES (?, ?)", self.boot.hex, time.time() - time.monotonic())
            looks = f"worth IN ({Worth.SPARE_LOOK}, {Worth.EARLY_LOOK})"
            for boot, now_s in self.clocks().items():
                self.dropped += self._delete(f"{looks} AND boot = ? AND time_s < ?", boot.hex, now_s - LOOK_LIFE_S)
            try:
                self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")
            except sqlite3.DatabaseError as error:
                self._mend(error)
            if not self._reserve.exists() and shutil.disk_usage(self._reserve.parent).free > 2 * RESERVE_BYTES:
                with suppress(OSError), self._reserve.open("wb") as file:
                    os.posix_fallocate(file.fileno(), 0, RESERVE_BYTES)
                self._max_bytes = self._usual_max_bytes

    def close(self) -> None:
        self._db.close()

    def _open(self) -> None:
        self._db = sqlite3.connect(self._path, check_same_thread=False, isolation_level=None)
        if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise UserError(f"{self._path}: written by a newer version of reidweb; upgrade this box")
        self._db.executescript(SCHEMA)
        if not self._db.execute("SELECT 1 FROM pragma_table_info('events') WHERE name = 'checksum'").fetchall():
            self._db.execute("ALTER TABLE events ADD checksum INTEGER")  # The first release had none.
        self._bytes = self._db.execute(ALL_BYTES).fetchone()[0]

    def _mend(self, error: sqlite3.DatabaseError) -> None:
        """SQLite cannot delete a damaged row, so the file is set aside. It is not kept, since it holds looks."""
        if not is_damage(error):
            raise error
        self._db.close()
        self._reserve.unlink(missing_ok=True)
        for suffix in SUFFIXES:
            with suppress(FileNotFoundError):
                Path(f"{self._path}{suffix}").replace(f"{self._aside}{suffix}")
        self._open()
        # The server would take an event with a key that this boot has used for a repeat.
        self._db.execute("INSERT INTO sqlite_sequence VALUES ('events', ?)", [self._last_sequence])
        self._lost(salvage(self._aside, self._db), f"{error}; it was set aside, and what could be read was kept")
        self._bytes = self._db.execute(ALL_BYTES).fetchone()[0]
        _delete_files(self._aside)

    def _lost(self, events: int, why: str) -> None:
        self.damaged += events
        log.warning("%s was damaged (%s). Events lost: at least %d", self._path, why, events)

    def _envelope(self, sequence: int) -> Envelope | None:
        query = "SELECT boot, time_s, event, checksum FROM events WHERE sequence = ?"
        for boot, time_s, event, checksum in self._run(query, sequence):
            with suppress(ValueError, TypeError):
                if checksum in (None, zlib.crc32(event)):
                    return Envelope(UUID(boot), sequence, time_s, event)
            self._lost(self._delete("sequence = ?", sequence), "an event is not as it was written")
        return None

    def _earlier_clocks(self) -> dict[UUID, float]:
        """Only the wall clock spans a restart. Should it have gone back, events at least stay in the past."""
        query = "SELECT boot, wall_minus_monotonic_s, max(time_s) FROM boots JOIN events USING (boot) GROUP BY boot"
        return {UUID(boot): max(time.time() - offset_s, last_s) for boot, offset_s, last_s in self._run(query)}

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            self._mend(error)
        return self._db.execute(statement, values).fetchall()

    def _write(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._run(statement, *values)
        except sqlite3.OperationalError:
            if not self._reserve.exists():
                raise
        log.warning("the disk is full, so the spool stops growing")
        self._reserve.unlink()
        self._max_bytes = min(self._max_bytes, self._bytes + RESERVE_BYTES // 8)
        return self._run(statement, *values)

    def _delete(self, where: str, *values: object) -> int:
        sizes = self._write(f"DELETE FROM events WHERE {where} RETURNING size", *values)
        self._bytes -= sum(size for (size,) in sizes)
        return len(sizes)


def _delete_files(database: Path) -> None:
    for suffix in SUFFIXES:
        Path(f"{database}{suffix}").unlink(missing_ok=True)
