"""A recording: a folder with camera.json, depth/*.png and perhaps color/*.jpg."""

import json
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import numpy as np
from PIL import Image

from analysis.arrays import Colour
from analysis.errors import UserError
from analysis.geometry import Floor, Lens
from capture.frame import MAX_SIDE_PX, MIN_SIDE_PX, Frame
from capture.images import CorruptImage, image_files, read_colour, read_depth

log = logging.getLogger(__name__)

MAX_CAMERA_FILE_BYTES = 1 << 20

Side = Annotated[int, msgspec.Meta(ge=MIN_SIDE_PX, le=MAX_SIDE_PX)]
FocalLength = Annotated[float, msgspec.Meta(ge=20, le=10_000)]


class CameraFile(msgspec.Struct, omit_defaults=True):
    name: str
    width: Side
    height: Side
    fx: FocalLength
    fy: FocalLength
    cx: float
    cy: float
    depth_unit_m: Annotated[float, msgspec.Meta(gt=0, le=0.1)]
    fps: Annotated[float, msgspec.Meta(ge=0.01, le=1000)]
    floor: tuple[float, float, float, float] | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.cx <= self.width and 0 <= self.cy <= self.height):
            raise ValueError("`cx` and `cy` must lie inside the image")
        if self.floor and not (abs(math.hypot(*self.floor[:3]) - 1) < 0.02 and 0 < self.floor[3] < 20):
            raise ValueError("`floor` must be a normal of length 1 that points up, then the camera's height in metres")


Kind = TypeVar("Kind", bound=CameraFile)


class Recording:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UserError(f"{folder}: no such folder")
        self._camera = read_camera_file(folder / "camera.json", CameraFile)
        self.name, self.fps = self._camera.name, self._camera.fps
        self._depth = image_files(folder / "depth", {".png"})
        if not self._depth:
            raise UserError(f"{folder / 'depth'}: no .png frames")
        self._colour = {path.stem: path for path in image_files(folder / "color", {".jpg", ".jpeg", ".png"})}

    def frames(self) -> Iterator[Frame]:
        return readable_frames(self._frame, range(len(self._depth)))

    def _frame(self, number: int) -> Frame:
        camera, path = self._camera, self._depth[number]
        size = camera.width, camera.height
        depth = read_depth(path, size)
        if camera.depth_unit_m != 0.001:
            depth = np.rint(depth * (camera.depth_unit_m * 1000)).astype(np.int64)
            depth[depth > np.iinfo(np.uint16).max] = 0
        return Frame(
            path.stem,
            number / camera.fps,
            depth.astype(np.uint16),
            colour_if_readable(self._colour.get(path.stem), size),
            Lens(camera.fx, camera.fy, camera.cx, camera.cy),
            Floor(*camera.floor) if camera.floor else None,
        )


def read_camera_file(path: Path, kind: type[Kind]) -> Kind:
    try:
        if path.stat().st_size > MAX_CAMERA_FILE_BYTES:
            raise UserError(f"{path}: larger than the limit of {MAX_CAMERA_FILE_BYTES:,} bytes")
        return msgspec.convert(json.loads(path.read_bytes()), kind, strict=False)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    except msgspec.ValidationError as error:
        raise UserError(f"{path}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid JSON: {error}") from error


def colour_if_readable(path: Path | None, size: tuple[int, int]) -> Colour | None:
    try:
        return read_colour(path, size) if path else None
    except CorruptImage as error:
        log.warning("%s; the frame is used without colour", error)
        return None


def readable_frames(read: Callable[[int], Frame], numbers: Sequence[int]) -> Iterator[Frame]:
    """Skip corrupt frames with a warning. If all are corrupt, raise one error that names the first."""
    unreported: list[CorruptImage] = []
    any_read = False
    for number in numbers:
        frame = None
        try:
            frame, any_read = read(number), True
        except CorruptImage as error:
            unreported.append(error)
        while any_read and unreported:
            log.warning("%s; the frame is skipped", unreported.pop(0))
        if frame:
            yield frame
    if not any_read:
        raise UserError(f"{unreported[0]}, and no other frame can be read")


def write_recording(folder: Path, name: str, fps: float, frames: Iterable[Frame]) -> int:
    """Returns the number of frames. What was written before an interruption is a valid recording."""
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder}: not empty; choose a new folder")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    first, last, count = None, None, 0
    try:
        for frame in frames:
            (folder / "depth").mkdir(exist_ok=True)
            Image.fromarray(frame.depth_mm).save(folder / "depth" / f"{count:06}.png", compress_level=1)
            if frame.colour is not None:
                (folder / "color").mkdir(exist_ok=True)
                Image.fromarray(frame.colour).save(folder / "color" / f"{count:06}.jpg", quality=92)
            first, last, count = first or frame, frame, count + 1
    finally:
        if first and last:
            # A slow disk drops frames, so the rate is the one that was reached.
            fps = round((count - 1) / (last.time_s - first.time_s), 3) if last.time_s > first.time_s else fps
            (height, width), floor = first.depth_mm.shape, astuple(first.floor) if first.floor else None
            camera = CameraFile(name, width, height, **asdict(first.lens), depth_unit_m=0.001, fps=fps, floor=floor)
            (folder / "camera.json").write_text(json.dumps(msgspec.to_builtins(camera, enc_hook=float), indent=2))
    return count
