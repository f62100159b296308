"""Reading a SITE folder. It is checked before anything is played."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from analysis.errors import UserError
from analysis.geometry import Floor, Lens
from capture.floor_watch import FloorWatch
from capture.frame import Source
from capture.messages import Door
from capture.offline import person_folders, subfolders
from capture.playback import open_recording
from capture.recording import CameraFile, Recording, read_camera_file

MOST_DOORS = 20  # for one camera, as on its set-up page
FARTHEST_M = 12  # beyond the range of any depth camera
Pixel = tuple[float, float]  # column and row


class DrawnDoor(msgspec.Struct, frozen=True):
    """The floor at its jambs, as someone walking out has them."""

    name: Annotated[str, msgspec.Meta(min_length=1)]
    left: Pixel
    right: Pixel


class SiteCameraFile(CameraFile, kw_only=True):
    start: str
    exits: Annotated[list[DrawnDoor], msgspec.Meta(max_length=MOST_DOORS)] | None = None


@dataclass(frozen=True)
class Footage:
    name: str
    camera: str
    start: datetime
    doors: Sequence[DrawnDoor]
    source: Source

    def on_floor(self, lens: Lens, floor: Floor) -> list[Door]:
        """Each door's id is its place in `doors`."""
        spots = (floor.spots(lens, np.array([door.left, door.right], float)).tolist() for door in self.doors)
        return [Door(place, tuple(left), tuple(right)) for place, (left, right) in enumerate(spots)]


@dataclass(frozen=True)
class Site:
    residents: dict[str, Source]  # each one's enrolment, by name
    footage: Sequence[Footage]


def read_site(folder: Path) -> Site:
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder")
    for part, holding in (("enrol", "a recording of each resident"), ("recordings", "the recordings to play")):
        if not subfolders(folder / part) or (folder / part / "camera.json").exists():
            raise UserError(f"{folder / part}: expected a folder that holds {holding}, each in a folder of its own")
    residents: dict[str, Source] = {each.name: open_recording(each) for each in person_folders(folder / "enrol")}
    footage = [_footage(each) for each in subfolders(folder / "recordings")]
    for each in {(each.camera, tuple(each.doors)): each for each in reversed(footage) if each.doors}.values():
        _check_doors(each, folder / "recordings" / each.name / "camera.json")
    return Site(residents, footage)


def _footage(folder: Path) -> Footage:
    camera = read_camera_file(path := folder / "camera.json", SiteCameraFile)
    try:
        start = datetime.fromisoformat(camera.start.strip().upper())
    except ValueError:
        raise UserError(f"{path}: `start` must be a time such as 2027-01-04T11:40:00+00:00") from None
    if start.tzinfo is None:
        raise UserError(f"{path}: `start` needs its offset from UTC, as in {start.isoformat()}+00:00")
    if not 1970 < start.year < 3000:
        raise UserError(f"{path}: check the year of `start`")
    doors = camera.exits or []
    for door in doors:
        for side, (column, row) in (("left", door.left), ("right", door.right)):
            # A jamb may be just out of the picture.
            if not (abs(column / camera.width - 0.5) <= 1 and abs(row / camera.height - 0.5) <= 1):
                raise UserError(f"{path}: `{side}` of {door.name!r} is far outside the picture")
        if door.left == door.right:
            raise UserError(f"{path}: `left` and `right` of {door.name!r} are the same pixel")
    if twice := [name for name, count in Counter(door.name for door in doors).items() if count > 1]:
        raise UserError(f"{path}: two exits are called {twice[0]!r}")
    return Footage(folder.name, camera.name, start, doors, Recording(folder))


def _check_doors(footage: Footage, path: Path) -> None:
    frame = next(footage.source.frames())
    floor = FloorWatch().update(frame)
    for door in footage.on_floor(frame.lens, floor) if floor else []:
        if max(math.hypot(*door.left), math.hypot(*door.right)) > FARTHEST_M:
            name = footage.doors[door.id].name
            raise UserError(f"{path}: `left` and `right` of {name!r} must be on the floor, within {FARTHEST_M} m")
