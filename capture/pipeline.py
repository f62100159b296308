"""Frames in; floor, tracks and looks out. The daemon and the offline commands both run this."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from analysis.geometry import Floor
from analysis.look import Look
from capture.cutout import faceless_look
from capture.detection import Detector
from capture.detector.detector import PeopleDetector
from capture.floor_watch import FloorWatch
from capture.frame import Frame, Source
from capture.picker import Moment, Picker
from capture.tracker import Track, Tracker


@dataclass(frozen=True)
class Scene:
    frame: Frame
    floor: Floor | None
    seen: list[Track]
    ended: list[Track]
    knocked: bool = False  # the camera has just been found to have moved, so whoever vanished has gone nowhere
    floor_in_doubt: bool = False  # it may be about to be


@dataclass(frozen=True)
class PickedLook:
    track: int
    time_s: float
    look: Look


class Follower:
    """Finds the floor, and finds and follows people."""

    def __init__(self, detector: Detector | None = None) -> None:
        self.floor_watch = FloorWatch()
        self.tracker = Tracker()
        self._detect = detector or PeopleDetector()

    def step(self, frame: Frame) -> Scene:
        moves = self.floor_watch.moves
        floor = self.floor_watch.update(frame)
        knocked = self.floor_watch.moves != moves
        # Positions from before a knock mean nothing after it.
        knocked_out = self.tracker.end_all() if knocked else []
        seen, ended = self.tracker.update(self._detect(frame, floor) if floor else [], frame.time_s)
        return Scene(frame, floor, seen, knocked_out + ended, knocked, self.floor_watch.in_doubt)


class LookCutter:
    def __init__(self, enrolling: bool = False) -> None:
        self.enrolling = enrolling
        self._pickers: dict[int, Picker] = {}

    def step(self, scene: Scene, guided: Collection[int] = ()) -> list[PickedLook]:
        """`guided` tracks are being enrolled from a page."""
        moments = [(track, self._pickers.pop(track.number).leftover()) for track in scene.ended]
        for track in scene.seen:
            assert scene.floor
            picker = self._pickers.setdefault(track.number, Picker())
            moment = Moment(scene.frame, scene.floor, track.latest)
            moments.append((track, picker.offer(moment, track, self.enrolling, track.number in guided)))
        picked = [
            PickedLook(track.number, moment.frame.time_s, faceless_look(moment.frame, moment.floor, moment.person))
            for track, moment in moments
            if moment
        ]
        return [each for each in picked if each.look.area_px]


@dataclass(frozen=True)
class TrackLooks:
    number: int
    frames: int
    first_s: float
    last_s: float
    looks: list[Look]


def scenes(source: Source) -> Iterator[Scene]:
    """One for each frame, and a last one that ends the tracks that remain."""
    follower, scene = Follower(), None
    for frame in source.frames():
        yield (scene := follower.step(frame))
    if scene:
        yield Scene(scene.frame, scene.floor, [], follower.tracker.end_all())


def recording_looks(source: Source, enrolling: bool = False) -> Iterator[TrackLooks]:
    """Each track of a recording, as it ends, with the looks that the daemon would have sent."""
    cutter = LookCutter(enrolling)
    looks: dict[int, list[Look]] = defaultdict(list)
    for scene in scenes(source):
        for picked in cutter.step(scene):
            looks[picked.track].append(picked.look)
        for track in scene.ended:
            yield TrackLooks(track.number, track.frames, track.began_s, track.seen_s, looks.pop(track.number, []))
