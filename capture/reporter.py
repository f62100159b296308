"""Turn what the camera sees into events in the spool."""

import math
import time
from collections import Counter
from uuid import UUID, uuid4

from capture.exits import ExitWatch, is_alone
from capture.messages import Exit, ExitCrossed, LookTaken, PackedLook, Position, TrackEnd, TrackStart
from capture.pipeline import LookCutter, Scene
from capture.spool import Spool
from capture.tracker import Track

POSITION_EVERY_S = 1.0
EARLY_LOOKS = 5  # enough for a name, so later ones are the first thing that a full spool gives up


class Reporter:
    def __init__(self, spool: Spool) -> None:
        self.ids: dict[int, UUID] = {}
        self._spool = spool
        self._cutter = LookCutter()
        self._exits = ExitWatch()
        self._looks: Counter[int] = Counter()
        self._placed_s: dict[int, float] = {}
        self._clock_ahead_s: dict[int, float] = {}  # of the frames' time, when each track was last seen

    def report(self, scene: Scene, exits: tuple[Exit, ...]) -> None:
        now_s = time.monotonic()
        for track in scene.seen:
            self._clock_ahead_s[track.number] = now_s - scene.frame.time_s
            if track.number not in self.ids:
                self.ids[track.number] = uuid4()
                self._spool.add(TrackStart(self.ids[track.number]), now_s)
            if now_s - self._placed_s.get(track.number, -math.inf) >= POSITION_EVERY_S:
                self._place(track, now_s)
        for picked in self._cutter.step(scene):
            self._looks[picked.track] += 1
            event = LookTaken(self.ids[picked.track], PackedLook.of(picked.look))
            spare = self._looks[picked.track] > EARLY_LOOKS
            self._spool.add(event, picked.time_s + self._clock_ahead_s[picked.track], spare)
        for track in scene.seen + scene.ended:
            seen_s = track.seen_s + self._clock_ahead_s[track.number]
            for door in self._exits.crossed(track, exits, ended=track in scene.ended):
                alone = is_alone(track, scene.seen + scene.ended)
                self._spool.add(ExitCrossed(self.ids[track.number], door.id, alone), seen_s)
            if track in scene.ended:
                self._place(track, seen_s)
                self._spool.add(TrackEnd(self.ids.pop(track.number)), seen_s)
                del self._looks[track.number], self._placed_s[track.number], self._clock_ahead_s[track.number]

    def _place(self, track: Track, time_s: float) -> None:
        self._spool.add(Position(self.ids[track.number], (track.position[0], track.position[1])), time_s)
        self._placed_s[track.number] = time_s
