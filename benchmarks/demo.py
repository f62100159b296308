"""The simulated demo's start-up time, frame rate and memory, and how fast training examples are made."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil
import psycopg

from analysis.default.shape_view import shape_view
from reidweb.config import read_config
from reidweb.folders import SiteFolder
from reidweb.services.programs import programs_folder
from simulation.training.looks import random_looks

WATCH_S = 40
CROPS = 1000


def run_demo(watch_s: int) -> None:
    began, began_unix = time.monotonic(), time.time()
    with subprocess.Popen([sys.executable, "-m", "reidweb", "demo", "--port=0"], stdout=subprocess.PIPE) as demo:
        try:
            assert demo.stdout
            demo.stdout.readline()
            with psycopg.connect(SiteFolder().database_url, autocommit=True) as database:
                query = "SELECT 1 FROM care_look WHERE at > to_timestamp(%s)"
                while not database.execute(query, (began_unix,)).fetchall():
                    time.sleep(0.1)
                print(f"people shown after {time.monotonic() - began:.1f} s")
                rates = []
                for _ in range(watch_s // 2):
                    time.sleep(2)
                    rates.append([fps for (fps,) in database.execute("SELECT fps FROM care_camera ORDER BY name")])
            if rates:
                print(f"frames a second on each camera: {np.mean(rates[2:], axis=0).round(1)}")
                print(f"memory of all processes, shared pages counted once: {_memory_mb(demo.pid):.0f} MB")
        finally:
            demo.terminate()


def _memory_mb(pid: int) -> float:
    total = 0
    for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def crops_a_second() -> float:
    views = filter(None, (shape_view(look) for _, look in random_looks(np.random.default_rng(1))))
    list(itertools.islice(views, 50))
    began = time.perf_counter()
    return sum(1 for _ in itertools.islice(views, CROPS)) / (time.perf_counter() - began)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(REIDWEB_PROGRAMS=str(programs_folder(read_config())), REIDWEB_DATA=data, REIDWEB_DEMO="1")
        for title, seconds in (("First start", 0), ("Second start", WATCH_S)):
            print(title, flush=True)
            run_demo(seconds)
    print(f"training crops a second, on one core: {crops_a_second():.0f}")
