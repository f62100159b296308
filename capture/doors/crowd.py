"""From tracks, which break, to the people in a camera's view."""

import math
from collections.abc import Collection, Iterator

from capture.doors.company import COMPANY_M, JUST_NOW_S, companion_of, note_hidden_company
from capture.doors.doorway import SWEEP_M, Doorway
from capture.doors.joining import log_odds
from capture.doors.piece import Footprint, Piece, apart_m, velocity
from capture.doors.reach import door_ahead, door_opened_for
from capture.doors.walker import MOVED_M, Walker
from capture.frame import Frame
from capture.pipeline import Scene
from capture.tracker import Track

SETTLE_S = 0.7  # a new track is measured for this long before it is given to anyone
SURE_MARGIN = 1.5  # in log odds, over the next likeliest owner
REMEMBER_S = 12.0  # someone missing; longer than any wait for a verdict
OLDEST_PIECE_S = 30.0  # a long chain of joins is too likely to have a wrong one
ROOM_FOR_TWO_M = 0.45  # between chests
DOOR_USED_S = 4.0  # someone who comes in is seen this soon after the door was open, or after their companion came in
EMPTY_EVERY_S = 10.0  # seldom, so that the view is not of someone who is about to be detected
FOUND_WITHIN_M = 3.0  # of where they were lost: a walk of two or three seconds
FOUND_WITHIN_S = 0.4  # whoever was there when watching began is detected this soon


