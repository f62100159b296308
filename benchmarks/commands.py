"""Each command, from start to exit, on a usual input and on one ten times the size."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import openpyxl

from benchmarks.sites import REIDWEB, running
from reidweb.commands import COMMANDS


def timed(title: str, *arguments: object, env: dict[str, str] | None = None) -> None:
    began_s, command = time.perf_counter(), [*REIDWEB, *map(str, arguments)]
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | (env or {})
    )
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, command
    print(f"{title:45} {time.perf_counter() - began_s:6.2f} s {used.ru_maxrss / 1000:5.0f} MB", flush=True)


def resident_lists(folder: Path, count: int) -> list[Path]:
    rows, book = [["Name", "Room"], *([f"Simulated resident {n}", str(n)] for n in range(count))], openpyxl.Workbook()
    for row in rows:
        book.worksheets[0].append(row)
    book.save(folder / f"{count}.xlsx")
    (folder / f"{count}.csv").write_text("\n".join(map(",".join, rows)))
    return [folder / f"{count}.{kind}" for kind in ("csv", "xlsx")]


def main(folder: Path) -> None:
    for name in COMMANDS:
        timed(f"{name} --help", name, "--help")
    for seconds in (6, 60):
        timed(
            f"simulate, {seconds} s of three cameras", "simulate", home := folder / str(seconds), "--seconds", seconds
        )
        recording = next(path.parent for path in sorted(home.glob("*/camera.json")))
        timed(f"track, {seconds} s", "track", recording)
        timed(f"identify, {seconds} s", "identify", recording)
    with running(folder / "data", "up") as site:
        for file in (*resident_lists(folder, 100), *resident_lists(folder, 1000)):
            timed(f"import-residents {file.name} --check", "import-residents", file, "--check")
            timed(f"import-residents {file.name}", "import-residents", file, env=site.env)
        for command in (
            ["status"],
            ["add-camera", "Hall"],
            ["backup", folder / "a.zip"],
            ["restore", folder / "a.zip"],
        ):
            timed(str(command[0]), *command, env=site.env)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
