"""From the day's sightings and the enrolments to what is corrected. A live site and `reidweb replay` both go by this.

It reads only uncorrected crowns, so a correction is never evidence for itself.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats
from analysis.calibration import measuring
from analysis.calibration.crowns import Crown
from analysis.calibration.findings import Calibration, CameraKey, Finding, Mount

MOST_TRACKS, MOST_LOOKS = 200, 30  # the newest of each camera, and the first of each track; more add nothing
LEAST_CROWNS = 3
WHEELED_M = 1.0  # someone seated counts only if they moved this far, since chairs differ from room to room
# Sound cameras seem to be this far out, since each kind blurs the edge of a head in its own way.
SOUND_EXCESS, SOUND_SLOPE = 0.008, 0.012
VOTES_FOR_S = 7 * 86400  # after it was last measured
ROUNDS = 3


class Sighting(NamedTuple):
    camera: CameraKey
    crowns: Sequence[Crown]
    person: int | None  # who it probably is, or is confirmed to be
    occupant: int | None = None
    enrolment: bool = False


class _Walk(NamedTuple):
    who: Hashable  # and whether seated
    points: Floats  # (n, 3)


def recalibrated(before: Calibration, sightings: Iterable[Sighting], now_s: float) -> Calibration:
    """Sightings come newest first."""
    walks = _by_mount(before, sightings)
    levelled = [_levelled(before.finding(mount), each) for mount, each in walks.items()]
    seen = _compared(levelled, _heights(levelled, list(walks.values())), now_s)
    # Enrolments that are too few to be judged get no finding of their own, but they still say how tall people are.
    few = [each for each in seen if each.mount.enrolments and each not in before.findings and each == before.finding(each.mount)]
    findings = [each for each in seen if each not in few] + [each for each in before.findings if each.mount not in walks]
    standard = _standard([each for each in findings if now_s - each.measured_s < VOTES_FOR_S] + few, now_s)
    return Calibration(tuple(_acted_on(each, standard, now_s) for each in findings))


def _by_mount(before: Calibration, sightings: Iterable[Sighting]) -> dict[Mount, list[_Walk]]:
    walks = defaultdict[Mount, list[_Walk]](list)
    for camera, crowns, person, occupant, enrolment in sightings:
        if not crowns or (person is None and occupant is None):
            continue
        mount = Mount(camera, crowns[0].focal_px, crowns[0].floor, enrolment)
        known = before.finding(mount).mount
        mount = next((each for each in walks if known is mount and mount.distance(each) < 1), known)
        for seated in (False, True):
            points = np.array([(c.across_m, c.up_m, c.ahead_m) for c in crowns if c.seated == seated])
            if len(points) >= LEAST_CROWNS and (not seated or np.hypot(*np.ptp(points[:, ::2], 0)) > WHEELED_M):
                walks[mount].append(_Walk((person, occupant if person is None else None, seated), points))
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


def _heights(findings: Sequence[Finding], walks: Sequence[Sequence[_Walk]]) -> Floats:
    """(people, mounts): the log of each one's usual height there, or NaN."""
    seen = defaultdict[Hashable, defaultdict[int, list[float]]](lambda: defaultdict(list))
    for column, (finding, its_walks) in enumerate(zip(findings, walks, strict=True)):
        for who, points in its_walks:
            seen[who][column].append(median((points[:, 1] - (points[:, ::2] - finding.pivot_m) @ finding.slopes).tolist()))
    shared = [each for each in seen.values() if len(each) > 1]
    heights_m = np.full((len(shared), len(findings)), np.nan)
    for row, columns in zip(heights_m, shared, strict=True):
        row[list(columns)] = [median(each) for each in columns.values()]
    return np.asarray(np.log(heights_m.clip(0.1)))


def _compared(findings: Sequence[Finding], heights: Floats, now_s: float) -> list[Finding]:
    """Each against the others, as they are believed to be. The oddest goes first, so that it misleads no other."""
    findings, believed = list(findings), np.array([each.measured for each in findings])

    def measure(column: int) -> tuple[float, float] | None:
        return measuring.excess(heights[:, column], np.delete(heights - believed, column, 1))

    # Of two that disagree, the one to have changed is the camera.
    oddness = {
        column: abs(found[0] - each.measured) * (0.9 if each.mount.enrolments else 1)
        for column, each in enumerate(findings)
        if (found := measure(column))
    }
    for column in sorted(oddness, key=oddness.__getitem__, reverse=True) * ROUNDS:
        if found := measure(column):
            believed[column] = found[0]
            findings[column] = replace(findings[column], measured=found[0], doubt=found[1], measured_s=now_s)
    return findings


def _standard(voters: Sequence[Finding], now_s: float) -> float:
    """What most cameras agree on. Enrolments are no second vote for their camera, but they break a tie."""

    def support(party: Sequence[Finding]) -> tuple[int, bool, float]:
        cameras, enrolments = {each.mount.camera for each in party}, any(each.mount.enrolments for each in party)
        return len(cameras), enrolments, -abs(median(each.measured for each in party))

    parties = ([each for each in voters if abs(each.measured - one.measured) <= SOUND_EXCESS] for one in voters)
    party = max(parties, key=support, default=[])
    return median([each.measured for each in [each for each in party if each.measured_s == now_s] or party] or [0.0])


def _acted_on(finding: Finding, standard: float, now_s: float) -> Finding:
    """One that was not measured now is moved only if the standard was wrong. Small moves would add up to a drift."""
    moves = finding.measured_s == now_s or (finding.measured_s and abs(standard) > SOUND_EXCESS)
    measured = finding.measured - standard if moves else finding.measured
    return replace(finding, measured=measured, excess=_held(finding.excess, measured, finding.doubt, SOUND_EXCESS))


def _held(acted_on: float, measured: float, doubt: float, sound: float) -> float:
    """A correction begins only when a camera is surely unsound, and then stays until it is surely wrong."""
    if abs(measured - acted_on) <= max(2 * doubt, sound / 3):
        return acted_on
    return measured if abs(measured) > sound + (0 if acted_on else 2 * doubt) else 0.0
