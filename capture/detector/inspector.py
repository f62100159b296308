"""The second network: is this a person, where exactly, in what posture, and which pixels are theirs?"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from analysis.arrays import Box, Floats, Ints, Mask, kernel
from analysis.geometry import Floor, pixel_to_room
from analysis.look import Posture, Quality
from analysis.network import Network
from capture.cutout import is_lit
from capture.detection import Detection
from capture.detector import answers
from capture.detector.outline import measure_cells, refine_outline, shared_cells
from capture.detector.windows import INSPECTING, cut_windows, placements, window_axes
from capture.frame import Frame

WEIGHTS = Path(__file__).parents[1] / "weights" / "inspector.onnx"
MIN_CELLS = 25  # a little more than a head
FAR_M = 4.5
EDGE_M = 0.1
HEAD_RADIUS_M = 0.12
POSTURES = tuple(Posture)


@dataclass(frozen=True, eq=False)
class Inspection:
    frame: Frame
    floor: Floor
    answer: Floats
    chest: Floats  # camera points
    head: Floats
    logits: Floats  # (cells, cells): whether each is this person
    pixels: Ints
    placement: Floats

    @property
    def score(self) -> float:
        return float(self.answer[answers.PERSON])

    @property
    def posture(self) -> Posture:
        return POSTURES[self.answer[answers.POSTURE].argmax()]

    def detection(self, sure: bool) -> Detection | None:
        frame, floor, answer = self.frame, self.floor, self.answer
        to_room, (torso, head) = pixel_to_room(frame.lens, floor), floor.to_room(np.array([self.chest, self.head]))
        count, box, distance_m, height_m, torso_pixels = measure_cells(
            frame.depth_mm, self.pixels, self.logits, to_room, torso, head
        )
        if count < MIN_CELLS:
            return None
        if self.posture == Posture.LYING:
            middle = self._middle()
            torso, distance_m = floor.to_room(middle), float(middle[2])
        (rows, columns), (column, row) = frame.depth_mm.shape, frame.lens.project(self.head)
        radius_px = HEAD_RADIUS_M * frame.lens.fx / max(self.head[2], 0.1)
        chest_column, chest_row = frame.lens.project(self.chest)
        margin_px = EDGE_M * frame.lens.fx / distance_m
        quality = Quality(
            head_clipped=bool(box[1] <= 1 or row < radius_px or not radius_px / 2 < column < columns - radius_px / 2),
            head_holed=bool(answer[answers.HEAD_HOLED] > 0),
            hidden=bool(answer[answers.HIDDEN] > 0 or row > rows - 3 * radius_px),
            merged=bool(answer[answers.MERGED] > 0),
            far=distance_m > FAR_M,
        )
        return Detection(
            box,
            torso,
            head,
            distance_m,
            height_m,
            partial(self._outline, box, to_room),
            self.posture,
            quality,
            not (margin_px < chest_column < columns - margin_px and chest_row < rows - margin_px),
            sure,
            _tint(frame.colour.reshape(-1, 3), torso_pixels)
            if frame.colour is not None and len(torso_pixels) and is_lit(frame)
            else None,
        )

    def share_within(self, other: "Inspection") -> float:
        """How much of this outline lies in the other's."""
        return shared_cells(self.pixels, self.logits, self.frame.depth_mm.shape[1], other._to_cell(), other.logits)

    def _to_cell(self) -> Floats:
        return np.asarray(cv2.invertAffineTransform(self.placement), float)

    def _middle(self) -> Floats:
        """A camera point. One end of someone lying looks much like the other, so their chest is a poor guess."""
        depth_mm = self.frame.depth_mm
        rows, columns = np.divmod(self.pixels[(self.logits > 0) & (self.pixels >= 0)], depth_mm.shape[1])
        points = np.sort(self.frame.lens.unproject(columns * 1.0, rows * 1.0, depth_mm[rows, columns] / 1000), axis=0)
        stray = len(points) // 30
        return np.asarray((points[stray] + points[-1 - stray]) / 2)

    def _outline(self, box: Box, to_room: Floats) -> Mask:
        return refine_outline(self.frame.depth_mm, box, self._to_cell(), self.pixels, self.logits, to_room)


@kernel
def _tint(colours: Ints, pixels: Ints) -> Floats:
    """The clothes' brightness and two opponent colours, on log scales so that light only shifts them."""
    red, green, blue = [np.log(colours[pixels, channel].mean() + 20) for channel in range(3)]
    return np.array([0.4 * (red + green + blue) / 3, 1.5 * (red - green), 1.5 * (blue - (red + green) / 2)])


class Inspector:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._network = Network(weights)

    def mirrored_score(self, inspection: Inspection) -> float:
        """The network errs differently on a mirror image."""
        frame = inspection.frame
        windows, _ = cut_windows(frame.depth_mm, frame.lens, inspection.floor, inspection.chest[None], INSPECTING)
        return float(self._network(windows[..., ::-1].copy())[0][0, answers.PERSON])

    def inspect(self, frame: Frame, floor: Floor, points: Floats) -> list[Inspection]:
        if not len(points):
            return []
        points = np.ascontiguousarray(points)
        windows, pixels = cut_windows(frame.depth_mm, frame.lens, floor, points, INSPECTING)
        given, logits = self._network(windows)
        chests, heads = (points + given[:, part] @ window_axes(floor) for part in (answers.CHEST, answers.HEAD))
        maps = placements(points, frame.lens, floor, INSPECTING)
        return [
            Inspection(frame, floor, *each) for each in zip(given, chests, heads, logits, pixels, maps, strict=True)
        ]
