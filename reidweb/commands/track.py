import json
import time
from argparse import ArgumentParser, Namespace
from dataclasses import astuple
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recording", type=Path)
    parser.add_argument("--video", type=Path, metavar="FILE", help="also draw what was found, as .mp4 or .avi")


def run(arguments: Namespace) -> None:
    from capture.pipeline import Follower
    from capture.playback import open_recording
    from capture.video import Video

    recording = open_recording(arguments.recording)
    follower = Follower()
    video = Video(arguments.video, recording.fps) if arguments.video else None
    for frame in recording.frames():
        began = time.perf_counter()
        scene = follower.step(frame)
        spent_ms = (time.perf_counter() - began) * 1000
        people = [
            {
                "track": track.number,
                "box": track.latest.box,
                "distance_m": round(track.latest.distance_m, 2),
                "height_m": round(track.latest.height_m, 2),
            }
            for track in scene.seen
        ]
        floor = [round(value, 5) for value in astuple(scene.floor)] if scene.floor else None
        print(json.dumps({"frame": frame.name, "floor": floor, "ms": round(spent_ms, 2), "people": people}))
        if video:
            video.add(scene)
    if video:
        video.close()
