import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.epilog = "What it replaces is backed up first. The site may be running. Everyone must log in again."


def run(arguments: Namespace) -> None:
    from reidweb.backup import database_of, restore
    from reidweb.folders import SiteFolder

    path = arguments.file.resolve(strict=True)
    with database_of(site := SiteFolder()):
        from care.records import audit

        restore(site, path)
        audit.note(audit.COMMAND_LINE, "Restored a backup")
    print("Restored. Repeat any erasure that was made after this backup.", file=sys.stderr)
