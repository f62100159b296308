import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument("--demo", action="store_true", help="replace the demo, not the real site")
    parser.epilog = "What it replaces is kept. The site may be running. Everyone must log in again."


def run(arguments: Namespace) -> None:
    from reidweb.folders import SiteFolder
    from reidweb.services.postgres import database_fault
    from reidweb.services.site import load_django

    os.environ["REIDWEB_DEMO"] = str(int(arguments.demo))
    site, path = SiteFolder(), arguments.file.resolve(strict=True)
    if site.outside_database and (fault := database_fault(site.outside_database)):
        raise UserError(f"cannot reach DATABASE_URL: {fault}")
    load_django()
    from reidweb.restoring import restore

    restore(site, path)
    print("Restored. Repeat any erasure that was made after this backup.", file=sys.stderr)
