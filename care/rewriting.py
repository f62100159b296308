"""Rewrite the database's files while the site goes on. Until then, PostgreSQL leaves deleted rows in them.

VACUUM FULL would lock a table for as long as that takes. Here it is copied in small pieces, while a trigger notes the
rows that change. It is locked only to copy the last few of those, and to put the copy in its place.
"""

import random
import time
from collections.abc import Callable, Iterable
from typing import Any

import psycopg
from psycopg import errors

SCRATCH = "rewriting"  # the schema in which a copy is made
SWAP_LOCK = 0x73776170  # advisory; a backup shares it, as pg_dump cannot follow a table that is replaced
PAGES_AT_A_TIME = 64
FEW_CHANGES = 200
LOCK_WAIT_MS = 300  # An exit may queue behind a lock that is waited for. Under `deadlock_timeout`, so this side yields.
PATIENCE_S = 1800

Connection = psycopg.Connection[Any]

_KEY = """SELECT quote_ident(attname) FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey)
WHERE indrelid = %(table)s::regclass AND indisprimary"""
_INDEXES = f"""SELECT CASE WHEN conname IS NULL
    THEN replace(pg_get_indexdef(indexrelid), ' ON public.', ' ON {SCRATCH}.')
    ELSE format('ALTER TABLE {SCRATCH}.%%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname,
        pg_get_constraintdef(c.oid))
END FROM pg_index LEFT JOIN pg_constraint c ON conindid = indexrelid AND contype <> 'f'
WHERE indrelid = %(table)s::regclass"""
_GRANTS = f"""SELECT format('GRANT %%s ON {SCRATCH}.%%I TO %%s', privilege_type, relname,
    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
FROM pg_class, aclexplode(relacl) WHERE oid = %(table)s::regclass"""
_FOREIGN_KEYS = """SELECT conrelid::regclass::text, confrelid::regclass::text, quote_ident(conname),
    replace(pg_get_constraintdef(oid), ' NOT VALID', '')
FROM pg_constraint WHERE contype = 'f' AND %(table)s::regclass IN (conrelid, confrelid)"""
_NUMBERING = f"""SELECT setval(pg_get_serial_sequence('{SCRATCH}.' || %(table)s, attname), used)
FROM pg_attribute, pg_sequence_last_value(pg_get_serial_sequence(%(table)s, attname)) used
WHERE attrelid = %(table)s::regclass AND attidentity <> '' AND used IS NOT NULL"""
_NUMBER_TYPES = f"""SELECT format('ALTER TABLE {SCRATCH}.%%s ALTER %%I TYPE %%s', attrelid::regclass, attname,
    atttypid::regtype)
FROM pg_attribute WHERE attrelid = %(table)s::regclass AND attidentity <> ''"""  # LIKE makes every sequence a bigint.
_UNCHECKED = """SELECT format('ALTER TABLE %s VALIDATE CONSTRAINT %I', conrelid::regclass, conname) FROM pg_constraint
WHERE contype = 'f' AND NOT convalidated AND connamespace = 'public'::regnamespace"""
_OLDER_READERS = """SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
AND backend_type = 'client backend' AND greatest(age(backend_xmin), age(backend_xid)) >= age(%s::text::xid8::xid)"""


def room_needed(database: Connection, tables: list[str]) -> int:
    """In bytes: for a copy of the largest table, and for its log."""
    query = "SELECT max(pg_total_relation_size(name::regclass)) FROM unnest(%s::text[]) name"
    largest: int = database.execute(query, [tables]).fetchall()[0][0]
    return largest + min(largest, 1 << 30)


def rewrite(database: Connection, tables: Iterable[str]) -> None:
    """Afterwards nothing that was deleted before is in a file. If it is cut short, it can be begun again."""
    if superuser := database.info.parameter_status("is_superuser") == "on":
        database.execute("SET log_min_messages = log")  # Giving up on a lock is no error here.
    try:
        for table in tables:
            _clear_scratch(database)
            _Copy(database, table).replace_the_original()
    finally:
        _clear_scratch(database)
    for (statement,) in database.execute(_UNCHECKED).fetchall():
        database.execute(statement)
    _rewrite_statistics(database)
    for statement in ("SELECT pg_switch_wal()", "CHECKPOINT") * 2 if superuser else ():
        database.execute(statement)


