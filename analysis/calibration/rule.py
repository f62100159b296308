"""From the day's sightings and the enrolments to what is corrected. A live site and `reidweb replay` both go by this.

It reads only uncorrected crowns, so a correction is never evidence for itself.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats
from analysis.calibration import measuring
from analysis.calibration.crowns import Crown
from analysis.calibration.findings import Calibration, CameraKey, Finding, Mount
from analysis.calibration.readings import Reading, heights, linked_by_outfit
from analysis.default.outfit import Stripes

MOST_TRACKS, MOST_LOOKS = 200, 30  # the newest of each camera, and the first of each track; more add nothing
LEAST_CROWNS = 3
WHEELED_M = 1.0  # someone seated counts only if they moved this far, since chairs differ from room to room
# Sound cameras seem to be this far out, since each kind blurs the edge of a head in its own way.
SOUND_EXCESS, SOUND_SLOPE = 0.01, 0.012
# A stereo camera's fat edges can add this much to a crown. The network allows for them, so scaling would do harm.
SURE_EXCESS = 0.015
VOTES_FOR_S = 7 * 86400  # after it was last measured
ROUNDS = 3


class Sighting(NamedTuple):
    camera: CameraKey
    crowns: Sequence[Crown]
    person: int | None  # who it probably is, or is confirmed to be
    occupant: int | None = None
    outfit: Stripes | None = None
    enrolment: bool = False


class _Walk(NamedTuple):
    who: tuple[int | None, int | None, bool]  # as in a `Reading`
    points: Floats  # (n, 3)
    outfit: Stripes | None


def recalibrated(before: Calibration, sightings: Iterable[Sighting], now_s: float) -> Calibration:
    """Sightings come newest first."""
    walks = _by_mount(before, sightings)
    levelled = [_levelled(before.finding(mount), each) for mount, each in walks.items()]
    readings = [[_reading(finding, walk) for walk in walks[finding.mount]] for finding in levelled]
    seen = _compared(levelled, heights(linked_by_outfit(readings)), now_s)
    # Enrolments that are too few to be judged get no finding of their own, but they still say how tall people are.
    known = {each.mount for each in before.findings}
    new = (each for each in seen if each.mount not in known)
    few = [each for each in new if each.mount.enrolments and each == before.finding(each.mount)]
    findings = [each for each in seen if each not in few]
    findings += [each for each in before.findings if each.mount not in walks]
    majority = _majority([each for each in findings if now_s - each.measured_s < VOTES_FOR_S] + few)
    # One that was not measured now stays put, unless the majority used to be thought wrong. Small moves would add up.
    was = _middle(before.finding(each.mount) for each in majority)
    standard, turn = _middle(each for each in majority if each.measured_s == now_s), was * (abs(was) > SOUND_EXCESS)
    return Calibration(tuple(_acted_on(each, standard if each.measured_s == now_s else turn) for each in findings))


def _by_mount(before: Calibration, sightings: Iterable[Sighting]) -> dict[Mount, list[_Walk]]:
    walks = defaultdict[Mount, list[_Walk]](list)
    for camera, crowns, person, occupant, outfit, enrolment in sightings:
        if not crowns:
            continue
        mount = Mount(camera, crowns[0].focal_px, crowns[0].floor, enrolment)
        known = before.finding(mount).mount
        mount = next((each for each in walks if known is mount and mount.distance(each) < 1), known)
        who, lit = (person, occupant if person is None else None), outfit is not None and outfit.any()
        for seated in (False, True):
            points = np.array([(c.across_m, c.up_m, c.ahead_m) for c in crowns if c.seated == seated])
            if len(points) >= LEAST_CROWNS and (not seated or np.hypot(*np.ptp(points[:, ::2], 0)) > WHEELED_M):
                walks[mount].append(_Walk((*who, seated), points, outfit if lit else None))
    return walks


def _levelled(finding: Finding, walks: Sequence[_Walk]) -> Finding:
    numbers = {who: number for number, who in enumerate(dict.fromkeys(walk.who for walk in walks))}
    if len(numbers) < measuring.LEAST_PEOPLE:
        return finding
    tracks, people = [walk.points for walk in walks], np.array([numbers[walk.who] for walk in walks])
    found, doubts = (each.tolist() for each in measuring.slopes(tracks, people, np.array(finding.slopes)))
    across, ahead = (_held(*each, SOUND_SLOPE) for each in zip(finding.slopes, found, doubts, strict=True))
    if (across, ahead) == finding.slopes:
        return finding
    middle = np.concatenate(tracks).mean(0).tolist()
    return replace(finding, slopes=(across, ahead), pivot_m=(middle[0], middle[2]))


def _reading(finding: Finding, walk: _Walk) -> Reading:
    levelled_m = walk.points[:, 1] - (walk.points[:, ::2] - finding.pivot_m) @ finding.slopes
    return Reading(*walk.who, math.log(max(median(levelled_m.tolist()), 0.1)), walk.outfit)


def _compared(findings: Sequence[Finding], table: Floats, now_s: float) -> list[Finding]:
    """Each against the others, as they are believed to be. The oddest goes first, so that it misleads no other."""
    findings, believed = list(findings), np.array([each.measured for each in findings])

    def measure(column: int) -> tuple[float, float] | None:
        return measuring.excess(table[:, column], np.delete(table - believed, column, 1))

    # Of two that disagree, the one to have changed is the camera.
    oddness = {
        column: abs(found[0] - each.measured) * (0.9 if each.mount.enrolments else 1)
        for column, each in enumerate(findings)
        if (found := measure(column))
    }
    for column, each in enumerate(findings):  # A camera of which nothing is known is no yardstick.
        if column not in oddness and not (each.measured_s or each.mount.enrolments):
            believed[column] = np.nan
    for column in sorted(oddness, key=oddness.__getitem__, reverse=True) * ROUNDS:
        if found := measure(column):
            believed[column] = found[0]
            findings[column] = replace(findings[column], measured=found[0], doubt=found[1], measured_s=now_s)
    return findings


def _majority(voters: Sequence[Finding]) -> list[Finding]:
    """The most cameras that agree. Enrolments are no second vote for their camera, but they break a tie."""

    def support(party: Sequence[Finding]) -> tuple[int, bool, float]:
        cameras, enrolments = {each.mount.camera for each in party}, any(each.mount.enrolments for each in party)
        return len(cameras), enrolments, -abs(_middle(party))

    parties = ([each for each in voters if abs(each.measured - one.measured) <= SOUND_EXCESS] for one in voters)
    return max(parties, key=support, default=[])


def _middle(findings: Iterable[Finding]) -> float:
    return median([each.measured for each in findings if each.measured_s] or [0.0])


def _acted_on(finding: Finding, standard: float) -> Finding:
    measured = finding.measured - standard if finding.measured_s else 0.0
    sound = SOUND_EXCESS if finding.excess else SURE_EXCESS
    return replace(finding, measured=measured, excess=_held(finding.excess, measured, finding.doubt, sound))


def _held(acted_on: float, measured: float, doubt: float, sound: float) -> float:
    """A correction begins only when a camera is surely unsound, and then stays until it is surely wrong."""
    if not acted_on:
        return measured if abs(measured) > sound + 2 * doubt else 0.0
    if abs(measured - acted_on) <= max(3 * doubt, sound / 2):
        return acted_on
    return measured if abs(measured) > sound else 0.0
