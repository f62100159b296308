"""Workers on a second host share the load through outside PostgreSQL and Valkey, and one is killed midway.

The second host is a network namespace, so this needs root and iproute2.
"""

import asyncio
import json
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks import crowd
from benchmarks.load import drive, lost, prepared
from benchmarks.sites import REIDWEB, running
from benchmarks.traffic import Box, Tally
from reidweb.config import read_config
from reidweb.services.programs import installed_programs

HOST, HERE, THERE = "reidweb-second", "198.18.0.1", "198.18.0.2"  # a range that is set aside for benchmarks
PEOPLE, HALF_S = 64, 20


@contextmanager
def second_host() -> Iterator[None]:
    steps = [f"link add rw-here type veth peer name rw-there netns {HOST}", f"address add {HERE}/30 dev rw-here"]
    steps += [
        "link set rw-here up",
        f"-n {HOST} address add {THERE}/30 dev rw-there",
        f"-n {HOST} link set rw-there up",
    ]
    subprocess.run(["ip", "netns", "add", HOST], check=True)
    try:
        for step in steps:
            subprocess.run(["ip", *step.split()], check=True)
        yield
    finally:
        subprocess.run(["ip", "netns", "delete", HOST], check=True)


def start(stack: ExitStack, *command: object, user: str | None = None, **env: str) -> "subprocess.Popen[bytes]":
    arguments = [str(part) for part in command]
    process = subprocess.Popen(arguments, user=user, env=os.environ | env, cwd="/", stdout=subprocess.DEVNULL)
    stack.enter_context(process)
    stack.callback(process.send_signal, signal.SIGINT)
    return process


def outside_servers(stack: ExitStack) -> dict[str, str]:
    programs, secret = installed_programs(read_config()), secrets.token_hex()
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    shutil.chown(folder, "nobody")
    (folder / "secret").write_text(secret)
    login = "--username=reidweb", "--auth=scram-sha-256", f"--pwfile={folder / 'secret'}", "--encoding=UTF8"
    start(stack, programs / "initdb", "-D", folder / "data", *login, user="nobody").wait()
    (folder / "data" / "pg_hba.conf").write_text(f"host all all {HERE}/24 scram-sha-256\n")
    start(stack, programs / "postgres", "-D", folder / "data", "-h", HERE, "-k", folder, "-p", 15432, user="nobody")
    start(stack, programs / "valkey-server", "--bind", HERE, "--port", 16379, "--save", "", "--requirepass", secret)
    time.sleep(3)
    return {
        "DATABASE_URL": f"postgresql://reidweb:{secret}@{HERE}:15432/postgres",
        "BROKER_URL": f"redis://:{secret}@{HERE}:16379",
    }


def main() -> None:
    everyone = crowd.crowd(PEOPLE)
    with ExitStack() as stack:
        stack.enter_context(second_host())
        urls, data = outside_servers(stack), Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(running(data / "first", "up", env={"REIDWEB_WORKERS": "1", **urls}))
        worker, own = ("ip", "netns", "exec", HOST, *REIDWEB, "worker"), {"REIDWEB_DATA": str(data / "second")}
        workers = [psutil.Process(start(stack, *worker, user=None, **urls, **own).pid) for _ in range(2)]
        workers += site.processes("--pool=solo")

        async def script(boxes: list[Box], tally: Tally) -> None:
            before_s = [sum(each.cpu_times()[:2]) for each in workers]
            await asyncio.sleep(HALF_S)
            spent_s = [sum(each.cpu_times()[:2]) - was for each, was in zip(workers, before_s, strict=True)]
            workers[0].kill()
            await asyncio.sleep(HALF_S)
            sent, share = set(tally.looks_sent), round(sum(spent_s[:2]) / sum(spent_s), 2)
            figures = {"looks": len(sent), "lost": await lost(site, boxes, sent), "second_host_share": share}
            print(json.dumps(figures))

        asyncio.run(drive(site, prepared(site, everyone), everyone, script))


if __name__ == "__main__":
    main()
