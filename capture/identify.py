"""The lines of `reidweb identify`."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from analysis.certainty import Certainty
from analysis.method import NO_VERDICT, Descriptors, Method
from capture.offline import DescribedTrack, described_tracks, person_folders, subject_tracks, templates_of
from capture.playback import open_recording

log = logging.getLogger(__name__)

MOST_SIMILAR = 20

Row = dict[str, Any]


def identify(method: Method, gallery: Path | None, recordings: Sequence[str]) -> Iterator[Row]:
    sources = [open_recording(Path(recording)) for recording in recordings]
    names = NamedGallery(method, gallery)
    tracks = [
        (recording, track)
        for recording, source in zip(recordings, sources, strict=True)
        for track in described_tracks(method, source)
    ]
    others = OtherTracks(method, tracks)
    for recording, track in tracks:
        yield {
            "recording": recording,
            "track": track.number,
            "frames": track.frames,
            **names.identify(track.descriptors),
            "similar": others.similar(recording, track.descriptors),
        }


class NamedGallery:
    def __init__(self, method: Method, folder: Path | None) -> None:
        sources = {path: open_recording(path) for path in person_folders(folder)} if folder else {}
        people = {path: templates_of(method, subject_tracks(source, True)) for path, source in sources.items()}
        for path in (path for path, templates in people.items() if not templates):
            log.warning("%s: shows nobody whom this method can describe, so this person cannot be named", path)
        usable = {path.name: templates for path, templates in people.items() if templates}
        self._names = list(usable)
        self._gallery = method.gallery(list(usable.values())) if usable else None

    def identify(self, descriptors: Descriptors | None) -> Row:
        verdict = self._gallery.identify(descriptors) if self._gallery and descriptors is not None else NO_VERDICT
        ranking = [{"name": self._names[i], "score": round(float(verdict.scores[i]), 4)} for i in verdict.ranking]
        name = ranking[0]["name"] if verdict.certainty == Certainty.PROBABLY else None
        return {"certainty": verdict.certainty, "name": name, "ranking": ranking}


class OtherTracks:
    def __init__(self, method: Method, tracks: Sequence[tuple[str, DescribedTrack]]) -> None:
        self._keys = [(recording, track.number) for recording, track in tracks if track.descriptors is not None]
        templates = [method.template(track.descriptors) for _, track in tracks if track.descriptors is not None]
        self._templates = method.template_list(templates) if templates else None

    def similar(self, own_recording: str, descriptors: Descriptors | None) -> list[Row]:
        if self._templates is None or descriptors is None:
            return []
        scores = self._templates.similarity(descriptors)
        best = [i for i in np.argsort(-scores, kind="stable") if self._keys[i][0] != own_recording][:MOST_SIMILAR]
        return [
            {"recording": self._keys[i][0], "track": self._keys[i][1], "score": round(float(scores[i]), 4)}
            for i in best
        ]
