"""One person's folder of the BIWI RGBD-ID data set, read as a recording."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from analysis.arrays import Colour, Depth, Floats
from analysis.geometry import Floor, Lens
from analysis.look import JOINT_COUNT
from capture.frame import Frame
from capture.images import CorruptImage, image_files, read_depth
from capture.recording import colour_if_readable, readable_frames

DEPTH_FILES = "*_depth.pgm"
DEPTH_SIZE, COLOUR_SIZE = (640, 480), (1280, 960)
DEPTH_LENS = Lens(575.8, 575.8, 319.5, 239.5)
COLOUR_LENS = Lens(1050.0, 1050.0, 639.5, 479.5)
BASELINE_M = 0.025
Y_DOWN = np.array([1, -1, 1])  # the data set's y points up


class BiwiRecording:
    fps = 10.0

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        # The time stamp in the middle of a name differs between the five files of one frame.
        files: dict[str, dict[str, Path]] = defaultdict(dict)
        for path in image_files(folder, {".pgm", ".jpg", ".txt"}):
            files[path.name.partition("-")[0]][path.stem.rpartition("_")[2]] = path
        self._frames = [(name, kinds) for name, kinds in files.items() if "depth" in kinds]

    def frames(self) -> Iterator[Frame]:
        return readable_frames(self._frame, range(len(self._frames)))

    def _frame(self, number: int) -> Frame:
        name, files = self._frames[number]
        depth_mm = read_depth(files["depth"], DEPTH_SIZE).astype(np.uint16)
        colour = colour_if_readable(files.get("rgb"), COLOUR_SIZE)
        plane = _numbers(files.get("groundCoeff"), (4,))
        has_floor = len(plane) and abs(np.linalg.norm(plane[0, :3]) - 1) < 0.02 and 0 < plane[0, 3] < 20
        joints = _numbers(files.get("skel"), (JOINT_COUNT, 14))[..., 1:4]
        return Frame(
            name,
            number / self.fps,
            depth_mm,
            None if colour is None else _registered(colour, depth_mm),
            DEPTH_LENS,
            Floor(*(plane[0] * (*Y_DOWN, 1)).tolist()) if has_floor else None,
            tuple(skeleton * Y_DOWN for skeleton in joints if (skeleton[:, 2] > 0).all() and abs(skeleton).max() < 100),
        )


def _numbers(path: Path | None, block: tuple[int, ...]) -> Floats:
    try:
        return np.array(path.read_text().replace(",", " ").split() if path else [], float).reshape(-1, *block)
    except ValueError as error:
        raise CorruptImage(f"{path}: not a table of {'x'.join(map(str, block))} numbers") from error


def _registered(colour: Colour, depth_mm: Depth) -> Colour:
    rows, columns = np.indices(depth_mm.shape, float)
    points = DEPTH_LENS.unproject(columns, rows, np.where(depth_mm, depth_mm / 1000, 10.0))
    where = COLOUR_LENS.project(points + np.array([BASELINE_M, 0, 0])).astype(np.float32)
    return np.asarray(cv2.remap(colour, where[..., 0], where[..., 1], cv2.INTER_LINEAR), np.uint8)
