"""Turn what the camera sees into events in the spool."""

import time
from collections import Counter
from collections.abc import Collection
from uuid import UUID, uuid4

from capture.doors import DoorEvent, DoorWatch, Kind
from capture.messages import (
    CameIn,
    Event,
    ExitCrossed,
    Lingered,
    LookTaken,
    PackedLook,
    Position,
    Settings,
    TrackEnd,
    TrackStart,
)
from capture.pipeline import LookCutter, Scene
from capture.spool import Spool
from capture.tracker import Track

EARLY_LOOKS = 5  # enough for a name, so later ones are the first thing that a full spool gives up


class Reporter:
    def __init__(self, spool: Spool) -> None:
        self.ids: dict[int, UUID] = {}
        self._spool = spool
        self._cutter = LookCutter()
        self._doors = DoorWatch()
        self._ended: dict[int, UUID] = {}  # tracks that may yet turn out to have gone through a door
        self._looks: Counter[int] = Counter()
        self._placed: dict[int, int] = {}  # in which second of the frames' time
        self._clock_ahead_s: dict[int, float] = {}  # of the frames' time, when each track was last seen

    def report(self, scene: Scene, settings: Settings, enrolling: Collection[UUID] = ()) -> None:
        now_s, second = time.monotonic(), int(scene.frame.time_s)
        if settings.presence_only:
            self._part_from_looks(now_s)
        for track in scene.seen:
            self._clock_ahead_s[track.number] = now_s - scene.frame.time_s
            if track.number not in self.ids:
                self.ids[track.number] = uuid4()
                self._spool.add(TrackStart(self.ids[track.number]), now_s)
            if self._placed.get(track.number) != second:
                self._placed[track.number] = second
                self._place(track, now_s)
        velocities = {track.number: tuple(track.velocity.clip(-9, 9)) for track in scene.seen + scene.ended}
        picks = self._cutter.step(scene, [number for number, id in self.ids.items() if id in enrolling])
        for picked in [] if settings.presence_only else picks:
            self._looks[picked.track] += 1
            event = LookTaken(self.ids[picked.track], PackedLook.of(picked.look), velocities[picked.track])
            spare = self._looks[picked.track] > EARLY_LOOKS
            self._spool.add(event, picked.time_s + self._clock_ahead_s[picked.track], spare)
        for track in scene.ended:
            seen_s = track.seen_s + self._clock_ahead_s[track.number]
            self._place(track, seen_s)
            self._ended[track.number] = self.ids.pop(track.number)
            self._spool.add(TrackEnd(self._ended[track.number]), seen_s)
            del self._looks[track.number], self._placed[track.number], self._clock_ahead_s[track.number]
        for at_door in self._doors.step(scene, settings.exits):
            message = _message(at_door, (self.ids | self._ended)[at_door.track])
            self._spool.add(message, now_s + at_door.time_s - scene.frame.time_s)
        self._ended = {number: id for number, id in self._ended.items() if self._doors.remembers(number)}

    def _part_from_looks(self, now_s: float) -> None:
        """Whoever was measured before Presence only was ticked goes on as a new track, which has no name."""
        for number in list(self._looks):
            self._spool.add(TrackEnd(self.ids[number]), now_s)
            self.ids[number] = uuid4()
            self._spool.add(TrackStart(self.ids[number]), now_s)
        self._looks.clear()

    def _place(self, track: Track, time_s: float) -> None:
        self._spool.add(Position(self.ids[track.number], (track.position[0], track.position[1])), time_s)


def _message(event: DoorEvent, track: UUID) -> Event:
    if event.kind == Kind.OUT:
        return ExitCrossed(track, event.door, event.alone)
    return CameIn(track, event.door) if event.kind == Kind.IN else Lingered(track, event.door)
