"""Whether someone who is no longer seen has gone out, or come in."""

from collections.abc import Collection

from analysis.geometry import Floor
from capture.doors.doorway import LEAST_SPEED_M_S, Doorway
from capture.doors.reach import IN_DOORWAY_M, door_ahead
from capture.doors.sight import is_behind, is_empty
from capture.doors.walker import Crossing, Walker
from capture.frame import Frame

# How long someone must be unseen before they have gone:
SHUT_OUT_S = 1.0  # with the door shut behind them
GONE_S = 2.5  # when they were striding over the threshold, or their place is seen empty
HIDDEN_S = 6.0  # when they may be standing behind the leaf, or behind something that is passing
HELD_OPEN_S = 10.0  # when the door has not swung shut again: they may be the one who is holding it
BEHIND_COMPANION_S = 20.0  # with their companion in the way, and still inside
SWINGS_SHUT_S = 60.0  # a door that was shut this lately is being held, and will soon show who is left
ON_THRESHOLD_M = 0.25  # nobody fits between here and a shut leaf
STRIDING_M_S = 0.3  # too fast to be stopping in the doorway
TOGETHER_S = 3.0  # between two who go through together
JUST_CAME_S = 10.0  # someone lost this soon after coming in, and still moving inward, has not turned round


def way_out(walker: Walker, doorways: Collection[Doorway]) -> Crossing | None:
    """The door that they can have left by, and when."""
    if walker.is_shadow:
        return None
    led = walker.companion.went_out if walker.companion and walker.companion.beyond else None
    if led and led.time_s > walker.seen_s - TOGETHER_S and not led.doorway.is_left_behind(walker.spot, walker.velocity):
        return Crossing(led.doorway, max(walker.seen_s, led.time_s))
    crossed = (each for each in doorways if each.is_left_by(walker.footing, walker.spot))
    doorway = next(crossed, None) or door_ahead(walker.latest.trail, doorways)
    if not doorway or doorway.passable_s < walker.seen_s - SHUT_OUT_S / 2:
        return None
    arrival = walker.entering or walker.came_in
    arriving = walker.appeared_at or (arrival and walker.seen_s - arrival.time_s < JUST_CAME_S)
    if arriving and (walker.is_glimpse or walker.velocity @ doorway.outward < -LEAST_SPEED_M_S):
        return None
    return Crossing(doorway, walker.seen_s)


def way_in(walker: Walker) -> Crossing | None:
    """For someone who was lost on their way in: striding over the threshold, or beside another who came on."""
    doorway = walker.beyond or walker.appeared_at
    if not doorway or walker.is_glimpse or walker.went_out:
        return None
    coming_in = -walker.velocity @ doorway.outward
    if walker.beyond and doorway.distance_m(walker.spot) < ON_THRESHOLD_M and coming_in > STRIDING_M_S:
        return Crossing(doorway, walker.seen_s)
    way = walker.companion.came_in if walker.companion else None
    together = way and way.doorway is doorway and abs(way.time_s - walker.seen_s) < TOGETHER_S
    return way if together and coming_in > LEAST_SPEED_M_S else None


def has_gone(walker: Walker, way: Crossing, frame: Frame, floor: Floor, ended: bool) -> bool:
    """Or else they may only be hidden. If the recording has `ended`, nothing more will show."""
    doorway, now_s = way.doorway, frame.time_s
    unseen_s, inside_m = now_s - way.time_s, -doorway.past_m(walker.spot)
    going_out = walker.velocity @ doorway.outward
    empty = is_empty(walker.spot, walker.latest.top_m, frame, floor)
    if not (walker.is_alive or (inside_m < ON_THRESHOLD_M and not doorway.aside_m(walker.spot))):
        return False
    if ended:
        leaving = inside_m < (2 * IN_DOORWAY_M if going_out > LEAST_SPEED_M_S else ON_THRESHOLD_M)
        return walker.seen_s < now_s or (leaving and going_out > -LEAST_SPEED_M_S and not doorway.shut)
    other = walker.companion
    if other and not other.beyond and now_s - other.seen_s < SHUT_OUT_S and is_behind(walker.spot, other.spot):
        return unseen_s >= BEHIND_COMPANION_S
    if doorway.shut and (empty or inside_m < ON_THRESHOLD_M):
        return unseen_s >= SHUT_OUT_S
    striding = inside_m < ON_THRESHOLD_M and going_out > STRIDING_M_S
    held_open = now_s - doorway.shut_s < SWINGS_SHUT_S
    if striding or (empty and not held_open):
        return unseen_s >= GONE_S
    return unseen_s >= (HELD_OPEN_S if held_open else HIDDEN_S)
