"""Replace a site with a backup. The backup is opened beside the site, which pauses only to change over."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
from django.core.management import call_command
from django.db import connection

from analysis.errors import UserError
from care import handover
from reidweb.folders import SiteFolder, move, private_folder, say_set_aside, write_secret
from reidweb.services import backups, turns
from reidweb.services.leftovers import clear_leftovers, clear_unfinished_restore
from reidweb.services.postgres import passing_server
from reidweb.services.site import use_database
from reidweb.services.supervisor import START_WAIT_S


def restore(site: SiteFolder, path: Path) -> None:
    """All of it or nothing. What it replaces is kept."""
    with turns.restoring(site):
        was_running = site.is_running()
        clear_unfinished_restore(site)
        script = private_folder(site.restoring) / "database.sql"
        try:
            authority = backups.unpack(site, path, script)
            (_restore_in_place if site.outside_database else _restore_beside)(site, script, authority)
        finally:
            shutil.rmtree(site.restoring)
    deadline_s = time.monotonic() + START_WAIT_S
    while was_running and not site.is_running():
        if time.monotonic() > deadline_s:
            raise UserError(f"the backup is restored, but the site has not started again; see {site.logs}")
        time.sleep(0.2)


def _restore_beside(site: SiteFolder, script: Path, authority: dict[str, bytes]) -> None:
    opened, replaced = site.restoring / "postgres", backups.automatic_backup(site, "restore", "postgres")
    old_authority = backups.authority_of(site)
    with ExitStack() as server:
        use_database(url := server.enter_context(passing_server(site, opened)))
        _open(site, url, script)
        connection.cursor().execute("CHECKPOINT")  # now, and not as it stops, while the site waits
        with _paused(site, authority):
            _take_over(_last_words(site))
            server.close()
            move(opened, site.restored)
            if site.postgres.exists():
                move(site.postgres, replaced)
            move(site.restored, site.postgres)
    if replaced.exists():
        try:
            with passing_server(site, replaced) as url:
                backups.back_up_before("restore", site, url, old_authority)
            shutil.rmtree(replaced)
        except (UserError, psycopg.Error, OSError) as error:
            replaced.touch()  # It is kept for as long as a backup, from now.
            say_set_aside(replaced, f"it is the database that was replaced, and could not be backed up: {error}")


def _restore_in_place(site: SiteFolder, script: Path, authority: dict[str, bytes]) -> None:
    """An outside server gives the site one database, so the pause lasts throughout."""
    with _paused(site, authority):
        unfinished = handover.Unfinished()
        if backups.applied_migrations(site.database_url):
            backups.back_up_before("restore", site, site.database_url, backups.authority_of(site))
            unfinished = handover.read(site.database_url)
        _open(site, site.database_url, script)
        _take_over(unfinished)


def _open(site: SiteFolder, url: str, script: Path) -> None:
    backups.load(site, url, script)
    script.unlink()
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    handover.settle_in()


def _last_words(site: SiteFolder) -> handover.Unfinished:
    if not site.postgres.exists():
        return handover.Unfinished()
    try:
        with passing_server(site, site.postgres) as url:
            return handover.read(url)
    except (UserError, psycopg.Error):
        return handover.Unfinished(unreadable=True)


def _take_over(unfinished: handover.Unfinished) -> None:
    if words := handover.take_over(unfinished):
        print(words, file=sys.stderr)
    connection.close()


@contextmanager
def _paused(site: SiteFolder, authority: dict[str, bytes]) -> Iterator[None]:
    with turns.paused(site):
        site.address_file.unlink(missing_ok=True)
        clear_leftovers(site)
        yield
        for name, content in authority.items() - backups.authority_of(site).items():
            write_secret(private_folder(site.authority.parent) / name, content.decode())
            shutil.rmtree(site.issued.parent, ignore_errors=True)
