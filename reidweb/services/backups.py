"""A backup is one zip: a manifest, a dump of the database, and the site's certificate authorities."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from analysis.errors import UserError
from care.rewriting import SCRATCH, SWAP_LOCK
from reidweb.folders import SiteFolder, move, private_folder
from reidweb.services.programs import installed_programs

FORMAT = 1
MANIFEST, DUMP = "manifest.json", "database.dump"
LOAD_ATTEMPTS = 5  # a worker on another computer may win a deadlock
CLEAR = f"DROP SCHEMA IF EXISTS public, {SCRATCH} CASCADE; CREATE SCHEMA public"


def back_up(site: SiteFolder, url: str, path: Path, authority: dict[str, bytes]) -> None:
    if path.exists():
        raise UserError(f"{path}: already there; choose a new name")
    manifest = {"format": FORMAT, "version": version("reidweb"), "made_at": datetime.now(UTC).isoformat()}
    left_out = (f"--exclude-table-data={tables}" for tables in ("django_session", f"{SCRATCH}.*"))
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        dump, whole = Path(folder, DUMP), Path(folder, "whole")
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("SELECT pg_advisory_lock_shared(%s)", [SWAP_LOCK])
            _run(site, url, "pg_dump", "--format=custom", "--compress=zstd:1", *left_out, "-f", dump)
        whole.touch(0o600)
        with zipfile.ZipFile(whole, "w") as archive:
            archive.writestr(MANIFEST, json.dumps(manifest | {"migrations": sorted(applied_migrations(url))}))
            archive.write(dump, DUMP)
            for name, content in authority.items():
                archive.writestr(f"authority/{name}", content)
        with whole.open("rb") as written:
            os.fsync(written.fileno())
        move(whole, path)


def authority_of(site: SiteFolder) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for kind in ("crt", "key") for file in site.authority.parent.glob(f"*.{kind}")}


def back_up_before(reason: str, site: SiteFolder, url: str, authority: dict[str, bytes]) -> None:
    back_up(site, url, path := automatic_backup(site, reason, "zip"), authority)
    print(f"The database as it was before this {reason} is in {path}", file=sys.stderr)


def automatic_backup(site: SiteFolder, reason: str, suffix: str) -> Path:
    return private_folder(site.backups) / f"before-{reason}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.{suffix}"


def unpack(site: SiteFolder, path: Path, script: Path) -> dict[str, bytes]:
    """Writes the database as SQL, and returns the authority's files. Reading a member checks its checksum."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT or set(manifest["migrations"]) - known_migrations():
                raise UserError(f"{path}: made by a newer reidweb, {manifest['version']}; install that version")
            dump = Path(archive.extract(DUMP, script.parent))
            files = (name for name in archive.namelist() if name.startswith("authority/"))
            authority = {Path(name).name: archive.read(name) for name in files}
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError) as error:
        raise UserError(f"{path}: damaged, or not a backup of reidweb; nothing was changed") from error
    _run(site, None, "pg_restore", "--no-owner", "--no-privileges", "-f", script, dump)
    dump.unlink()
    return authority


def load(site: SiteFolder, url: str, script: Path) -> None:
    """All of it or nothing, in place of what is there."""
    for attempts_left in reversed(range(LOAD_ATTEMPTS)):
        try:
            _run(site, url, "psql", "-X", "--single-transaction", "--set=ON_ERROR_STOP=1", "-c", CLEAR, "-f", script)
            return
        except UserError as error:
            if not (attempts_left and "deadlock" in str(error)):
                raise


def applied_migrations(url: str) -> set[str]:
    with psycopg.connect(url) as database:
        if database.execute("SELECT to_regclass('django_migrations')").fetchone() == (None,):
            return set()
        return {name for (name,) in database.execute("SELECT app || '.' || name FROM django_migrations")}


def known_migrations() -> set[str]:
    from django.db.migrations.loader import MigrationLoader

    return {f"{app}.{name}" for app, name in MigrationLoader(None).disk_migrations}


def _run(site: SiteFolder, url: str | None, program: str, *arguments: str | Path) -> None:
    where = conninfo_to_dict(url or "")
    secret = where.pop("password", None)  # Others can list arguments.
    environment = os.environ | ({"PGPASSWORD": str(secret)} if secret else {})
    target: Sequence[str] = ["--dbname", make_conninfo(**where)] if url else []  # type: ignore[arg-type]
    command = [installed_programs(site.config) / program, *target, *arguments]
    done = subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        why = next((line for line in done.stderr.splitlines() if "error" in line.lower()), done.stderr.strip())
        raise UserError(f"{program} failed, and nothing was changed: {why}")
