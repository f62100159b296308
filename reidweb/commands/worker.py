import os
from argparse import ArgumentParser, Namespace

from analysis.errors import UserError
from reidweb.compiled import clear_damaged_loops
from reidweb.config import read_config


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Give it the site's DATABASE_URL, BROKER_URL and REIDWEB_TIME_ZONE. It uses one core."


def run(arguments: Namespace) -> None:
    from reidweb.services.site import WORKER

    config = read_config()
    if not (config.database_url and config.broker_url):
        raise UserError("set DATABASE_URL and BROKER_URL to those of the site")
    clear_damaged_loops()
    os.execv(WORKER[0], WORKER)
