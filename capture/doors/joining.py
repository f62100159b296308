"""Whether a new track is someone who went missing."""

import math

from capture.doors.piece import Piece, apart_m, velocity
from capture.doors.walker import Walker
from capture.tracker import HEIGHT_SPREAD_M, TINT_NOISE, TINT_SPREAD, same_person_evidence

HEIGHT_NOISE_M = 0.03  # between the medians of two long pieces
ONE_HEIGHT_NOISE_M = 0.05  # more, for a single frame
ONE_HEIGHT_ODD = 0.2  # the share of single frames that are far off
ENOUGH_HEIGHTS = 4
SPOT_NOISE_M = 0.25
STRAY_M_S, MOST_STRAY_M = 0.4, 1.0  # how fast the place of someone unseen grows vague
STRAIGHT_S = 2.0  # how long they may keep their course
# The odds on a newcomer, for each square metre, against someone who is missing. People do not appear in mid-room.
NEWCOMERS, NEWCOMERS_AT_DOOR, NEWCOMERS_AT_EDGE = 0.003, 0.1, 0.3


def log_odds(walker: Walker, piece: Piece, from_door: bool) -> float:
    """That the piece is this walker's, against its being a newcomer."""
    before, first = walker.latest, piece.first
    gap_s = max(first.time_s - before.last.time_s, 0)
    guesses = [before.last.spot, before.last.spot + velocity(before.trail) * min(gap_s, STRAIGHT_S)]
    if walker.companion and walker.companion.seen_s > first.time_s:
        guesses.append(walker.companion.spot)
    off_m = min(apart_m(first.spot, guess) for guess in guesses)
    spread_m = SPOT_NOISE_M + min(STRAY_M_S * gap_s, MOST_STRAY_M)
    # To mistake a second leaver for one who is already counted would let them out in silence.
    newcomers = NEWCOMERS_AT_DOOR if from_door or walker.beyond else NEWCOMERS
    if first.at_edge:
        newcomers = NEWCOMERS_AT_EDGE
    place = -((off_m / spread_m) ** 2) / 2 - math.log(2 * math.pi * spread_m**2 * newcomers)
    return place + likeness(walker.best, piece)


def likeness(one: Piece, other: Piece) -> float:
    """The log likelihood ratio of one person against two. A median of several frames is seldom far off."""
    evidence = 0.0
    if (height := one.height) and (other_height := other.height):
        count = min(height[1], other_height[1], ENOUGH_HEIGHTS)
        noise_m, change_m = math.hypot(HEIGHT_NOISE_M, ONE_HEIGHT_NOISE_M / count), height[0] - other_height[0]
        evidence += same_person_evidence(change_m**2, noise_m, HEIGHT_SPREAD_M, 1, ONE_HEIGHT_ODD / count**3)
    if (tint := one.tint) is not None and (other_tint := other.tint) is not None:
        evidence += same_person_evidence(float(((tint - other_tint) ** 2).sum()), TINT_NOISE, TINT_SPREAD, 2)
    return evidence
