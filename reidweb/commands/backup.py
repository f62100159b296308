from argparse import ArgumentParser, Namespace
from datetime import datetime
from pathlib import Path

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="a new file, or a folder in which to make a dated one")
    parser.epilog = "It holds biometric data and is not encrypted. The site may be running."


def run(arguments: Namespace) -> None:
    from reidweb.backup import back_up, database_of
    from reidweb.folders import SiteFolder

    site, path = SiteFolder(), arguments.path
    if not (site.postgres.exists() or site.outside_database):
        raise UserError(f"{site.path}: there is no site here to back up")
    if path.is_dir():
        path /= f"reidweb-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}.zip"
    elif not path.parent.is_dir():
        raise UserError(f"{path.parent}: no such folder")
    with database_of(site):
        from care.records import audit

        back_up(site, path)
        audit.note(audit.COMMAND_LINE, "Made a backup")
    print(path)
