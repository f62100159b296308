import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from analysis.errors import UserError

HOME_DEFAULTS = {"seconds": 60, "fps": 10, "day": 1, "night": False, "residents": 8, "carers": 1, "visitors": 1}
SITE_DEFAULTS = {"days": 1, "fps": 4, "outings": 4, "residents": 8, "carers": 2, "visitors": 4}
LIMITS = {
    "seconds": (0.1, 86400),
    "fps": (0.1, 60),
    "residents": (1, 200),
    "carers": (0, 50),
    "visitors": (0, 200),
    "seed": (0, 2**32),
    "day": (0, 2**32),
    "days": (1, 365),
    "outings": (0, 500),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, help="gets a recording for each room, and enrol/ with one for each resident"
    )
    parser.add_argument("--site", action="store_true", help="whole days as short recordings, for `reidweb replay`")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fps", type=float, help="default: 10, or 4 for a site")
    parser.add_argument("--residents", type=int, help="default: 8")
    parser.add_argument("--carers", type=int, help="default: 1, or 2 for a site")
    parser.add_argument("--visitors", type=int, help="default: 1, or 4 a day for a site")
    home, site = parser.add_argument_group("without --site"), parser.add_argument_group("with --site")
    home.add_argument("--seconds", type=float, help="default: 60")
    home.add_argument("--day", type=int, help="other clothes and another plan; enrolment is on day 0")
    home.add_argument("--night", action="store_true", default=None, help="no colour")
    site.add_argument("--days", type=int, help="default: 1")
    site.add_argument("--outings", type=int, help="residents who go out each day; default: 4")


def run(arguments: Namespace) -> None:
    defaults = SITE_DEFAULTS if arguments.site else HOME_DEFAULTS
    given = {name: value for name in (*LIMITS, "night") if (value := getattr(arguments, name)) is not None}
    for name, value in given.items():
        least, most = LIMITS.get(name, (False, True))
        if name not in (*defaults, "seed"):
            raise UserError(f"--{name} {'does not go with' if arguments.site else 'needs'} --site")
        if not least <= value <= most:
            raise UserError(f"--{name} must be from {least} to {most}")
    (_write_site if arguments.site else _write_home)(arguments.folder, defaults | given)


def _write_site(folder: Path, options: dict[str, Any]) -> None:
    from simulation.site import SimulatedSite
    from simulation.site.writing import write_site

    write_site(SimulatedSite(**options), folder, _say)


def _write_home(folder: Path, options: dict[str, Any]) -> None:
    from simulation.home.day import Home
    from simulation.home.rooms import Room

    fps = options.pop("fps")
    home = Home(**options)
    films = {room.lower().replace(" ", "-"): home.film(room, fps) for room in Room}
    films |= {f"enrol/{member.name}": home.enrolment(member) for member in home.enrolled}
    for number, (name, film) in enumerate(films.items(), 1):
        _say(number, len(films), name)
        film.write(folder / name, f"{name} (simulated)")


def _say(number: int, count: int, name: str) -> None:
    print(f"{number} of {count}: {name}", file=sys.stderr)
