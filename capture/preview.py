"""Small pictures of a whole frame, for the camera page and for `track --video`."""

from collections.abc import Mapping
from uuid import UUID

import cv2
import numpy as np

from analysis.arrays import Colour, Depth
from capture.cutout import faceless_look
from capture.messages import Outlined, Preview
from capture.pipeline import Scene
from capture.tracker import Track

WIDTH_PX = 320
FAR_MM = 7000
TRACK_COLOURS = ((230, 159, 0), (86, 180, 233), (0, 190, 135), (240, 228, 66), (213, 94, 0), (204, 121, 167))


def track_colour(number: int) -> tuple[int, int, int]:
    return TRACK_COLOURS[number % len(TRACK_COLOURS)]


def depth_picture(depth_mm: Depth) -> Colour:
    """Near is light, far is dark, and no reading is black."""
    grey = cv2.convertScaleAbs(np.minimum(depth_mm, FAR_MM), alpha=-215 / FAR_MM, beta=255) * (depth_mm > 0)
    return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8)


def paint_people(picture: Colour, scene: Scene) -> Colour:
    for track in scene.seen:
        picture[track.latest.window][track.latest.outline()] = track_colour(track.number)
    return picture


def preview(scene: Scene, ids: Mapping[int, UUID], in_colour: bool) -> Preview:
    frame = scene.frame
    height, width = frame.depth_mm.shape
    picture = depth_picture(frame.depth_mm)
    # Only clothes are in colour, since the rest of the frame may hold the face of someone who was missed.
    for track in scene.seen if in_colour else []:
        assert scene.floor
        if (clothes := faceless_look(frame, scene.floor, track.latest).colour) is not None:
            np.copyto(picture[track.latest.window], clothes, where=clothes[..., :1] > 0)
    segmentation = paint_people(np.zeros((height, width, 3), np.uint8), scene)

    def small(image: Colour, kind: str, interpolation: int) -> bytes:
        scaled = cv2.resize(image, (WIDTH_PX, WIDTH_PX * height // width), interpolation=interpolation)
        return cv2.imencode(kind, scaled[..., ::-1])[1].tobytes()

    def outlined(track: Track) -> Outlined:
        left, top, right, bottom = track.latest.box
        box = left / width, top / height, right / width, bottom / height
        return Outlined(ids[track.number], box, track.latest.quality.advice)

    pictures = small(picture, ".jpg", cv2.INTER_AREA), small(segmentation, ".png", cv2.INTER_NEAREST)
    return Preview(*pictures, [outlined(track) for track in scene.seen])
