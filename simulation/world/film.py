"""A stretch of time on one stage: a source of frames that can also be saved, with its truth."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from capture.frame import Frame
from capture.recording import write_recording
from simulation.mesh import Mesh
from simulation.world.stage import Actor, Shot, Stage


@dataclass(frozen=True)
class Film:
    stage: Stage
    actors_at: Callable[[float], Sequence[Actor]]
    seconds: float
    fps: float = 10
    seed: int = 0
    start_s: float = 0
    give_floor: bool = False
    moving_at: Callable[[float], Sequence[Mesh]] | None = None  # scenery that moves, such as a door's leaf

    def shot(self, number: int) -> Shot:
        time_s, stage = self.start_s + number / self.fps, self.stage
        random, moving = np.random.default_rng((self.seed, number)), self.moving_at(time_s) if self.moving_at else ()
        shot = stage.film(self.actors_at(time_s), random, time_s, f"{number:06}", moving)
        floor = stage.sensor.measured_floor(stage.view.floor) if self.give_floor else None
        return replace(shot, frame=replace(shot.frame, floor=floor))

    def shots(self) -> Iterator[Shot]:
        return map(self.shot, range(max(1, round(self.seconds * self.fps))))

    def frames(self) -> Iterator[Frame]:
        return (shot.frame for shot in self.shots())

    def write(self, folder: Path, name: str) -> None:
        labels = {}

        def labelled_frames() -> Iterator[Frame]:
            for shot in self.shots():
                labels[shot.frame.name] = [
                    {
                        "person": t.actor.name,
                        "u": t.pixel[0],
                        "v": t.pixel[1],
                        "hard": t.hard,
                        "posture": t.actor.posture,
                    }
                    for t in shot.truths
                ]
                yield shot.frame

        write_recording(folder, name, self.fps, labelled_frames())
        truth = {"labelled_by": "simulated", "camera_height_m": self.stage.view.floor.d, "frames": labels}
        (folder / "truth.json").write_text(json.dumps(truth))


def still(stage: Stage, actors: Sequence[Actor], start_s: float = 0, seconds: float = 0.1, fps: float = 10) -> Film:
    return Film(stage, lambda _: actors, seconds, fps, start_s=start_s)
