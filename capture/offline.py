"""From recordings to descriptors, with no server: what `identify` and `evaluate` share."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from analysis.errors import UserError
from analysis.look import Look
from analysis.method import Method, Template, describe_all
from capture.frame import Source
from capture.pipeline import TrackLooks, recording_looks

MIN_SHARE_OF_LONGEST = 0.5  # a shorter track in an enrolment is a passer-by


def subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.is_dir() and path.name != "__MACOSX")


def person_folders(gallery: Path) -> list[Path]:
    if not subfolders(gallery) or (gallery / "camera.json").exists():
        raise UserError(f"{gallery}: expected a folder that holds one recording for each person, named for them")
    return subfolders(gallery)


def subject_tracks(source: Source, enrolling: bool) -> list[list[Look]]:
    """The looks of the one person whom a recording is of: the longest track, and other long ones at other times."""
    tracks = sorted(recording_looks(source, enrolling), key=lambda track: -track.frames)
    return [track.looks for track in _one_at_a_time(tracks)]


def _one_at_a_time(longest_first: Sequence[TrackLooks]) -> Iterator[TrackLooks]:
    taken: list[TrackLooks] = []
    for track in longest_first:
        apart = all(track.last_s < other.first_s or other.last_s < track.first_s for other in taken)
        if apart and track.frames >= MIN_SHARE_OF_LONGEST * longest_first[0].frames:
            taken.append(track)
            yield track


def enrolled_templates(method: Method, tracks: Sequence[Sequence[Look]]) -> list[Template]:
    described = (describe_all(method, looks, enrolling=True) for looks in tracks)
    return [method.template(descriptors) for descriptors in described if descriptors is not None]
