"""A backup is one zip: a manifest, a dump of the database, and the site's certificate authorities."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from analysis.errors import UserError
from reidweb.folders import SiteFolder, private_folder, write_secret
from reidweb.services.programs import installed_programs
from reidweb.services.servers import running_servers

FORMAT = 1
MANIFEST, DUMP = "manifest.json", "database.dump"
RESTORE_ATTEMPTS = 5  # a running site's own work may win a deadlock
CLEAR = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"


@contextmanager
def database_of(site: SiteFolder) -> Iterator[None]:
    """The running site's, or else one that is started for the while."""
    from reidweb.services.site import load_django

    running = site.is_running()
    with nullcontext() if running else site.claimed(), nullcontext() if running else running_servers(site):
        load_django()
        yield


def back_up(site: SiteFolder, path: Path) -> None:
    if path.exists():
        raise UserError(f"{path}: already there; choose a new name")
    manifest = {"format": FORMAT, "version": version("reidweb"), "migrations": sorted(_migrations()[0])}
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        dump, whole = Path(folder, DUMP), Path(folder, "whole")
        _run(site, "pg_dump", "--format=custom", "--compress=zstd:1", "--exclude-table-data=django_session", "-f", dump)
        whole.touch(0o600)
        with zipfile.ZipFile(whole, "w") as archive:
            archive.writestr(MANIFEST, json.dumps(manifest | {"made_at": datetime.now(UTC).isoformat()}))
            archive.write(dump, DUMP)
            for file in site.authority.parent.glob("*.*"):
                archive.write(file, f"authority/{file.name}")
        with whole.open("rb") as written:
            os.fsync(written.fileno())
        whole.rename(path)


def restore(site: SiteFolder, path: Path) -> None:
    """All of it or nothing. What it replaces is backed up first."""
    from django.db import connection

    from care.models import Site

    with tempfile.TemporaryDirectory(dir=site.path) as folder:
        dump, script = Path(folder, DUMP), Path(folder, "database.sql")
        authority = _unpack(path, dump)
        _run(site, "pg_restore", "--no-owner", "--no-privileges", "-f", script, dump, connect=False)
        if _migrations()[0]:
            _back_up_by_itself(site, "restore")
        connection.close()
        for attempts_left in reversed(range(RESTORE_ATTEMPTS)):
            try:
                _run(site, "psql", "-X", "--single-transaction", "--set=ON_ERROR_STOP=1", "-c", CLEAR, "-f", script)
                break
            except UserError as error:
                if not (attempts_left and "deadlock" in str(error)):
                    raise
    migrate(site, back_up_first=False)
    Site.gallery_changed()
    for name, text in authority.items():
        file = private_folder(site.authority.parent) / name
        if not file.exists() or file.read_text() != text:
            write_secret(file, text)
            shutil.rmtree(site.issued.parent, ignore_errors=True)
            print(f"{file.name} is restored. It is used from the site's next start.", file=sys.stderr)


def migrate(site: SiteFolder, back_up_first: bool = True) -> None:
    from django.core.management import call_command

    applied, known = _migrations()
    if applied - known:
        raise UserError("this database was written by a newer version of reidweb; install that version")
    if applied != known:
        if applied and back_up_first:
            _back_up_by_itself(site, "upgrade")
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _back_up_by_itself(site: SiteFolder, reason: str) -> None:
    path = private_folder(site.backups) / f"before-{reason}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.zip"
    print(f"Backing up to {path}", file=sys.stderr)
    back_up(site, path)


def _migrations() -> tuple[set[str], set[str]]:
    """Those that are applied, and those that this version has."""
    from django.db import connection
    from django.db.migrations.loader import MigrationLoader

    loader = MigrationLoader(connection)
    applied, known = (
        {f"{app}.{name}" for app, name in each} for each in (loader.applied_migrations, loader.disk_migrations)
    )
    return applied, known


def _unpack(path: Path, dump: Path) -> dict[str, str]:
    """Reading a member checks its checksum. Returns the authority's files."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT or set(manifest["migrations"]) - _migrations()[1]:
                raise UserError(f"{path}: made by a newer reidweb, {manifest['version']}; install that version")
            archive.extract(DUMP, dump.parent)
            files = (name for name in archive.namelist() if name.startswith("authority/"))
            return {Path(name).name: archive.read(name).decode() for name in files}
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError) as error:
        raise UserError(f"{path}: damaged, or not a backup of reidweb; nothing was changed") from error


def _run(site: SiteFolder, program: str, *arguments: str | Path, connect: bool = True) -> None:
    where = conninfo_to_dict(site.database_url)
    password = (
        {"PGPASSWORD": str(secret)} if (secret := where.pop("password", None)) else {}
    )  # Others can list arguments.
    target: Sequence[str] = ["--dbname", make_conninfo(**where)] if connect else []  # type: ignore[arg-type]
    command = [installed_programs(site.config) / program, *target, *arguments]
    done = subprocess.run(
        command, env=os.environ | password, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    if done.returncode:
        why = next((line for line in done.stderr.splitlines() if "error" in line.lower()), done.stderr.strip())
        raise UserError(f"{program} failed, and nothing was changed: {why}")
