"""The lines of `reidweb identify`."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from analysis.method import Claim, Descriptors, Entry, Method, People, Verdict, describe_all
from capture.offline import enrolled_templates, person_folders, subject_tracks
from capture.pipeline import recording_looks
from capture.playback import open_recording
from evaluation.judging import Judging

log = logging.getLogger(__name__)

MOST_SIMILAR = 20


def identify(method: Method, gallery: Path | None, recordings: Sequence[str]) -> Iterator[dict[str, Any]]:
    sources = {recording: open_recording(Path(recording)) for recording in recordings}
    names, people = _enrol(method, gallery)
    register, everyone = method.register(people), method.register({})
    tracks: list[tuple[str, int, int, Descriptors | None, Verdict]] = []
    for recording, source in sources.items():
        judging, found = Judging(register), []
        for track in recording_looks(source):
            if (descriptors := describe_all(method, track.looks)) is not None:
                key, template = (recording, track.number), method.template(descriptors)
                entry = Entry(key, template, start_s=track.first_s, end_s=track.last_s)
                judging.see(entry, descriptors)
                everyone.put(entry, Claim())
            found.append((track.number, track.frames, descriptors))
        for number, frames, descriptors in sorted(found, key=lambda each: each[0]):
            tracks.append(
                (recording, number, frames, descriptors, judging.verdicts.get((recording, number), Verdict()))
            )
        for done in judging.verdicts:  # Recordings share no clock or building.
            register.drop(done)

    counts = Counter(recording for recording, *_ in tracks)
    for recording, number, frames, descriptors, verdict in tracks:
        alike: list[Any] = (
            [] if descriptors is None else everyone.similar(descriptors, MOST_SIMILAR + counts[recording])
        )
        similar = [
            {"recording": key[0], "track": key[1], "score": score} for key, score in alike if key[0] != recording
        ]
        yield {
            "recording": recording,
            "track": number,
            "frames": frames,
            "certainty": verdict.certainty,
            "name": None if verdict.person is None else names[verdict.person],
            "ranking": [{"name": names[person], "score": score} for person, score in verdict.ranking],
            "similar": similar[:MOST_SIMILAR],
        }


def _enrol(method: Method, gallery: Path | None) -> tuple[list[str], People]:
    folders, people = person_folders(gallery) if gallery else [], {}
    for person, source in enumerate([open_recording(folder) for folder in folders]):
        if templates := enrolled_templates(method, subject_tracks(source, enrolling=True)):
            people[person] = templates
        else:
            log.warning("%s: shows nobody whom this method can describe, so they cannot be named", folders[person])
    return [folder.name for folder in folders], people