class _Copy:
    def __init__(self, database: Connection, table: str) -> None:
        self._db, self._table = database, table
        self._old, self._new, self._changed = f"public.{table}", f"{SCRATCH}.{table}", f"{SCRATCH}.changed"
        self._key = [column for (column,) in self._about(_KEY)]

    def replace_the_original(self) -> None:
        self._make()
        watch = f"AFTER INSERT OR UPDATE OR DELETE ON {self._old} FOR EACH ROW EXECUTE FUNCTION {SCRATCH}.note()"
        _briefly_locked(self._db, [self._table], lambda: self._db.execute(f"CREATE TRIGGER rewriting {watch}"))
        self._fill()
        self._db.execute(f"ANALYZE {self._new}")
        tables = {self._table, *(table for key in self._about(_FOREIGN_KEYS) for table in key[:2])}
        _briefly_locked(self._db, tables, self._swap, first=self._nearly_catch_up)

    def _make(self) -> None:
        key, old, new = (", ".join(row + column for column in self._key) for row in ("", "OLD.", "NEW."))
        self._db.execute(f"""
            CREATE SCHEMA {SCRATCH};
            CREATE TABLE {self._new} (LIKE {self._old} INCLUDING ALL EXCLUDING INDEXES);
            CREATE TABLE {self._changed} AS SELECT {key} FROM {self._old} WITH NO DATA;
            CREATE FUNCTION {SCRATCH}.note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
                AS 'BEGIN INSERT INTO {self._changed} SELECT {old} UNION SELECT {new}; RETURN NULL; END'
        """)
        for (statement,) in (row for query in (_NUMBER_TYPES, _INDEXES, _GRANTS) for row in self._about(query)):
            self._db.execute(statement)

    def _fill(self) -> None:
        """Two rows can clash only if one has changed meanwhile, and then both are copied again."""
        ((pages,),) = self._about("SELECT pg_relation_size(%(table)s::regclass) / current_setting('block_size')::int")
        for first in range(0, pages, PAGES_AT_A_TIME):
            began_s, these = time.monotonic(), f"ctid >= '({first},0)' AND ctid < '({first + PAGES_AT_A_TIME},0)'"
            self._db.execute(f"INSERT INTO {self._new} SELECT * FROM {self._old} WHERE {these} ON CONFLICT DO NOTHING")
            time.sleep(min(time.monotonic() - began_s, 1))  # Half of the disk's time is the site's.

    def _nearly_catch_up(self) -> None:
        for _ in range(10):
            with self._db.transaction():
                self._db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                if self._catch_up() < FEW_CHANGES:
                    return

    def _catch_up(self) -> int:
        changed = f"({', '.join(self._key)}) IN (SELECT * FROM {self._changed})"
        self._db.execute(f"""
            SET LOCAL enable_hashjoin = off;
            SET LOCAL enable_mergejoin = off;
            DELETE FROM {self._new} WHERE {changed};
            INSERT INTO {self._new} SELECT * FROM {self._old} WHERE {changed}
        """)
        return self._db.execute(f"DELETE FROM {self._changed}").rowcount

    def _swap(self) -> None:
        self._catch_up()
        self._about(_NUMBERING)
        foreign_keys = self._about(_FOREIGN_KEYS)
        for table, _, name, _ in foreign_keys:
            self._db.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        self._db.execute(f"DROP TABLE {self._old}; ALTER TABLE {self._new} SET SCHEMA public")
        for table, _, name, rule in foreign_keys:  # It holds for new rows at once. Old ones are checked without a lock.
            self._db.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {rule} NOT VALID")

    def _about(self, query: str) -> list[Any]:
        return self._db.execute(query, {"table": self._table}).fetchall()


def _clear_scratch(database: Connection) -> None:
    watched = "SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'rewriting'"
    tables = [table for (table,) in database.execute(watched)]
    _briefly_locked(database, tables, lambda: database.execute(f"DROP SCHEMA IF EXISTS {SCRATCH} CASCADE"))


def _briefly_locked(
    database: Connection, tables: Iterable[str], act: Callable[[], object], first: Callable[[], None] = lambda: None
) -> None:
    """Acts at a moment when the tables are free, and holds nobody up for long while it looks for one."""
    tables = list(tables)

    def attempt() -> None:
        first()
        random.shuffle(tables)  # No one order suits every other transaction.
        with database.transaction():
            database.execute(f"SET LOCAL statement_timeout = {LOCK_WAIT_MS}")
            database.execute("SELECT pg_advisory_xact_lock(%s)", [SWAP_LOCK])
            # Only autovacuum waits for the first kind of lock, and gives way once that has been asked for a while.
            for mode, wait_ms in [("SHARE UPDATE", 0), ("ACCESS", LOCK_WAIT_MS)] if tables else []:
                database.execute(f"SET LOCAL statement_timeout = {wait_ms}")
                database.execute(f"LOCK {', '.join(tables)} IN {mode} EXCLUSIVE MODE")
            database.execute("SET LOCAL statement_timeout = 0")
            act()

    _persist(attempt)


def _rewrite_statistics(database: Connection) -> None:
    """The planner's samples of the old tables hold values. VACUUM keeps a deleted row that a reader might still see."""
    ((now,),) = database.execute("SELECT pg_current_xact_id()::text")

    def attempt() -> None:
        if database.execute(_OLDER_READERS, [now]).fetchall():
            raise errors.LockNotAvailable
        database.execute(f"SET lock_timeout = {LOCK_WAIT_MS}")
        try:
            database.execute("VACUUM FULL pg_statistic")
        finally:
            database.execute("RESET lock_timeout")

    _persist(attempt)


def _persist(attempt: Callable[[], None]) -> None:
    deadline_s = time.monotonic() + PATIENCE_S
    while True:
        try:
            return attempt()
        except (errors.QueryCanceled, errors.LockNotAvailable, errors.DeadlockDetected):
            if time.monotonic() > deadline_s:
                raise
        time.sleep(1)
