"""Who is with whom, and whether one track may be two people."""

import math
from collections.abc import Collection

from analysis.arrays import Depth
from analysis.look import Posture
from capture.doors.doorway import LEAST_SPEED_M_S, SWEEP_M, Doorway
from capture.doors.piece import Piece, apart_m, velocity
from capture.doors.pushing import has_load
from capture.doors.walker import Walker
from capture.pipeline import Scene
from capture.tracker import Track

COMPANY_M = 1.5  # a wheelchair and a stride
SAME_PACE_M_S = 0.5
JUST_NOW_S = 1.0
MERGED_S = 0.7  # one person seldom looks like two for this long
PUSHED_M = 0.3  # for this far, something must keep just ahead of them
APPROACH_M = 0.9, 4.0  # from a door; any nearer, and what is ahead is the door


def companion_of(piece: Piece, walkers: Collection[Walker], time_s: float) -> Walker | None:
    """The nearest who was moving along with this piece at about that time."""
    spot, pace = piece.last.spot, velocity(piece.trail)
    company = [
        other
        for other in walkers
        if piece not in other.pieces
        and time_s - other.seen_s < JUST_NOW_S
        and other.pieces[0].first.time_s <= piece.last.time_s
        and not other.is_shadow
        and apart_m(other.spot, spot) < COMPANY_M
        and apart_m(other.velocity, pace) < SAME_PACE_M_S
    ]
    return min(company, key=lambda other: apart_m(other.spot, spot), default=None)


def note_hidden_company(
    walker: Walker, track: Track, scene: Scene, frame_s: float, doorways: Collection[Doorway], empty_mm: Depth
) -> None:
    """Signs of a second person who has no track."""
    person, speed_m_s = track.latest, math.hypot(*track.velocity)
    if walker.beyond or any(0 < apart_m(other.position, track.position) < COMPANY_M for other in scene.seen):
        return
    doorway = min(doorways, key=lambda each: each.distance_m(track.position))
    distance_m = doorway.distance_m(track.position)
    # A leaf, a jamb or the picture's edge, too, makes someone look like two.
    if not person.at_edge and (doorway.shut or distance_m > SWEEP_M):
        walker.merged_s = walker.merged_s + frame_s if person.quality.merged else max(walker.merged_s - frame_s / 2, 0)
    approaching = APPROACH_M[0] < distance_m < APPROACH_M[1] and track.velocity @ doorway.outward > LEAST_SPEED_M_S
    if approaching and person.posture == Posture.STANDING and scene.floor:
        loaded = has_load(track.position, track.velocity / speed_m_s, scene.frame, scene.floor, empty_mm)
        walker.pushed_m += loaded * speed_m_s * frame_s
    walker.looked_like_two |= walker.merged_s >= MERGED_S or walker.pushed_m >= PUSHED_M


def is_alone(walker: Walker, walkers: Collection[Walker]) -> bool:
    """Someone else who is known to be with them will be counted apart, and accounts for their looking like two."""
    others = [other for other in walkers if other is not walker]
    accompanied = any(other.companion is walker or walker.companion is other for other in others if not other.is_shadow)
    shadowed = any(other.is_shadow and other.distinct_s and other.appeared_beside is walker for other in others)
    return not (walker.confused or (not accompanied and (shadowed or walker.looked_like_two)))
