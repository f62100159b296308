"""Follow detections from frame to frame.

A track continues only where that is much likelier than any other account of the frame. Otherwise it ends and a new
one starts: matching can join two tracks again, but a swap gives someone the wrong name.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from analysis.arrays import Floats
from capture.detection import Detection

POSITION_NOISE_M = 0.1
FIRST_SPEED_M_S = 0.7  # the spread of a newcomer's velocity on each axis
WANDER = 0.35  # m^2/s^3: how fast a velocity becomes unknown
HEIGHT_NOISE_M = 0.045
HEIGHT_DRIFT_M_S = 0.03
HEIGHT_SPREAD_M = 0.12  # between people
TINT_NOISE, TINT_SPREAD = 0.12, 0.4
ODD_SHARE = 0.05  # of heights and tints that are far off: someone bends, or steps into a sunbeam
# Newcomers per square metre and second, counting those who step out from behind something or someone.
NEWCOMERS, NEWCOMERS_AT_EDGE = 0.03, 1.5
MISSED_COST = 1.5
SURE_MARGIN = 1.5  # in log likelihood
MARGIN_A_SECOND = 2.0  # more, for each second unseen, in which anything may have happened
LOST_AFTER_S = 1.5
STILL_LOST_AFTER_S = 8.0  # someone who is not moving will be where they were when the view clears
STILL_M_S = 0.15
IMPOSSIBLE = 1e6


@dataclass(eq=False)
class Track:
    number: int
    latest: Detection
    began_s: float
    seen_s: float
    position: Floats  # (across, ahead)
    velocity: Floats = field(default_factory=lambda: np.zeros(2))
    # The variance of position, its covariance with velocity, and the variance of velocity, alike on both axes.
    spread: tuple[float, float, float] = (POSITION_NOISE_M**2, 0.0, FIRST_SPEED_M_S**2)
    frames: int = 1

    @property
    def still(self) -> bool:
        return self.frames > 3 and math.hypot(*self.velocity) < STILL_M_S

    def cost(self, detection: Detection, time_s: float) -> float:
        """The log likelihood that this is a newcomer, less that of its being the same person."""
        gap_s = time_s - self.seen_s
        variance = self._spread_after(gap_s)[0] + POSITION_NOISE_M**2
        off_m = math.hypot(*(detection.torso[::2] - self.position - self.velocity * gap_s).tolist())
        newcomers = (NEWCOMERS_AT_EDGE if detection.at_edge and self.latest.at_edge else NEWCOMERS) * max(gap_s, 0.1)
        cost = off_m**2 / (2 * variance) + math.log(2 * math.pi * variance * newcomers)
        if not (detection.quality.head_clipped or self.latest.quality.head_clipped):
            noise_m = HEIGHT_NOISE_M + HEIGHT_DRIFT_M_S * min(gap_s, 1)
            cost -= same_person_evidence((detection.height_m - self.latest.height_m) ** 2, noise_m, HEIGHT_SPREAD_M, 1)
        if detection.tint is not None and self.latest.tint is not None:
            cost -= same_person_evidence(
                math.dist(detection.tint.tolist(), self.latest.tint.tolist()) ** 2, TINT_NOISE, TINT_SPREAD, 2
            )
        return cost

    def follow(self, detection: Detection, time_s: float) -> None:
        """One step of a constant-velocity Kalman filter."""
        gap_s = time_s - self.seen_s
        pp, pv, vv = self._spread_after(gap_s)
        total = pp + POSITION_NOISE_M**2
        expected = self.position + self.velocity * gap_s
        surprise = detection.torso[::2] - expected
        self.position, self.velocity = expected + surprise * (pp / total), self.velocity + surprise * (pv / total)
        self.spread = pp - pp * pp / total, pv - pp * pv / total, vv - pv * pv / total
        self.latest, self.seen_s, self.frames = detection, time_s, self.frames + 1

    def _spread_after(self, gap_s: float) -> tuple[float, float, float]:
        pp, pv, vv = self.spread
        t = min(gap_s, LOST_AFTER_S)
        return (
            pp + 2 * pv * t + vv * t**2 + WANDER * t**3 / 3,
            pv + vv * t + WANDER * t**2 / 2,
            vv + WANDER * t,
        )


def same_person_evidence(
    squared_change: float, noise: float, spread: float, dimensions: int, odd_share: float = ODD_SHARE
) -> float:
    """The log likelihood ratio of one person measured twice against two people."""
    log_ratio = dimensions * math.log(spread / noise) - squared_change / 2 * (noise**-2 - spread**-2)
    return math.log((1 - odd_share) * math.exp(log_ratio) + odd_share)


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._count = 0

    def update(self, detections: list[Detection], time_s: float) -> tuple[list[Track], list[Track]]:
        """The tracks that are seen in this frame, and those that have ended."""
        before = self.tracks
        alive = [t for t in before if time_s - t.seen_s <= (STILL_LOST_AFTER_S if t.still else LOST_AFTER_S)]
        sure_pairs, doubtful = _pair_up(alive, detections, time_s)
        self.tracks = [track for track in alive if track not in doubtful]
        seen = []
        for detection in detections:
            if track := sure_pairs.get(detection):
                track.follow(detection, time_s)
                seen.append(track)
            elif detection.sure:
                self._count += 1
                seen.append(Track(self._count, detection, time_s, time_s, detection.torso[::2]))
                self.tracks.append(seen[-1])
        return seen, [track for track in before if track not in self.tracks]

    def end_all(self) -> list[Track]:
        ended, self.tracks = self.tracks, []
        return ended


def _pair_up(
    tracks: list[Track], detections: list[Detection], time_s: float
) -> tuple[dict[Detection, Track], list[Track]]:
    """The pairs that are beyond doubt, and the tracks whose best pair is not."""
    if not tracks or not detections:
        return {}, []
    # Each track has a column of its own for going unseen.
    costs = np.full((len(tracks), len(detections) + len(tracks)), IMPOSSIBLE)
    for row, track in enumerate(tracks):
        costs[row, : len(detections)] = [track.cost(detection, time_s) for detection in detections]
        costs[row, len(detections) + row] = MISSED_COST
    rows, columns = linear_sum_assignment(costs)
    least = costs[rows, columns].sum()
    pairs, doubtful = {}, []
    for row, column in zip(rows, columns, strict=True):
        if column < len(detections):
            without = costs.copy()
            without[row, column] = IMPOSSIBLE
            if without[linear_sum_assignment(without)].sum() - least >= SURE_MARGIN + MARGIN_A_SECOND * min(
                time_s - tracks[row].seen_s, LOST_AFTER_S
            ):
                pairs[detections[column]] = tracks[row]
            elif detections[column].sure:
                doubtful.append(tracks[row])
    return pairs, doubtful
