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
    if arguments.check:
        printed = [listed for listed in everyone if not listed.left_out]
        remarks = [(listed, f"Left out: {listed.left_out}") for listed in everyone if listed.left_out]
    else:
        from reidweb.services.site import join_running_site

        join_running_site()
        from care.records import audit
        from care.residents import importing

        planned = importing.plan(everyone)
        printed = importing.add([each.listed for each in planned if each.new], audit.COMMAND_LINE)
        remarks = [(each.listed, each.remark) for each in planned if not each.new]
    for listed, remark in remarks:
        print(f"Row {listed.row} ({listed.name or listed.room or 'no name'}): {remark}", file=sys.stderr)
    for listed in printed:
        print(json.dumps({"name": listed.name, "room": listed.room}))
