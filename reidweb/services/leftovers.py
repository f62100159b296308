"""Clear away what a kill or a power cut has left, so that none of it can keep the site from starting."""

import shutil

from reidweb.compiled import clear_damaged_loops
from reidweb.folders import SiteFolder, is_blank, move, say_set_aside
from reidweb.services.postgres import end_any_server
from reidweb.services.supervisor import Supervisor


def clear_leftovers(site: SiteFolder) -> None:
    """Only while nothing should be running."""
    for group in ("site", "servers"):
        Supervisor(site, group, [], site.run).end_strays()
    clear_damaged_loops()
    if site.restored.exists() and not site.postgres.exists():  # A restore was cut off between its last two moves.
        move(site.restored, site.postgres)
    shutil.rmtree(site.restored, ignore_errors=True)
    if (dump := site.run / "dump.rdb").exists():
        say_set_aside(dump, "the broker starts empty, and boxes send again what it held")
        dump.unlink()
    authority = [file for file in (site.authority, site.authority.with_suffix(".key")) if file.exists()]
    if any(map(is_blank, authority)):
        say_set_aside(site.authority, "it is damaged. Restore a backup, or boxes and phones must trust the new one")
        for file in authority:
            file.replace(f"{file}.damaged")
        shutil.rmtree(site.issued, ignore_errors=True)
    if any(is_blank(file) for kind in ("crt", "key", "json") for file in site.issued.rglob(f"*.{kind}")):
        say_set_aside(site.issued, "a certificate is damaged, and is issued again")
        shutil.rmtree(site.issued)


def clear_unfinished_restore(site: SiteFolder) -> None:
    """Only while no other restore is under way. An erasure would not reach what it had unpacked."""
    if site.restoring.exists():
        end_any_server(site.restoring / "postgres")
        say_set_aside(site.restoring, "it is from a restore that was cut short")
        shutil.rmtree(site.restoring)
