import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="CSV or .xlsx, with the heading Name and perhaps Room")
    parser.add_argument("--check", action="store_true", help="only print what the file holds; it needs no site")


def run(arguments: Namespace) -> None:
    from care.residents.resident_list import MAX_BYTES, read_resident_list

    with arguments.file.open("rb") as file:
        try:
            everyone = read_resident_list(file.read(MAX_BYTES + 1))
        except UserError as error:
            raise UserError(f"{arguments.file}: {error}") from error
    if not arguments.check:
        from reidweb.services.site import join_running_site

        join_running_site()
        from care.records import audit
        from care.residents import importing

        planned = importing.import_residents(everyone, audit.COMMAND_LINE)
        for each in planned:
            if not each.new:
                print(f"{each.listed.name}: {each.remark}", file=sys.stderr)
        everyone = [each.listed for each in planned if each.new]
    for listed in everyone:
        print(json.dumps(vars(listed)))
