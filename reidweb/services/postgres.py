"""The embedded PostgreSQL: making its folder, and running it on one."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import psycopg

from analysis.errors import UserError
from reidweb.config import IS_ROOT
from reidweb.folders import SiteFolder, move, private_folder, say_set_aside, socket_url
from reidweb.services.programs import installed_programs
from reidweb.services.supervisor import Program, end_processes

ACCOUNT = "nobody" if IS_ROOT else None  # PostgreSQL refuses to run as root
# That account may not cross the closed folders above its data, so it is started inside and given a path from there.
DATA_FROM_INSIDE = "/proc/self/cwd" if IS_ROOT else "."
OPTIONS = {
    "listen_addresses": "",
    "jit": "off",
    "random_page_cost": 1.1,  # for a solid-state disk
    "dynamic_shared_memory_type": "mmap",  # systemd deletes the other kinds when their account logs out.
    "wal_recycle": "off",  # A recycled log file would keep what has been erased.
    # A failed statement's text and details may hold names.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def lasting_server(site: SiteFolder) -> Program:
    _prepare(site, site.postgres)
    advice = "If the database is damaged, `reidweb restore` brings back a backup"
    return Program("postgres", _command(site, site.sockets), ACCOUNT, stop_signal="INT", advice=advice)


@contextmanager
def passing_server(site: SiteFolder, folder: Path) -> Iterator[str]:
    """One that nothing else knows of, for a command to work on a folder. Yields its address."""
    _prepare(site, folder)
    with tempfile.TemporaryDirectory(prefix="reidweb-", dir="/tmp") as sockets, tempfile.TemporaryFile("w+") as log:
        url, command = socket_url(Path(sockets)), _command(site, Path(sockets))
        with subprocess.Popen(command, stderr=log, start_new_session=True, **_inside(folder)) as server:
            try:
                while database_fault(url, dbname="postgres"):
                    if server.poll() is not None:
                        log.seek(0)
                        raise UserError(f"PostgreSQL cannot open {folder}: {' '.join(log.read().split())[-300:]}")
                    time.sleep(0.05)
                create_database(url)
                yield url
            finally:
                server.send_signal(signal.SIGINT)


def create_database(url: str) -> None:
    with psycopg.connect(url, dbname="postgres", autocommit=True) as connection:
        if not connection.execute("SELECT 1 FROM pg_database WHERE datname = 'reidweb'").fetchall():
            connection.execute("CREATE DATABASE reidweb")


def database_fault(url: str, dbname: str | None = None) -> str:
    try:
        psycopg.connect(url, dbname=dbname, connect_timeout=5).close()
    except psycopg.Error as error:
        return str(error).splitlines()[0]
    return ""


def end_any_server(folder: Path) -> None:
    here = {"name": "postgres", "cwd": str(folder.resolve())}
    end_processes([process for process in psutil.process_iter(["name", "cwd"]) if process.info == here])


def _prepare(site: SiteFolder, folder: Path) -> None:
    if not folder.exists():
        _initialise(site, folder)
    end_any_server(folder)
    # After a power cut it may be blank, or name another process. Shared memory still keeps a second server out.
    if (lock := folder / "postmaster.pid").exists():
        say_set_aside(lock, "PostgreSQL was not stopped cleanly, and recovers from its log")
        lock.unlink()


def _initialise(site: SiteFolder, folder: Path) -> None:
    print("Making the database.", file=sys.stderr)
    unfinished = folder.with_suffix(".new")
    shutil.rmtree(unfinished, ignore_errors=True)
    options = ["--username=reidweb", "--auth=trust", "--encoding=UTF8", "--locale=C", "--locale-provider=builtin"]
    program = str(installed_programs(site.config) / "initdb")
    command = [program, "-D", DATA_FROM_INSIDE, *options, "--builtin-locale=C.UTF-8"]
    made = subprocess.run(command, capture_output=True, text=True, **_inside(_handed_over(private_folder(unfinished))))
    if made.returncode:
        raise UserError(f"cannot make the database: {' '.join(made.stderr.split())}")
    move(unfinished, folder)


def _command(site: SiteFolder, sockets: Path) -> list[str]:
    sockets.chmod(0o711)
    options = OPTIONS | {"unix_socket_directories": _handed_over(private_folder(sockets / "postgres"))}
    program = installed_programs(site.config) / "postgres"
    return [str(program), "-D", DATA_FROM_INSIDE, *(f"--{name}={value}" for name, value in options.items())]


def _inside(folder: Path) -> dict[str, Any]:
    account = {"user": ACCOUNT, "group": pwd.getpwnam(ACCOUNT).pw_gid, "extra_groups": []} if ACCOUNT else {}
    return {"cwd": folder, **account}


def _handed_over(folder: Path) -> Path:
    if ACCOUNT:
        account = pwd.getpwnam(ACCOUNT)
        os.chown(folder, account.pw_uid, account.pw_gid)
    return folder
