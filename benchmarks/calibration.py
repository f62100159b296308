"""Time named at a simulated site with one faulty camera, through `replay`, with and without self-calibration."""

import argparse
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analysis.default.method import DefaultMethod
from evaluation.exit_trial import footage_of
from evaluation.naming_score import score_names
from evaluation.progress import counted
from evaluation.replay.home import OfflineHome
from evaluation.replay.seen import Seen
from evaluation.replay.watching import enrol
from evaluation.witness import Filmed, witness
from simulation.site.site import FIRST_MIDNIGHT, SimulatedSite
from simulation.world.sensor import Sensor
from simulation.world.stage import Shot

ENROLLING = "the enrolling camera"
FIGURES = "time_named", "time_named_wrongly"


class Fault(NamedTuple):
    camera: str = ""
    scale: float = 1
    floor_error: tuple[float, float, float] | None = None  # as a `Sensor`'s; with none, the floor is found


FAULTS = {
    "all sound": Fault(),
    "2 % long": Fault("Lounge", 1.02),
    "4 % short": Fault("Lounge", 0.96),
    "floor 1.5° out": Fault("Corridor", 1, (0, 0.026, 0)),
    "enrolled 3 % long": Fault(ENROLLING, 1.03),
}


@dataclass
class Faulty:
    """In place of a film, so that each is rendered only once."""

    sound: Sequence[Shot]
    sensor: Sensor
    fault: Fault

    def shots(self) -> Iterator[Shot]:
        _, scale, floor_error = self.fault
        for shot in self.sound:
            floor = floor_error and replace(self.sensor, floor_error=floor_error).measured_floor(shot.view.floor)
            depth_mm = np.rint(shot.frame.depth_mm * scale).astype(np.uint16)
            yield replace(shot, frame=replace(shot.frame, depth_mm=depth_mm, floor=floor))


def sources(source: Any, camera: str) -> dict[str, Filmed]:
    """Sound, and with each fault of this camera."""
    film = source.film()
    faulty: Any = partial(Faulty, list(film.shots()), film.stage.sensor)
    return {name: Filmed(partial(faulty, fault)) for name, fault in FAULTS.items() if fault.camera in ("", camera)}


def uncalibrated(seen: Seen) -> Seen:
    return replace(seen, tracks={number: replace(track, kept=()) for number, track in seen.tracks.items()})


def measure(site: SimulatedSite) -> None:
    given, sound = footage_of(site), next(iter(FAULTS))
    enrolments = [
        {name: enrol(each) for name, each in sources(source, ENROLLING).items()}
        for source in counted(list(given.residents.values()), "enrolling")
    ]
    watched = [
        {name: witness(replace(footage, source=each)) for name, each in sources(footage.source, footage.camera).items()}
        for footage in counted(given.footage, "watching")
    ]
    for name, fault in FAULTS.items():
        people = {person: found for person, each in enumerate(enrolments) if (found := each.get(name, each[sound]))}
        recordings = [each.get(name, each[sound]) for each in watched]
        for label, played in (("without", map(uncalibrated, recordings)), ("with", iter(recordings))):
            home = OfflineHome(DefaultMethod(), people, range(len(enrolments)), True)
            events = [each for each in home.play(played) if fault.camera in ("", ENROLLING, each.seen.camera)]
            days = [
                score_names((e for e in events if (e.seen.start - FIRST_MIDNIGHT).days == day), site.members)
                for day in range(site.days)
            ]
            named, wrongly = (", ".join(f"{100 * day[key]:.1f}" for day in days) for key in FIGURES)
            print(f"{name}, {label}: named {named} %; wrongly {wrongly} %", flush=True)
        for each in (each for each in home.calibration.findings if each.words):
            print(f"    {each.mount.camera or ENROLLING}: {each.words}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--residents", type=int, default=20)
    parser.add_argument("--days", type=int, default=2)
    logging.disable(logging.WARNING)  # It would say the same of each camera.
    measure(SimulatedSite(**vars(parser.parse_args()), carers=2, visitors=3, outings=3, away=0, shrink=2))
