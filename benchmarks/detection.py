"""Finding and following people: ours beside the volume paper's template detector and PCL's, on one core."""

import argparse
import json
import runpy
import subprocess
import time
from collections import Counter
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.template_detector import detect_by_template
from capture.detection import Detector
from capture.pipeline import Follower
from capture.playback import open_recording
from evaluation.detection_trial import score_film, score_posture
from simulation.home.day import Home
from simulation.home.rooms import Room
from simulation.world.tableau import Activity

Line = dict[str, Any]


def follow(recording: Path, detector: Detector | None) -> list[Line]:
    follower, lines = Follower(detector), []
    for frame in open_recording(recording).frames():
        began = time.perf_counter()
        scene = follower.step(frame)
        spent_ms = 1000 * (time.perf_counter() - began)
        people = [{"track": t.number, "box": t.latest.box, "distance_m": t.latest.distance_m} for t in scene.seen]
        lines.append({"frame": frame.name, "ms": spent_ms, "people": people, "floor": scene.floor})
    return lines


def real(shared: Path) -> None:
    score = runpy.run_path(str(shared / "tools" / "score_tracks.py"))["score"]
    totals: dict[str, Counter[str]] = {name: Counter() for name in ("ours", "template", "pcl")}
    times_ms: dict[str, list[float]] = {name: [] for name in totals}
    for recording in sorted((shared / "data" / "scenes").glob("*/")):
        runs = {"ours": follow(recording, None), "template": follow(recording, detect_by_template)}
        floor, true_m = runs["ours"][-1]["floor"], json.loads((recording / "truth.json").read_text())["camera_height_m"]
        totals["ours"].update(
            floors=bool(true_m), floors_right=bool(true_m and floor and abs(floor.d - true_m) <= 0.15)
        )
        if (recording / "color").is_dir() and not recording.name.startswith("empty"):  # PCL needs colour
            command = list(map(str, (shared / "peers" / "pcl_people", recording, *astuple(floor))))
            runs["pcl"] = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
            for name, lines in runs.items():
                times_ms[name] += [line["ms"] for line in lines]
            print(
                f"  {recording.name}:",
                {name: round(float(np.mean([x["ms"] for x in run])), 2) for name, run in runs.items()},
            )
        for name, lines in runs.items():
            counts = score(recording, lines)
            totals[name] += counts + Counter(false_in_empty=counts["false"] * recording.name.startswith("empty"))
    for name, total in totals.items():
        print(
            f"{name}: mean {np.mean(times_ms[name]):.2f} ms, median {np.median(times_ms[name]):.2f} ms, {dict(total)}"
        )
    print(f"PCL takes {np.mean(times_ms['pcl']) / np.mean(times_ms['ours']):.1f} times as long")


def simulated(rooms: int) -> None:
    for activity in (Activity.WALKING, Activity.SEATED, Activity.WHEELCHAIR, Activity.LYING):
        for arriving in (False, True):
            when = "after an empty frame" if arriving else "in a first frame"
            print(f"{activity}, {when}: {dict(score_posture(activity, rooms, arriving))}")
    home = Home(seed=21, seconds=rooms, shrink=2)
    for room in Room:
        print(f"{room}: {dict(score_film(home.film(room)))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, help="a folder with data/scenes, tools and peers; default: simulate")
    parser.add_argument("--rooms", type=int, default=300, help="for each posture, and seconds of the home")
    arguments = parser.parse_args()
    real(arguments.shared) if arguments.shared else simulated(arguments.rooms)
