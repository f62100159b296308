import os
import pwd
import subprocess
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from string import Template

from analysis.errors import UserError
from reidweb.commands import parse
from reidweb.config import IS_ROOT, read_config
from reidweb.folders import ASSETS

DESCRIPTIONS = {"up": "the server", "capture": "a camera", "worker": "an extra worker"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--to", type=Path, metavar="FOLDER", help="only write the files there, to read them")
    parser.add_argument("command", choices=DESCRIPTIONS)
    parser.add_argument("options", nargs=REMAINDER, help="the command's own")
    parser.epilog = "It runs as you, with this shell's reidweb settings. It uses sudo."


def run(arguments: Namespace) -> None:
    command, folder = arguments.command, arguments.to and arguments.to.absolute()
    given = parse(command, arguments.options)
    paths = {str(value): str(value.absolute()) for value in _flat(vars(given).values()) if isinstance(value, Path)}
    options = [_absolute(option, paths) for option in arguments.options]
    settings = {name: value for name, value in os.environ.items() if _is_setting(name)}
    settings["REIDWEB_DATA"] = str(read_config().data_folder)
    name = "reidweb" if command == "up" else f"reidweb-{command}"
    if command == "capture":
        from reidweb.commands.capture import camera_key, read_token

        name += f"-{camera_key(read_token(given))[:8]}"
    environment_file = (folder or Path("/etc/reidweb")) / f"{name}.env"
    unit = Template((ASSETS / "deploy" / "reidweb.service").read_text()).substitute(
        description=DESCRIPTIONS[command],
        user=pwd.getpwuid(os.getuid()).pw_name,
        environment=str(environment_file).replace("%", "%%"),
        command=" ".join(map(_argument, [sys.executable, "-P", "-m", "reidweb", command, *options])),
    )
    sudo = [] if IS_ROOT or folder else ["sudo"]
    lines = "".join(f"{name}={_quoted(value)}\n" for name, value in sorted(settings.items()))
    _call([*sudo, "install", "-D", "--mode=600", "/dev/stdin", environment_file], lines)
    unit_file = (folder or Path("/etc/systemd/system")) / f"{name}.service"
    _call([*sudo, "install", "-D", "--mode=644", "/dev/stdin", unit_file], unit)
    for action in [] if folder else [["daemon-reload"], ["enable", name], ["restart", name]]:
        _call([*sudo, "systemctl", *action])
    print(unit_file if folder else f"Installed and started. To read what it says: journalctl --unit {name}")


def _flat(values: Iterable[object]) -> list[object]:
    return [each for value in values for each in (value if isinstance(value, list) else [value])]


def _absolute(option: str, paths: dict[str, str]) -> str:
    """A service does not start in this folder."""
    flag, equals, value = option.partition("=") if option.startswith("--") else ("", "", option)
    return flag + equals + (paths.get(str(Path(value)), value) if value else "")


def _is_setting(name: str) -> bool:
    return name.startswith("REIDWEB_") or name in ("DATABASE_URL", "BROKER_URL", "SSL_CERT_FILE")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _argument(text: str) -> str:
    return _quoted(text).replace("\n", "\\n").replace("%", "%%").replace("$", "$$")


def _call(command: list[str | Path], given: str = "") -> None:
    if subprocess.run(command, input=given, text=True).returncode:
        raise UserError(f"this failed: {' '.join(map(str, command))}")
