import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, help="gets a recording for each room, and enrol/ with one for each resident"
    )
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--fps", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--day", type=int, default=1, help="other clothes and another plan; enrolment is on day 0")
    parser.add_argument("--residents", type=int, default=8)
    parser.add_argument("--carers", type=int, default=1)
    parser.add_argument("--visitors", type=int, default=1)
    parser.add_argument("--night", action="store_true", help="no colour")


def run(arguments: Namespace) -> None:
    from simulation.home.day import Home
    from simulation.home.rooms import Room

    given = vars(arguments)
    limits = {"seconds": (0.1, 86400), "fps": (0.1, 60), "residents": (1, 200), "carers": (0, 50), "visitors": (0, 200)}
    for name, (least, most) in (limits | {"seed": (0, 2**32), "day": (0, 2**32)}).items():
        if not least <= given[name] <= most:
            raise UserError(f"--{name} must be from {least} to {most}")
    home = Home(
        **{name: given[name] for name in ("seed", "residents", "carers", "visitors", "seconds", "day", "night")}
    )
    films = {room.lower().replace(" ", "-"): home.film(room, arguments.fps) for room in Room}
    films |= {f"enrol/{member.name}": home.enrolment(member) for member in home.enrolled}
    for number, (name, film) in enumerate(films.items(), 1):
        print(f"{number} of {len(films)}: {name}", file=sys.stderr)
        film.write(arguments.folder / name, f"{name} (simulated)")
