import json
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("site", type=Path, metavar="SITE", help="holds enrol/NAME/ and recordings/ANY/")


def run(arguments: Namespace) -> None:
    from evaluation.replay.playing import lines
    from evaluation.replay.site import read_site

    for line in lines(read_site(arguments.site)):
        print(json.dumps(line), flush=True)
