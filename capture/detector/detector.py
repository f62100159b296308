"""Join the detector's stages, and carry what one frame knows into the next."""

import math

import numpy as np

from analysis.arrays import Floats
from analysis.geometry import Floor
from capture.detection import Detection
from capture.detector.background import Background
from capture.detector.inspector import Inspection, Inspector
from capture.detector.scout import WORTH_A_LOOK, Scout, distinct_chests
from capture.detector.seeds import find_seeds
from capture.frame import Frame

# Logits of the inspector.
SURE = 2.5  # enough to start a track from one frame alone
LIKELY = -1.0  # enough to continue one
MOVING_BONUS = 2.5  # for standing in front of the background
SAME_PERSON_M = 0.3
SAME_HEAD_M = 0.17
RECENT_S = 0.5  # where someone was this recently is worth a look, whatever the scout says


class PeopleDetector:
    def __init__(self) -> None:
        self._scout, self._inspector = Scout(), Inspector()
        self._background: Background | None = None
        self._last_chests: Floats = np.empty((0, 3))
        self._last_s = -math.inf

    def __call__(self, frame: Frame, floor: Floor) -> list[Detection]:
        if self._background is None or self._background.shape != frame.depth_mm.shape:
            self._background = Background(frame.depth_mm.shape)
        found: list[tuple[Inspection, Detection]] = []
        inspections = self._inspector.inspect(frame, floor, self._proposals(frame, floor))
        for inspection in sorted(inspections, key=lambda each: -each.score):
            if inspection.score < LIKELY - MOVING_BONUS or any(_same(inspection, other) for other, _ in found):
                continue
            moving = self._background.in_front(frame.depth_mm, inspection.pixels, inspection.logits)
            score = inspection.score + MOVING_BONUS * (moving > 0.5)
            if score > LIKELY and (detection := inspection.detection(sure=score > SURE)):
                found.append((inspection, detection))
        self._background.update(
            frame.depth_mm, frame.time_s, [detection.box for _, detection in found if detection.sure]
        )
        self._last_chests, self._last_s = np.array([each.chest for each, _ in found]).reshape(-1, 3), frame.time_s
        return [detection for _, detection in found]

    def _proposals(self, frame: Frame, floor: Floor) -> Floats:
        votes = self._scout.votes(frame.depth_mm, frame.lens, floor, find_seeds(frame.depth_mm, frame.lens, floor))
        if frame.time_s - self._last_s < RECENT_S:
            votes = np.vstack([votes, np.column_stack([self._last_chests, np.zeros(len(self._last_chests))])])
        return distinct_chests(votes, WORTH_A_LOOK)[:, :3]


def _same(one: Inspection, other: Inspection) -> bool:
    return math.dist(one.chest, other.chest) < SAME_PERSON_M or math.dist(one.head, other.head) < SAME_HEAD_M
