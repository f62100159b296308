"""Whether a new track is someone who went missing."""

import math

from capture.doors.piece import Piece, apart_m, velocity
from capture.doors.walker import Walker
from capture.tracker import HEIGHT_SPREAD_M, TINT_NOISE, TINT_SPREAD, same_person_evidence

HEIGHT_NOISE_M = 0.03  # between the medians of two pieces
ONE_HEIGHT_NOISE_M = 0.05  # more, for a single frame
SPOT_NOISE_M, STRAY_M_S, MOST_STRAY_M = 0.25, 0.4, 1.0
STRAIGHT_S = 2.0  # how long someone unseen keeps their course
# The chance of a newcomer, for each square metre, against that of someone missing being found.
NEWCOMERS, NEWCOMERS_AT_DOOR, NEWCOMERS_AT_EDGE = 0.003, 0.1, 0.3


def log_odds(walker: Walker, piece: Piece, from_door: bool) -> float:
    """That the piece is this walker's, against its being a newcomer."""
    before, first = walker.latest, piece.first
    gap_s = max(first.time_s - before.last.time_s, 0)
    guesses = [before.last.spot, before.last.spot + velocity(before.trail) * min(gap_s, STRAIGHT_S)]
    off_m = min(apart_m(first.spot, guess) for guess in guesses)
    if walker.companion:
        off_m = min(off_m, apart_m(first.spot, walker.companion.spot))
    spread_m = SPOT_NOISE_M + min(STRAY_M_S * gap_s, MOST_STRAY_M)
    newcomers = NEWCOMERS_AT_DOOR if from_door else NEWCOMERS
    if first.at_edge and not before.last.at_edge:
        newcomers = NEWCOMERS_AT_EDGE
    place = -((off_m / spread_m) ** 2) / 2 - math.log(2 * math.pi * spread_m**2 * newcomers)
    return place + likeness(walker.best, piece)


def likeness(one: Piece, other: Piece) -> float:
    """The log likelihood ratio of one person against two."""
    evidence = 0.0
    if one.height_m and other.height_m:
        count = min(len(one.heights_m), len(other.heights_m))
        noise_m = math.hypot(HEIGHT_NOISE_M, ONE_HEIGHT_NOISE_M / count)
        evidence += same_person_evidence((one.height_m - other.height_m) ** 2, noise_m, HEIGHT_SPREAD_M, 1)
    if (tint := one.tint) is not None and (other_tint := other.tint) is not None:
        evidence += same_person_evidence(float(((tint - other_tint) ** 2).sum()), TINT_NOISE, TINT_SPREAD, 2)
    return evidence
