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
from capture.frame import Frame, bare_floor

# Logits of the inspector.
SURE = 2.5  # enough to start a track from one frame alone
LIKELY = -1.0  # enough to continue one
MOVING_BONUS = 2.5  # for standing in front of the background
SAME_PERSON_M = 0.3
SAME_HEAD_M = 0.17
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
        found: list[tuple[Inspection, Detection]] = []
        inspections = self._inspector.inspect(frame, floor, self._proposals(frame, floor, self._background))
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
        self._last_chests = np.array([(*each.chest, LAST_SEEN_VOTE) for each, _ in found]).reshape(-1, 4)
        return [detection for _, detection in found]

    def _warm_up(self) -> None:
        """Load the compiled loops now, so that the first real frame is as quick as any other."""
        frame, floor = bare_floor()
        background = Background(frame.depth_mm.shape)
        self._proposals(frame, floor, background)
        background.update(frame.depth_mm, 0.0, [])
        (inspection,) = self._inspector.inspect(frame, floor, floor.to_camera(np.array([[0, 0, 2.0]])))
        inspection.logits[:] = 1
        background.in_front(frame.depth_mm, inspection.pixels, inspection.logits)
        inspection.detection(sure=False)

    def _proposals(self, frame: Frame, floor: Floor, background: Background) -> Floats:
        """Seeds on the background take turns, so someone who has been still since the start is found all the same."""
        seeds = find_seeds(frame.depth_mm, frame.lens, floor)
        self._frames += 1
        seeds = seeds[~background.holds(seeds, frame.lens) | ((np.arange(len(seeds)) + self._frames) % TURNS == 0)]
        votes = self._scout.votes(frame.depth_mm, frame.lens, floor, seeds)
        return distinct_chests(np.concatenate([votes, self._last_chests]), WORTH_A_LOOK)[:, :3]


def _same(one: Inspection, other: Inspection) -> bool:
    return (
        math.dist(one.chest.tolist(), other.chest.tolist()) < SAME_PERSON_M
        or math.dist(one.head.tolist(), other.head.tolist()) < SAME_HEAD_M
    )
