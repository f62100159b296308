import os
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="a new file, or a folder in which to make a dated one")
    parser.add_argument("--demo", action="store_true", help="of the demo, not the real site")
    parser.epilog = "It holds biometric data and is not encrypted. The site may be running."


def run(arguments: Namespace) -> None:
    import psycopg

    from reidweb.folders import SiteFolder
    from reidweb.services import turns
    from reidweb.services.backups import authority_of, back_up
    from reidweb.services.leftovers import clear_leftovers
    from reidweb.services.postgres import passing_server
    from reidweb.services.site import load_django, use_database

    os.environ["REIDWEB_DEMO"] = str(int(arguments.demo))
    site, path = SiteFolder(), arguments.path
    if not (site.postgres.exists() or site.outside_database):
        raise UserError(f"{site.path}: there is no {site.path.name} here to back up")
    if path.is_dir():
        path /= f"reidweb-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}.zip"
    elif not path.parent.is_dir():
        raise UserError(f"{path.parent}: no such folder")
    load_django()
    from care.records import audit

    with ExitStack() as stack:
        url = site.database_url
        if not (site.outside_database or site.is_running()):
            stack.enter_context(site.claimed())
            stack.enter_context(turns.serving(site))
            clear_leftovers(site)
            use_database(url := stack.enter_context(passing_server(site, site.postgres)))
        try:
            back_up(site, url, path, authority_of(site))
        except psycopg.Error as error:
            raise UserError(f"no backup was made: {str(error).splitlines()[0]}") from error
        audit.note(audit.COMMAND_LINE, "Made a backup")
    print(path)
