"""Play one recording through what a camera's box does, and describe its looks as a worker would."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from analysis.default.method import DefaultMethod
from analysis.method import Passage, Template
from capture.doors import DoorEvent, DoorWatch, Kind
from capture.frame import Source
from capture.messages import Door
from capture.offline import enrolled_templates, subject_tracks
from capture.pipeline import LookCutter, Scene, scenes
from evaluation.replay.kept import Enrolment, KeptLook
from evaluation.replay.seen import Seen, SeenPassage, SeenTrack
from evaluation.replay.site import Footage


@cache
def _method() -> DefaultMethod:
    return DefaultMethod()


def enrol(source: Source) -> list[Template]:
    tracks = subject_tracks(source, enrolling=True)
    made = [(template, looks) for looks in tracks for template in enrolled_templates(_method(), [looks])]
    return Enrolment([template for template, _ in made], [list(map(KeptLook.of, looks)) for _, looks in made])


def watch(footage: Footage, seen: Seen | None = None, witness: Callable[[Scene, float], None] | None = None) -> Seen:
    """A trial gives a `seen` of its own to fill, and a `witness` to be shown each frame."""
    seen, cutter, door_watch = seen or Seen(footage.name, footage.camera, footage.start), LookCutter(), DoorWatch()
    doors, kept = list[Door](), defaultdict[int, list[KeptLook]](list)
    frame, now_s, has_floor = None, 0.0, False

    def note(events: Iterable[DoorEvent]) -> None:
        for event in (each for each in events if each.kind != Kind.LINGERED):
            passage = Passage(event.kind == Kind.IN, event.time_s, event.alone)
            seen.passages.append(SeenPassage(event.track, footage.doors[event.door].name, passage, now_s))

    for scene in scenes(footage.source):
        is_frame, frame = scene.frame is not frame, scene.frame  # The last scene only ends the tracks.
        now_s = frame.time_s
        if witness and is_frame:
            witness(scene, now_s)
        if scene.floor and not has_floor:
            doors, has_floor = footage.on_floor(frame.lens, scene.floor), True
        for track in scene.seen:
            noted = seen.tracks.setdefault(track.number, SeenTrack(track.number, now_s))
            noted.last_s, noted.frames = now_s, track.frames
        for track in scene.ended:
            seen.tracks[track.number].ended_s = now_s
        for picked in cutter.step(scene):
            if (descriptor := _method().describe(picked.look)) is not None and np.isfinite(descriptor).all():
                seen.tracks[picked.track].looks.append((now_s, descriptor.astype(np.float16)))
                kept[picked.track].append(KeptLook.of(picked.look))
        note(door_watch.step(scene, doors))
    note(door_watch.finish())
    for number, looks in kept.items():
        seen.tracks[number].kept = looks
    seen.watched = has_floor
    return seen
