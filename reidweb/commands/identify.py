import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.methods import DEFAULT_METHOD, METHODS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recordings", nargs="+", metavar="RECORDING")
    parser.add_argument("--gallery", type=Path, metavar="DIR", help="holds a recording of each person, named for them")
    parser.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD)
    parser.add_argument("--prototypes", type=Path, metavar="FILE", help="for mcd, in place of the shipped ones")


def run(arguments: Namespace) -> None:
    from analysis.methods import load_method
    from evaluation.identify import identify

    for line in identify(load_method(arguments.method, arguments.prototypes), arguments.gallery, arguments.recordings):
        print(json.dumps(line))
