"""From scenes to passages."""

import math
from collections.abc import Sequence

from capture.doors.doorway import JAMB_M, Doorway
from capture.doors.events import DoorEvent, Kind
from capture.doors.joining import log_odds
from capture.doors.piece import Footprint, Piece, apart_m, velocity
from capture.doors.reach import SWEEP_M, door_ahead
from capture.doors.sight import is_empty
from capture.doors.walker import Walker
from capture.messages import Door
from capture.pipeline import Scene

CROSSED_M = 0.35
WALKED_IN_M = 0.9
SETTLE_S = 0.7
QUICK_S, GONE_S, HIDDEN_S = 1.0, 2.5, 8.0
REMEMBER_S = 12.0
COMPANY_M = 1.5
LINGER_M, LINGER_S = 1.5, 20.0
GAP_S = 10.0


class DoorWatch:
    def __init__(self) -> None:
        self._doorways: dict[Door, Doorway] = {}
        self._pieces: dict[int, Piece] = {}
        self._new: list[Piece] = []
        self._walkers: list[Walker] = []
        self._began_s = self._now_s = -math.inf
        self._events: list[DoorEvent] = []

    def remembers(self, track: int) -> bool:
        return track in self._pieces or any(piece.number == track for each in self._walkers for piece in each.pieces)

    def step(self, scene: Scene, doors: Sequence[Door]) -> list[DoorEvent]:
        now_s = scene.frame.time_s
        if scene.knocked or now_s - self._now_s > GAP_S or not doors:
            self._pieces, self._new, self._walkers, self._began_s = {}, [], [], now_s
        self._now_s = now_s
        self._doorways = {door: self._doorways.get(door) or Doorway(door) for door in doors}
        if not (scene.floor and doors):
            return []
        for doorway in self._doorways.values():
            doorway.read(scene.frame, scene.floor)
        for track in scene.seen:
            if track.number not in self._pieces:
                self._pieces[track.number] = Piece(track.number)
                self._new.append(self._pieces[track.number])
            self._pieces[track.number].see(track.latest, now_s)
        for track in scene.ended:
            self._pieces.pop(track.number, None)
        self._split()
        for walker in self._walkers:
            if walker.seen_s == now_s and scene.seen:
                self._move(walker, walker.latest.last)
        self._join([piece for piece in self._new if now_s - piece.first.time_s >= SETTLE_S])
        for walker in self._walkers:
            if walker.seen_s == now_s:
                self._accompany(walker)
                self._linger(walker)
            else:
                self._miss(walker, scene)
        self._walkers = [each for each in self._walkers if self._matters(each)]
        events, self._events = self._events, []
        return events

    def finish(self) -> list[DoorEvent]:
        self._join(list(self._new))
        for _ in range(2):
            for walker in self._walkers:
                self._miss(walker, None)
        self._walkers = []
        events, self._events = self._events, []
        return events

    def _matters(self, walker: Walker) -> bool:
        with_s = (
            max(walker.seen_s, min(walker.companion.seen_s, walker.seen_s + 30)) if walker.companion else walker.seen_s
        )
        return self._now_s - with_s < REMEMBER_S or any(piece.number in self._pieces for piece in walker.pieces)

    def _split(self) -> None:
        for walker in list(self._walkers):
            for piece in [each for each in walker.pieces if each.last.time_s == self._now_s][1:]:
                walker.pieces.remove(piece)
                self._new.append(piece)

    def _join(self, ready: list[Piece]) -> None:
        for piece in ready:
            self._new.remove(piece)
            origin = door_ahead(piece.opening, self._doorways.values(), backward=True)
            if origin and (origin.passable_s < piece.first.time_s - 3 or piece.first.time_s - self._began_s < 0.1):
                origin = None
            outside = next(
                (
                    d
                    for d in self._doorways.values()
                    if d.past_m(piece.first.spot) > 0.1
                    and d.aside_m(piece.first.spot) < JAMB_M + 2 * d.past_m(piece.first.spot)
                ),
                None,
            )
            inward = origin is not None and velocity(piece.opening) @ origin.outward < -0.1
            missing = [each for each in self._walkers if each.seen_s < piece.first.time_s]
            odds = sorted(((log_odds(each, piece, inward), each) for each in missing), key=lambda pair: -pair[0])
            if odds and odds[0][0] > 0:
                walker = odds[0][1]
                walker.pieces.append(piece)
            else:
                walker = Walker([piece], outside, appeared_at=None if outside else origin)
                self._walkers.append(walker)
            for footprint in [*piece.opening, piece.last]:
                self._move(walker, footprint)

    def _move(self, walker: Walker, footprint: Footprint) -> None:
        spot, time_s = footprint.spot, footprint.time_s
        if door := walker.beyond:
            if door.past_m(spot) > 0:
                walker.presumed_out &= door.past_m(spot) < CROSSED_M
                walker.inner = spot
            elif door.past_m(spot) < -(SWEEP_M if walker.presumed_out else CROSSED_M):
                if walker.inner is None or door.is_crossed(spot, walker.inner) or door.distance_m(walker.inner) < 1:
                    walker.entered = door, time_s
                walker.beyond, walker.presumed_out, walker.inner = None, False, spot
                walker.pieces = [walker.latest]
        else:
            for door in self._doorways.values():
                if (
                    door.past_m(spot) > CROSSED_M
                    and door.is_crossed(walker.pieces[0].first.spot if walker.inner is None else walker.inner, spot)
                    and (walker.inner is not None or door.past_m(walker.pieces[0].first.spot) < CROSSED_M)
                ):
                    self._leave(walker, door, time_s)
                    walker.inner = spot
                    return
            if all(door.past_m(spot) < 0 for door in self._doorways.values()):
                walker.inner = spot
        first = walker.pieces[0].first
        if (door := walker.appeared_at) and door.distance_m(spot) > max(WALKED_IN_M, door.distance_m(first.spot) + 0.4):
            walker.entered, walker.appeared_at = (door, first.time_s), None
        if walker.entered and (walker.entered[0].distance_m(spot) > WALKED_IN_M):
            self._announce(walker)

    def _announce(self, walker: Walker) -> None:
        if walker.entered:
            door, walker.came_s = walker.entered
            self._events.append(DoorEvent(Kind.IN, door.door.id, walker.latest.number, walker.came_s))
            walker.entered = None

    def _leave(self, walker: Walker, door: Doorway, time_s: float) -> None:
        self._announce(walker)
        walker.beyond, walker.left_s, walker.appeared_at = door, time_s, None
        self._events.append(DoorEvent(Kind.OUT, door.door.id, walker.best.number, time_s))

    def _accompany(self, walker: Walker) -> None:
        going = velocity(walker.latest.trail)
        near = [
            other
            for other in self._walkers
            if other is not walker
            and self._now_s - other.seen_s < 1
            and apart_m(other.spot, walker.spot) < COMPANY_M
            and apart_m(velocity(other.latest.trail), going) < 0.5
        ]
        walker.companion = min(near, key=lambda other: apart_m(other.spot, walker.spot), default=None)

    def _linger(self, walker: Walker) -> None:
        door = min(self._doorways.values(), key=lambda each: each.distance_m(walker.spot))
        distance_m = door.distance_m(walker.spot)
        if walker.beyond or distance_m > LINGER_M + 0.4:
            walker.near_since_s, walker.lingered = None, False
        elif walker.near_since_s is None:
            walker.near_since_s = self._now_s if distance_m < LINGER_M else None
        elif not walker.lingered and self._now_s - walker.near_since_s >= LINGER_S:
            walker.lingered = True
            self._events.append(DoorEvent(Kind.LINGERED, door.door.id, walker.latest.number, self._now_s))

    def _miss(self, walker: Walker, scene: Scene | None) -> None:
        unseen_s = self._now_s - walker.seen_s if scene else math.inf
        if walker.beyond or unseen_s < QUICK_S:
            return
        if any(piece.first.time_s > walker.seen_s for piece in self._new) and unseen_s < HIDDEN_S + 2:
            return
        door, since_s = door_ahead(walker.latest.trail, self._doorways.values()), walker.seen_s
        if (other := walker.companion) and other.beyond and other.left_s > walker.seen_s - 3:
            door, since_s = other.beyond, max(since_s, other.left_s)
        elif (
            other
            and scene
            and self._now_s - other.seen_s < QUICK_S
            and door
            and door.distance_m(other.spot) < 2.5
            and unseen_s < 20
        ):
            return
        if not door or door.passable_s < walker.seen_s - 0.5:
            self._announce(walker)
            return
        if walker.appeared_at and sum(piece.frames for piece in walker.pieces) < 3:
            return
        if scene and scene.floor:
            waited_s = self._now_s - since_s
            empty = is_empty(walker.spot, walker.latest.tall_m, scene.frame, scene.floor)
            shut_on = door.shut and (empty or door.past_m(walker.spot) > -0.25)
            held = self._now_s - door.shut_s < 60
            if not (shut_on or (empty and waited_s >= GONE_S and not held) or waited_s >= HIDDEN_S):
                return
        self._leave(walker, door, since_s)
        walker.presumed_out = True
        walker.inner = None
