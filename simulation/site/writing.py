"""Save a simulated site as the folder that `reidweb replay` reads."""

import json
from collections.abc import Callable
from pathlib import Path

from analysis.errors import UserError
from capture.recording import write_recording
from simulation.site.clip import Clip
from simulation.site.site import SimulatedSite


def write_site(site: SimulatedSite, folder: Path, progress: Callable[[int, int, str], None]) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder}: not empty; choose a new folder")
    count = len(site.residents) + len(site.clips)
    for number, member in enumerate(site.residents, 1):
        progress(number, count, name := f"enrol/{member.name}")
        film = site.enrolment(member)
        write_recording(folder / name, "Enrolment", film.fps, film.frames())
    for number, clip in enumerate(site.clips, len(site.residents) + 1):
        progress(number, count, name := f"recordings/{clip.name}")
        write_recording(folder / name, clip.camera, clip.fps, clip.film().frames())
        camera = folder / name / "camera.json"
        placed = {"start": clip.start.isoformat(), "exits": [door._asdict() for door in clip.doors]}
        camera.write_text(json.dumps(json.loads(camera.read_text()) | placed, indent=2))
    truth = {"labelled_by": "simulated", "recordings": {clip.name: _truth(clip) for clip in site.clips}}
    (folder / "truth.json").write_text(json.dumps(truth, indent=1))


def _truth(clip: Clip) -> dict[str, object]:
    people = [
        {"name": part.name, "role": part.role, "way": part.way, "tags": sorted(part.tags)} for part in clip.people
    ]
    return {"camera": clip.camera, "day": clip.day, "manner": clip.manner, "people": people}
