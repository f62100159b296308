"""The dispatcher behind `reidweb` and `manage.py`. A command's module is imported only when it is run."""

import argparse
import importlib
import logging
import os
import sys
from importlib.metadata import version
from types import ModuleType

from analysis.errors import UserError

COMMANDS = {
    "demo": "Start everything on this computer, apart from real data.",
    "up": "Run a real site.",
    "status": "Say how a running site is doing, as JSON.",
    "add-user": "Make a login.",
    "add-camera": "Make a camera, or give it a new token.",
    "import-residents": "Add residents from a CSV or .xlsx file.",
    "backup": "Write the whole site to one file.",
    "restore": "Replace the site with a backup.",
    "worker": "Share a site's work from another computer.",
    "install-service": "Run `up`, `capture` or `worker` under systemd, so that it survives a power cut.",
    "capture": "Watch one camera or recording, and send what it sees to a site.",
    "track": "Find and follow the people in a recording.",
    "identify": "Name the people in recordings.",
    "replay": "Play recorded days through the whole of a site's reasoning.",
    "cameras": "List the depth cameras that are plugged in.",
    "install-driver": "Install a camera's driver and its udev rules.",
    "record": "Write a recording from a camera.",
    "simulate": "Write a simulated home as recordings, with their truth.",
    "evaluate": "Measure every method side by side.",
    "prototypes": "Build the appearance method's prototypes from a folder of images.",
}

# Each process does one camera or one task. Thread pools inside the libraries would only fight over the cores.
PROCESS_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


def main() -> None:
    os.environ.update(PROCESS_ENVIRONMENT | dict(os.environ), DJANGO_SETTINGS_MODULE="reidweb.settings")
    logging.basicConfig(format="%(levelname)s: %(message)s")
    try:
        _dispatch(sys.argv[1:])
    except UserError as error:
        sys.exit(f"reidweb: {error}")
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(f"reidweb: {error.filename}: {error.strerror}" if error.filename else f"reidweb: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(arguments: list[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name.startswith("-"):
        _overview().parse_args([name])
    elif name in COMMANDS:
        _module(name).run(parse(name, arguments[1:]))
    else:
        from django.core.management import execute_from_command_line

        import reidweb.celery  # noqa: F401 (the app that tasks are queued on)

        execute_from_command_line(["reidweb", *arguments])


def parse(name: str, arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(f"reidweb {name}", description=COMMANDS[name])
    _module(name).add_arguments(parser)
    # Options may come between files, but not where the rest of the line is another command's.
    return parser.parse_args(arguments) if name == "install-service" else parser.parse_intermixed_args(arguments)


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}")


def _overview() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:18}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "reidweb",
        usage="reidweb COMMAND [--help] ...",
        description=f"commands:\n{listing}\n\nAny other command is passed on to Django: see `reidweb help`.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=version("reidweb"))
    return parser
