"""The embedded PostgreSQL and Valkey. They listen only on sockets in folders that are closed to other users."""

import os
import pwd
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
import redis

from analysis.errors import UserError
from reidweb.config import IS_ROOT
from reidweb.folders import SiteFolder, private_folder
from reidweb.services.programs import installed_programs
from reidweb.services.supervisor import Program, Supervisor

ACCOUNT = "nobody" if IS_ROOT else None  # PostgreSQL refuses to run as root
# That account may not cross the closed folders above its data, so it is started inside and given a path from there.
DATA_FROM_INSIDE = "/proc/self/cwd" if IS_ROOT else "."


@contextmanager
def running_servers(site: SiteFolder) -> Iterator[Callable[[], None]]:
    """Yields a function to call now and then, which keeps the supervisor itself alive."""
    for variable, url, check in (
        ("DATABASE_URL", site.outside_database, _database_fault),
        ("BROKER_URL", site.outside_broker, _broker_fault),
    ):
        if url and (fault := check(url)):
            raise UserError(f"cannot reach {variable}: {fault}")
    if site.outside_database and site.outside_broker:
        yield lambda: None
        return
    folder = installed_programs(site.config)
    programs = [] if site.outside_database else [_postgres(site, folder)]
    programs += [] if site.outside_broker else [_valkey(site, folder)]
    with Supervisor(site, "servers", programs, site.run if site.outside_database else site.postgres).running() as group:
        if not site.outside_database:
            group.wait_until(lambda: not _database_fault(site.database_url, dbname="postgres"), "postgres")
            _create_database(site)
        group.wait_until(lambda: not _broker_fault(site.broker_url), "valkey")
        yield group.tend


def _postgres(site: SiteFolder, programs: Path) -> Program:
    if not site.postgres.exists():
        _initialise(site, programs)
    site.sockets.chmod(0o711)
    sockets = _handed_over(private_folder(site.sockets / "postgres"))
    options = {
        "listen_addresses": "",
        "unix_socket_directories": sockets,
        "jit": "off",
        "random_page_cost": 1.1,  # for a solid-state disk
        "wal_recycle": "off",  # A recycled log file would keep what has been erased.
        # A failed statement's text and details may hold names.
        "log_min_error_statement": "panic",
        "log_error_verbosity": "terse",
        "log_checkpoints": "off",
    }
    command = [programs / "postgres", "-D", DATA_FROM_INSIDE, *(f"--{name}={value}" for name, value in options.items())]
    return Program("postgres", [str(part) for part in command], ACCOUNT, stop_signal="INT")


def _initialise(site: SiteFolder, programs: Path) -> None:
    print("Making the database.", file=sys.stderr)
    unfinished = site.postgres.with_suffix(".new")
    shutil.rmtree(unfinished, ignore_errors=True)
    options = ["--username=reidweb", "--auth=trust", "--encoding=UTF8", "--locale=C", "--locale-provider=builtin"]
    made = subprocess.run(
        [programs / "initdb", "-D", DATA_FROM_INSIDE, *options, "--builtin-locale=C.UTF-8"],
        cwd=_handed_over(private_folder(unfinished)),
        user=ACCOUNT,
        group=pwd.getpwnam(ACCOUNT).pw_gid if ACCOUNT else None,
        extra_groups=[] if ACCOUNT else None,
        capture_output=True,
        text=True,
    )
    if made.returncode:
        raise UserError(f"cannot make the database: {' '.join(made.stderr.split())}")
    unfinished.rename(site.postgres)


def _handed_over(folder: Path) -> Path:
    if ACCOUNT:
        account = pwd.getpwnam(ACCOUNT)
        os.chown(folder, account.pw_uid, account.pw_gid)
    return folder


def _create_database(site: SiteFolder) -> None:
    with psycopg.connect(site.database_url, dbname="postgres", autocommit=True) as connection:
        if not connection.execute("SELECT 1 FROM pg_database WHERE datname = 'reidweb'").fetchall():
            connection.execute("CREATE DATABASE reidweb")


def _valkey(site: SiteFolder, programs: Path) -> Program:
    socket = private_folder(site.sockets / "valkey") / "socket"
    # It never writes to disk: looks pass through it with their colour.
    options = {"port": 0, "unixsocket": socket, "save": "", "appendonly": "no", "dir": site.run, "maxmemory": "256mb"}
    arguments = [part for name, value in options.items() for part in (f"--{name}", str(value))]
    return Program("valkey", [programs / "valkey-server", *arguments])


def _database_fault(url: str, dbname: str | None = None) -> str:
    try:
        psycopg.connect(url, dbname=dbname, connect_timeout=5).close()
    except psycopg.Error as error:
        return str(error).splitlines()[0]
    return ""


def _broker_fault(url: str) -> str:
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=5, retry=None) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        return str(error)
    return ""
