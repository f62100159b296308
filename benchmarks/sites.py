"""A whole site, started as a user starts it. The system tests use this too."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import psutil
import psycopg

from reidweb.config import read_config
from reidweb.folders import SiteFolder
from reidweb.services.programs import programs_folder

REIDWEB = (sys.executable, "-P", "-m", "reidweb")


class RunningSite:
    def __init__(
        self, data: Path, *arguments: object, env: Mapping[str, str] = {}, program: Sequence[object] = REIDWEB
    ) -> None:
        self.demo, config = arguments[0] == "demo", read_config()
        self.env = {"REIDWEB_DATA": str(data), "REIDWEB_PROGRAMS": str(programs_folder(config)), **env}
        outside = {"database_url": env.get("DATABASE_URL", ""), "broker_url": env.get("BROKER_URL", "")}
        self.folder = SiteFolder(msgspec.structs.replace(config, data=str(data), demo=self.demo, **outside))
        self._command, self.port = [str(part) for part in (*program, *arguments)], 0

    def start(self) -> None:
        """After the first time, on the same port."""
        command, env = [*self._command, f"--port={self.port}"], os.environ | self.env
        self.process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True, cwd="/")
        found = re.search(r"http\S+:(\d+)/", self.read_line())
        assert found, "the site did not start"
        self.address, self.port = found[0], int(found[1])
        if self.demo:
            self.username, self.password = (self.read_line().split()[1] for _ in range(2))

    def read_line(self) -> str:
        assert self.process.stdout
        return str(self.process.stdout.readline())

    def run(self, *arguments: object, stdin: str = "") -> str:
        command, env = [*REIDWEB, *map(str, arguments)], os.environ | self.env
        result = subprocess.run(command, capture_output=True, text=True, env=env, input=stdin)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def status(self) -> Any:
        return json.loads(self.run("status", *["--demo"] * self.demo))

    def query(self, sql: str, *values: object) -> list[Any]:
        with psycopg.connect(self.folder.database_url, autocommit=True) as connection:
            cursor = connection.execute(sql, values or None)
            return cursor.fetchall() if cursor.description else []

    def processes(self, word: str = "") -> list[psutil.Process]:
        """Those with this word in their command."""
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                found += [process] * any(word in part for part in process.cmdline())
        return found

    def memory_mb(self, word: str = "") -> float:
        """Of those processes, with shared pages counted once."""
        total = 0
        for process in self.processes(word) + [psutil.Process(self.process.pid)] * (not word):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 1e6


@contextmanager
def running(data: Path, *arguments: object, stop: int = signal.SIGTERM, **options: Any) -> Iterator[RunningSite]:
    """It must stop cleanly, and leave no process behind."""
    site = RunningSite(data, *arguments, **options)
    try:
        site.start()
        yield site
    finally:
        started = site.processes() if site.process.poll() is None else []
        site.process.send_signal(stop)
        site.process.communicate(timeout=90)
    assert site.process.returncode == 0
    deadline_s = time.monotonic() + 10
    while not all(map(gone, started)):
        assert time.monotonic() < deadline_s, "a process was left behind"
        time.sleep(0.1)


def gone(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
