"""Join the detector's stages, and carry what one frame knows into the next."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from analysis.arrays import Floats
from analysis.geometry import Floor
from analysis.look import Posture
from capture.detection import Detection
from capture.detector.background import Background
from capture.detector.inspector import Inspection, Inspector
from capture.detector.mirrors import without_reflections
from capture.detector.scout import WORTH_A_LOOK, Scout, distinct_chests
from capture.detector.seeds import NEAREST_M, find_seeds
from capture.frame import Frame, bare_floor

# Logits of the inspector that start a track, and that continue one. Furniture does not stand before the background.
SURE, SURE_MOVING = 2.75, 0.0
SURE_MOVING_LYING = -1.5  # often only part of them shows, and missing someone on the floor is worse than a false track
LIKELY, LIKELY_MOVING = -1.0, -3.0
DOUBT = 3.0  # something still whose score is this near to starting a track gets a second opinion
OFF_CENTRE_M = 0.15  # a doubtful window this far from its chest is inspected again
LOW_M = 0.85
LOW_NEWCOMER_VOTE = 2.0  # added to the scout's logit, since it sees too little of someone lying to be sure
SAME_LYING_M = 1.3  # the feet of someone lying may be taken for another's chest
SAME_PERSON_M = 0.3
SAME_HEAD_M = 0.17
# Between two people who are close, a third may be made out of their parts. Real ones share a tenth of an outline.
BORROWED_SHARE, BORROWED_WITHIN_M = 0.6, 1.0
LAST_SEEN_VOTE = 1.0  # as a logit of the scout
TURNS = 10


class PeopleDetector:
    def __init__(self) -> None:
        self._scout, self._inspector = Scout(), Inspector()
        self._background: Background | None = None
        self._last_chests: Floats = np.empty((0, 4))  # as votes: where someone just was is worth a look
        self._frames = 0
        self._warm_up()

    def __call__(self, frame: Frame, floor: Floor) -> list[Detection]:
        if self._background is None or self._background.shape != frame.depth_mm.shape:
            self._background = Background(frame.depth_mm.shape)
        found: dict[Inspection, Detection] = {}
        inspections = self._inspect(frame, floor, self._proposals(frame, floor, self._background))
        for inspection in sorted(inspections, key=lambda each: -each.score):
            if inspection.score < LIKELY_MOVING or any(_same(inspection, other) for other in found):
                continue
            if _is_borrowed(inspection, found):
                continue
            moving = self._background.in_front(frame.depth_mm, inspection.pixels, inspection.logits) > 0.5
            if detection := _if_moving(inspection, found.values()) if moving else self._if_still(inspection):
                found[inspection] = detection
        self._background.update(frame.depth_mm, frame.time_s, [each.box for each in found.values() if each.sure])
        self._last_chests = np.array([(*each.chest, LAST_SEEN_VOTE) for each in found]).reshape(-1, 4)
        return without_reflections(list(found.values()), frame, floor)

    def _if_still(self, inspection: Inspection) -> Detection | None:
        score = inspection.score
        if abs(score - SURE) < DOUBT and inspection.chest[2] > NEAREST_M:
            score = (score + self._inspector.mirrored_score(inspection)) / 2
        detection = inspection.detection(score > SURE) if inspection.score > LIKELY else None
        # With no head in the picture, only movement tells a person from a post or a curtain.
        return replace(detection, sure=False) if detection and detection.quality.head_clipped else detection

    def _warm_up(self) -> None:
        """Load the compiled loops now, so that the first real frame is as quick as any other."""
        frame, floor = bare_floor()
        background = Background(frame.depth_mm.shape)
        self._proposals(frame, floor, background)
        background.update(frame.depth_mm, 0.0, [])
        (inspection,) = self._inspector.inspect(frame, floor, floor.to_camera(np.array([[0, 0, 2.0]])))
        inspection.logits[:] = 1
        background.in_front(frame.depth_mm, inspection.pixels, inspection.logits)
        inspection.share_within(inspection)
        if near := inspection.detection(sure=False):
            near.outline()
            without_reflections([near, replace(near, torso=2 * near.torso)], frame, floor)

    def _inspect(self, frame: Frame, floor: Floor, points: Floats) -> list[Inspection]:
        first = self._inspector.inspect(frame, floor, points)
        sure = [each for each in first if each.score > SURE]
        again = [
            each.chest
            for each, point in zip(first, points, strict=True)
            if LIKELY_MOVING < each.score < SURE
            and math.dist(each.chest.tolist(), point.tolist()) > OFF_CENTRE_M
            and each.chest[2] > NEAREST_M
            and not any(_same(each, other) for other in sure)
        ]
        return first + self._inspector.inspect(frame, floor, np.array(again))

    def _proposals(self, frame: Frame, floor: Floor, background: Background) -> Floats:
        """Seeds on the background take turns, so someone who has been still since the start is found all the same."""
        seeds = find_seeds(frame.depth_mm, frame.lens, floor)
        self._frames += 1
        new = ~background.holds(seeds, frame.lens)
        due = new | ((np.arange(len(seeds)) + self._frames) % TURNS == 0)
        votes = self._scout.votes(frame.depth_mm, frame.lens, floor, seeds[due])
        if background.known:
            votes[:, 3] += LOW_NEWCOMER_VOTE * (new & (seeds @ floor.up + floor.d < LOW_M))[due] * (votes[:, 3] < 0)
        return distinct_chests(np.concatenate([votes, self._last_chests]), WORTH_A_LOOK)[:, :3]


def _if_moving(inspection: Inspection, others: Iterable[Detection]) -> Detection | None:
    sure = SURE_MOVING
    if inspection.posture == Posture.LYING:
        spot = inspection.floor.to_room(inspection.chest)[::2].tolist()
        # Beside someone else, it may be their legs.
        if all(math.dist(spot, other.torso[::2].tolist()) > SAME_LYING_M for other in others):
            sure = SURE_MOVING_LYING
    return inspection.detection(inspection.score > sure)


def _is_borrowed(inspection: Inspection, surer: Iterable[Inspection]) -> bool:
    near = (each for each in surer if math.dist(each.chest.tolist(), inspection.chest.tolist()) < BORROWED_WITHIN_M)
    return sum(inspection.share_within(each) for each in near) > BORROWED_SHARE


def _same(one: Inspection, other: Inspection) -> bool:
    reach_m = SAME_LYING_M if one.posture == other.posture == Posture.LYING else SAME_PERSON_M
    return (
        math.dist(one.chest.tolist(), other.chest.tolist()) < reach_m
        or math.dist(one.head.tolist(), other.head.tolist()) < SAME_HEAD_M
    )
