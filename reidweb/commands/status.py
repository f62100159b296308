import json
import os
from argparse import ArgumentParser, Namespace

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="of the demo, not the real site")


def run(arguments: Namespace) -> None:
    from reidweb.services.site import join_running_site

    os.environ["REIDWEB_DEMO"] = str(int(arguments.demo))
    join_running_site()
    from care.health.answers import NO_DATABASE, site_status

    print(json.dumps(status := site_status()))
    if NO_DATABASE in status["failing"]:
        raise UserError("the site's database is not answering")
