"""From scenes to passages."""

import math
from collections.abc import Sequence

from capture.doors.company import is_alone
from capture.doors.crowd import SETTLE_S, Crowd
from capture.doors.doorway import SWEEP_M, Doorway
from capture.doors.events import DoorEvent, Kind
from capture.doors.piece import Footprint
from capture.doors.vanishing import GONE_S, HELD_OPEN_S, has_gone, way_in, way_out
from capture.doors.walker import Crossing, Walker
from capture.frame import bare_floor
from capture.messages import Door
from capture.pipeline import Scene

CROSSED_M = 0.35  # past the threshold, either way: someone who stands in the doorway is nearer to it
WALKED_IN_M, WALKED_ON_M = 0.9, 0.4  # from the door, and from where they appeared: they are coming on into the room
LINGER_M, LINGER_S = 1.5, 20.0  # longer than it takes to put on a coat, or to be let out
LEFT_DOOR_M = 2.0  # ends an episode of lingering; farther, so that pacing about is one episode
LONGEST_FRAME_S = 1 / 3  # one frame after a stall is no more evidence than any other
BLIND_S = 10.0  # after a gap in the frames this long, nothing follows from who was there before


class DoorWatch:
    def __init__(self) -> None:
        self._doorways: dict[Door, Doorway] = {}
        self._crowd = Crowd(bare_floor()[0])
        self._scene: Scene | None = None
        self._events: list[DoorEvent] = []

    def remembers(self, track: int) -> bool:
        """Whether a later event may name this track."""
        return self._crowd.remembers(track)

    def step(self, scene: Scene, doors: Sequence[Door]) -> list[DoorEvent]:
        now_s = scene.frame.time_s
        frame_s = now_s - self._scene.frame.time_s if self._scene else math.inf
        redrawn = self._doorways.keys() != set(doors)
        if scene.knocked or redrawn or frame_s > BLIND_S:
            self._crowd, self._doorways = Crowd(scene.frame), {door: Doorway(door) for door in doors}
        self._scene = scene if scene.floor and doors else None
        if not (scene.floor and doors):
            return []
        for doorway in self._doorways.values():
            doorway.read(scene.frame, scene.floor)
        for walker, footprint in self._crowd.see(scene, min(frame_s, LONGEST_FRAME_S), self._doorways.values()):
            self._follow(walker, footprint)
            self._note_lingering(walker, footprint)
        self._conclude(scene, now_s)
        self._crowd.forget(now_s)
        return self._take_events()

    def finish(self) -> list[DoorEvent]:
        """A recording has ended: from now nobody is in view."""
        if self._scene:
            self._conclude(self._scene, math.inf)
        self._scene = None
        return self._take_events()

    def _take_events(self) -> list[DoorEvent]:
        events, self._events = self._events, []
        return events

    def _conclude(self, scene: Scene, now_s: float) -> None:
        crowd = self._crowd
        for walker, footprint in crowd.settle(now_s, self._doorways.values()):
            self._follow(walker, footprint)
        # The last to be seen goes first, as whoever was hidden behind them goes with them.
        for walker in sorted(crowd.walkers, key=lambda walker: -walker.seen_s):
            unseen_s = now_s - walker.seen_s
            unsure = scene.floor_in_doubt or crowd.may_be_back(walker)
            if unseen_s > (HELD_OPEN_S + SETTLE_S if unsure else 0):
                self._account_for(walker, scene, unseen_s)

    def _account_for(self, walker: Walker, scene: Scene, unseen_s: float) -> None:
        assert scene.floor
        if unseen_s > GONE_S and (way := way_in(walker)):
            walker.beyond, walker.appeared_at, walker.entering = None, None, way
            self._report_arrival(walker)
        if walker.beyond:
            return
        if not (way := way_out(walker, self._doorways.values())):
            if unseen_s > GONE_S:
                self._report_arrival(walker)
        elif has_gone(walker, way, scene.frame, scene.floor, ended=unseen_s == math.inf):
            if walker.entering and walker.entering.doorway is way.doorway:  # They only looked in.
                walker.entering, walker.beyond = None, way.doorway
            else:
                self._report_exit(walker, way)
                walker.presumed_out = True

    def _follow(self, walker: Walker, footprint: Footprint) -> None:
        if walker.beyond:
            self._follow_outside(walker, walker.beyond, footprint)
        else:
            self._follow_inside(walker, footprint)
        spot, first = footprint.spot, walker.pieces[0].first
        if door := walker.appeared_at:
            far_enough_m = max(WALKED_IN_M, door.distance_m(first.spot) + WALKED_ON_M)
            if door.past_m(spot) < 0 and door.distance_m(spot) > far_enough_m:
                walker.entering, walker.appeared_at = Crossing(door, first.time_s), None
        if walker.entering and walker.entering.doorway.distance_m(spot) > WALKED_IN_M:
            self._report_arrival(walker)

    def _follow_outside(self, walker: Walker, doorway: Doorway, footprint: Footprint) -> None:
        past_m = doorway.past_m(footprint.spot)
        if past_m > 0:
            walker.footing = footprint.spot
            walker.presumed_out &= past_m < CROSSED_M
        # Someone who was taken to be out, but only hidden, may well be still on their way.
        elif past_m < -(SWEEP_M if walker.presumed_out else CROSSED_M):
            if walker.presumed_out or doorway.is_crossed(footprint.spot, walker.footing):
                walker.entering = Crossing(doorway, footprint.time_s)
            walker.beyond, walker.presumed_out, walker.footing = None, False, footprint.spot

    def _follow_inside(self, walker: Walker, footprint: Footprint) -> None:
        spot = footprint.spot
        for doorway in self._doorways.values():
            if doorway.is_left_by(walker.footing, spot):
                if doorway.past_m(spot) > CROSSED_M and footprint.sure and not walker.is_shadow:
                    self._report_exit(walker, Crossing(doorway, footprint.time_s))
                return
        walker.footing = spot

    def _report_arrival(self, walker: Walker) -> None:
        if (way := walker.entering) and not walker.is_shadow:
            self._events.append(DoorEvent(Kind.IN, way.doorway.door.id, walker.latest.number, way.time_s))
            walker.came_in, walker.entering, way.doorway.passed_s = way, None, way.time_s

    def _report_exit(self, walker: Walker, way: Crossing) -> None:
        self._report_arrival(walker)
        walker.beyond, walker.went_out, walker.appeared_at, walker.footing = way.doorway, way, None, walker.spot
        way.doorway.passed_s = way.time_s
        alone = is_alone(walker, self._crowd.walkers)
        self._events.append(DoorEvent(Kind.OUT, way.doorway.door.id, walker.best.number, way.time_s, alone))

    def _note_lingering(self, walker: Walker, footprint: Footprint) -> None:
        doorway = min(self._doorways.values(), key=lambda each: each.distance_m(footprint.spot))
        distance_m = doorway.distance_m(footprint.spot)
        if walker.beyond or distance_m > LEFT_DOOR_M:
            walker.near_since_s, walker.lingered = math.inf, False
        elif distance_m < LINGER_M:
            walker.near_since_s = min(walker.near_since_s, footprint.time_s)
            if footprint.time_s - walker.near_since_s >= LINGER_S and walker.is_alive and not walker.lingered:
                walker.lingered = True
                self._events.append(DoorEvent(Kind.LINGERED, doorway.door.id, walker.latest.number, footprint.time_s))
