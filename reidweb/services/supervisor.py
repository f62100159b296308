"""Keep a group of processes running, through supervisord."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from analysis.errors import UserError
from reidweb.folders import SiteFolder
from reidweb.services.turns import give_way

STOP_WAIT_S = 8
START_WAIT_S = 120
PYTHON = (sys.executable, "-P", "-m")


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]
    user: str | None = None
    stop_signal: str = "TERM"
    role: str = ""  # becomes REIDWEB_PROCESS
    advice: str = ""  # for when it does not start


class Supervisor:
    def __init__(self, site: SiteFolder, name: str, programs: Sequence[Program], folder: Path) -> None:
        self._site, self._name, self._programs, self._folder = site, name, programs, folder
        self._record = site.run / f"{name}.json"
        self._known: dict[int, float] = {}
        with suppress(FileNotFoundError, ValueError, TypeError):
            self._known = dict(json.loads(self._record.read_text()))
        self._process: subprocess.Popen[bytes] | None = None

    @contextmanager
    def running(self) -> Iterator["Supervisor"]:
        try:
            self.tend()
            yield self
        finally:
            self._stop()

    def tend(self) -> None:
        """Start supervisord if it is not running, and note its processes, so that none can be left behind."""
        give_way(self._site)
        if self._process is None or self._process.poll() is not None:
            self.end_strays()
            self._process = self._start()
        known = {}
        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(self._process.pid)
            known = {process.pid: _age_mark(process) for process in (root, *root.children())}
        if known and known != self._known:
            self._known = known
            with suppress(OSError):  # A full disk must not stop the site.
                self._record.write_text(json.dumps(list(known.items())))

    def wait_until(self, ready: Callable[[], bool], program: str) -> None:
        deadline = time.monotonic() + START_WAIT_S
        while not ready():
            if self._process and self._process.poll() is not None:
                raise UserError(f"supervisord stopped; see {self._site.logs / self._name}.log")
            self.tend()
            if time.monotonic() > deadline:
                advice = "".join(f". {each.advice}" for each in self._programs if each.name == program and each.advice)
                raise UserError(f"{program} did not start; see {self._site.logs / program}.log{advice}")
            time.sleep(0.1)

    def _start(self) -> "subprocess.Popen[bytes]":
        # Paths and commands go through the environment, where the configuration's syntax cannot misread them.
        environment = {"REIDWEB_LOGS": str(self._site.logs), "REIDWEB_RUN": str(self._site.run)}
        environment["REIDWEB_OUTPUT"] = str(self._site.logs).replace("%", "%%")  # supervisord expands this one twice
        lines = ["[supervisord]", "nodaemon=true", "silent=true", "umask=077", "logfile_maxbytes=2MB"]
        lines += [f"logfile=%(ENV_REIDWEB_LOGS)s/{self._name}.log", f"pidfile=%(ENV_REIDWEB_RUN)s/{self._name}.pid"]
        lines += ["logfile_backups=1", "nocleanup=true", *(["user=root"] if os.geteuid() == 0 else [])]
        for number, program in enumerate(self._programs):
            environment[f"REIDWEB_COMMAND_{number}"] = shlex.join(map(str, program.command))
            lines += [f"[program:{program.name}]", f"command=%(ENV_REIDWEB_COMMAND_{number})s"]
            lines += ["autorestart=true", "startsecs=0", f"stopsignal={program.stop_signal}", "killasgroup=true"]
            lines += [f"stopwaitsecs={STOP_WAIT_S}", f"environment=REIDWEB_PROCESS='{program.role}'"]
            lines += ["redirect_stderr=true", f"stdout_logfile=%(ENV_REIDWEB_OUTPUT)s/{program.name}.log"]
            lines += ["stdout_logfile_maxbytes=2MB", "stdout_logfile_backups=1"]
            lines += [f"user={program.user}"] if program.user else []
        lines += [f"[group:{self._name}]", "programs=" + ",".join(program.name for program in self._programs)]
        configuration = self._site.run / f"{self._name}.conf"
        content = "\n".join(lines).encode()
        if not configuration.exists() or configuration.read_bytes() != content:  # The disk may be full.
            configuration.write_bytes(content)
        return subprocess.Popen(
            [sys.executable, "-m", "supervisor.supervisord", "--configuration", configuration],
            cwd=self._folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C reaches only the parent, which stops things in order
        )

    def _stop(self) -> None:
        if self._process:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(2 * STOP_WAIT_S)
        self.end_strays()
        self._record.unlink(missing_ok=True)

    def end_strays(self) -> None:
        """After a kill -9, processes can outlive whoever started them."""
        strays = []
        for pid, mark in self._known.items():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if abs(_age_mark(process) - mark) < 0.001 and Path(process.cwd()).is_relative_to(
                    self._site.path.resolve()
                ):
                    strays.append(process)
        end_processes(strays)


def end_processes(processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(signal.SIGINT)  # which PostgreSQL takes as a fast, clean shutdown
    for process in psutil.wait_procs(processes, STOP_WAIT_S)[1]:
        with suppress(psutil.Error):
            process.kill()


def _age_mark(process: psutil.Process) -> float:
    """Tells a process from a later one with its number, whatever is done to the clock."""
    return process.create_time() - psutil.boot_time()
