"""The simulated demo's start-up time, frame rate and memory, and how fast training examples are made."""

import itertools
import tempfile
import time
from pathlib import Path

import numpy as np

from analysis.default.shape_view import shape_view
from benchmarks.sites import running
from simulation.training.looks import random_looks

WATCH_S = 40
CROPS = 1000


def run_demo(data: Path, watch_s: int) -> None:
    began_s = time.time()
    with running(data, "demo") as demo:
        while not demo.query("SELECT 1 FROM care_look WHERE at > to_timestamp(%s)", began_s):
            time.sleep(0.1)
        print(f"people shown after {time.time() - began_s:.1f} s")
        rates = []
        for _ in range(watch_s // 2):
            time.sleep(2)
            rates.append([fps for (fps,) in demo.query("SELECT fps FROM care_camera ORDER BY name")])
        if rates:
            print(f"frames a second on each camera: {np.mean(rates[2:], axis=0).round(1)}")
            print(f"memory of all processes: {demo.memory_mb():.0f} MB")


def crops_a_second() -> float:
    views = filter(None, (shape_view(look) for _, look in random_looks(np.random.default_rng(1))))
    list(itertools.islice(views, 50))
    began = time.perf_counter()
    return sum(1 for _ in itertools.islice(views, CROPS)) / (time.perf_counter() - began)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        for title, seconds in (("First start", 0), ("Second start", WATCH_S)):
            print(title, flush=True)
            run_demo(Path(data), seconds)
    print(f"training crops a second, on one core: {crops_a_second():.0f}")