class Crowd:
    def __init__(self, first: Frame) -> None:
        self.walkers: list[Walker] = []
        self.unsettled: list[Piece] = []
        self._followed: dict[int, Piece] = {}
        self._began_s = first.time_s
        self._empty_mm = first.depth_mm  # the latest view with nobody in it

    def remembers(self, track: int) -> bool:
        pieces = (*self.unsettled, *(piece for walker in self.walkers for piece in walker.pieces))
        return any(piece.number == track for piece in pieces)

    def may_be_back(self, walker: Walker) -> bool:
        """A track that is still being measured may turn out to be theirs."""
        starts = (piece.first for piece in self.unsettled if piece.last.time_s > walker.seen_s)
        return any(apart_m(start.spot, walker.spot) < FOUND_WITHIN_M for start in starts)

    def see(self, scene: Scene, frame_s: float, doorways: Collection[Doorway]) -> Iterator[tuple[Walker, Footprint]]:
        """The steps that known people took in this frame."""
        now_s = scene.frame.time_s
        if not (scene.seen or self._followed or self.unsettled) and now_s % EMPTY_EVERY_S < frame_s:
            self._empty_mm = scene.frame.depth_mm
        seen = {
            track.number: track
            for track in scene.seen
            if track.number in self._followed or not any(each.may_be_leaf(track.latest) for each in doorways)
        }
        self._measure(seen.values(), now_s, frame_s)
        for track in scene.ended:
            self._followed.pop(track.number, None)
        for walker in list(self.walkers):
            showing = [piece for piece in walker.pieces if piece.number in seen]
            for piece in showing[1:]:  # They were two people after all.
                walker.pieces.remove(piece)
                self._newcomer(piece, doorways).appeared_at = None
            if showing:
                walker.companion = companion_of(showing[0], self.walkers, now_s)
                note_hidden_company(walker, seen[showing[0].number], scene, frame_s, doorways, self._empty_mm)
                yield walker, showing[0].last
            elif not walker.companion and now_s - walker.seen_s < 2 * SETTLE_S:  # Whoever hid them may be new.
                walker.companion = companion_of(walker.latest, self.walkers, now_s)

    def settle(self, now_s: float, doorways: Collection[Doorway]) -> Iterator[tuple[Walker, Footprint]]:
        """Give new tracks to whoever they fit, the best fit first. Returns the steps that they have taken so far."""
        while any(now_s - piece.first.time_s >= SETTLE_S for piece in self.unsettled):
            piece = self._next_to_settle(doorways)
            self.unsettled.remove(piece)
            owners = self._owners(piece, doorways)
            walker = self._join(piece, owners) if owners else self._newcomer(piece, doorways)
            walker.companion = companion_of(piece, self.walkers, piece.last.time_s)
            yield from ((walker, footprint) for footprint in (*piece.opening, piece.last))

    def forget(self, now_s: float) -> None:
        def is_remembered(walker: Walker) -> bool:
            hidden_until_s = min(walker.companion.seen_s, walker.seen_s + OLDEST_PIECE_S) if walker.companion else 0
            followed = any(piece.number in self._followed for piece in walker.pieces)
            return followed or now_s - max(walker.seen_s, hidden_until_s) < REMEMBER_S

        self.walkers = list(filter(is_remembered, self.walkers))

    def _measure(self, seen: Collection[Track], now_s: float, frame_s: float) -> None:
        for track in seen:
            if track.number not in self._followed:
                self._followed[track.number] = Piece(track.number)
                self.unsettled.append(self._followed[track.number])
        for track in seen:
            piece = self._followed[track.number]
            near = (other for other in seen if apart_m(other.position, track.position) < ROOM_FOR_TWO_M)
            crowded = any(self._followed[other.number].distinct_s > piece.distinct_s for other in near)
            piece.see(track.latest, now_s, frame_s, crowded and track.latest.quality.merged)

    def _next_to_settle(self, doorways: Collection[Doorway]) -> Piece:
        """Of the oldest and those that began with it, the one whose owner is surest."""
        began_s = min(piece.first.time_s for piece in self.unsettled)
        rivals = [piece for piece in self.unsettled if piece.first.time_s - began_s < SETTLE_S / 2]
        return max(rivals, key=lambda piece: max((odds for odds, _ in self._owners(piece, doorways)), default=0))

    def _owners(self, piece: Piece, doorways: Collection[Doorway]) -> list[tuple[float, Walker]]:
        """Those who are likelier than a newcomer, with their log odds, the likeliest first."""
        origin, spot = self._origin(piece, doorways), piece.first.spot
        from_door = origin is not None and origin.is_left_behind(spot, velocity(piece.opening))
        missing = (walker for walker in self.walkers if _gave_way(walker, piece))
        odds = ((log_odds(walker, piece, from_door) - _doubt(walker, piece, doorways), walker) for walker in missing)
        return sorted((pair for pair in odds if pair[0] > 0), key=lambda pair: -pair[0])

    def _join(self, piece: Piece, owners: list[tuple[float, Walker]]) -> Walker:
        (odds, walker), *others = owners
        lasted = piece.last.time_s - piece.first.time_s > SETTLE_S / 2  # A moment's glimpse decides nothing.
        for rival_odds, rival in others if lasted else ():
            if odds - rival_odds < SURE_MARGIN and not (rival.is_glimpse or walker.is_glimpse):
                walker.confused = rival.confused = True
        recent = [each for each in walker.pieces if piece.first.time_s - each.last.time_s < OLDEST_PIECE_S]
        walker.pieces = [*recent, piece]
        return walker

    def _newcomer(self, piece: Piece, doorways: Collection[Doorway]) -> Walker:
        first = piece.first
        walker = Walker([piece], first.spot, next((each for each in doorways if each.is_beyond(first.spot)), None))
        near = (each for each in self.walkers if each.seen_s > first.time_s - JUST_NOW_S)
        walker.appeared_beside = next((each for each in near if apart_m(each.spot, piece.last.spot) < COMPANY_M), None)
        walker.appeared_at = None if walker.beyond else self._way_in(piece, doorways)
        self.walkers.append(walker)
        return walker

    def _way_in(self, piece: Piece, doorways: Collection[Doorway]) -> Doorway | None:
        first, other = piece.first, companion_of(piece, self.walkers, piece.first.time_s)
        if other and other.came_in and first.time_s - other.came_in.time_s < DOOR_USED_S and not first.at_edge:
            return other.came_in.doorway
        doorway = self._origin(piece, doorways)
        if not doorway or doorway.is_left_behind(first.spot, velocity(piece.opening)):
            return doorway
        # Someone found standing there may have been hidden by another, who was inside already and opened the door.
        inside = (
            each for each in self.walkers if not (each.beyond or each.appeared_at or each.entering or each.came_in)
        )
        return None if any(doorway.distance_m(each.spot) < SWEEP_M for each in inside) else doorway

    def _origin(self, piece: Piece, doorways: Collection[Doorway]) -> Doorway | None:
        if piece.first.time_s - self._began_s < FOUND_WITHIN_S:
            return None
        used = [doorway for doorway in doorways if piece.first.time_s - doorway.passable_s < DOOR_USED_S]
        unexplained = [doorway for doorway in used if doorway.opened_s > doorway.passed_s]
        return door_ahead(piece.opening, used, backward=True) or door_opened_for(piece.opening, unexplained)


def _gave_way(walker: Walker, piece: Piece) -> bool:
    """They were lost before the piece began; or just after, and where it began, as when a track slides off someone."""
    overlap_s = walker.seen_s - piece.first.time_s
    slid = overlap_s < SETTLE_S and walker.seen_s < piece.last.time_s
    return overlap_s < 0 or (slid and apart_m(walker.spot, piece.first.spot) < ROOM_FOR_TWO_M)


def _doubt(walker: Walker, piece: Piece, doorways: Collection[Doorway]) -> float:
    """More proof is wanted of someone who may never have been there, or who would lose their exit by it."""
    door, first = walker.beyond, piece.first.spot
    inside = door and door.past_m(first) < 0 and not door.is_left_behind(first, velocity(piece.opening))
    if inside and not walker.presumed_out:  # They were seen to go out, and this one is not coming in.
        return math.inf
    if walker.is_shadow or (walker.is_glimpse and piece.first.time_s - walker.seen_s > SETTLE_S):
        return SURE_MARGIN
    doorway = door_ahead(walker.latest.trail, doorways) if piece.first.at_edge else None
    turned_back = doorway and doorway.distance_m(first) > doorway.distance_m(walker.spot) + MOVED_M
    return SURE_MARGIN if turned_back else 0
