"""A video of what the tracker found: outlines over the depth picture, with each track's number and height."""

from pathlib import Path

import cv2

from analysis.errors import UserError
from capture.pipeline import Scene
from capture.preview import depth_picture, paint_people, track_colour

CODECS = {".mp4": "mp4v", ".avi": "MJPG"}


class Video:
    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in CODECS:
            raise UserError(f"{path}: the video's name must end in {' or '.join(CODECS)}")
        path.touch()  # OpenCV would not say why it cannot write.
        self._path, self._fps = path, fps
        self._writer = cv2.VideoWriter()

    def add(self, scene: Scene) -> None:
        plain = depth_picture(scene.frame.depth_mm)
        picture = cv2.addWeighted(plain, 0.4, paint_people(plain.copy(), scene), 0.6, 0)
        for track in scene.seen:
            (left, top, right, bottom), colour = track.latest.box, track_colour(track.number)
            cv2.rectangle(picture, (left, top), (right, bottom), colour, 2)
            label = f"{track.number}: {track.latest.height_m:.2f} m"
            cv2.putText(picture, label, (left, max(top - 6, 16)), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 2)
        if not self._writer.isOpened():
            codec = cv2.VideoWriter.fourcc(*CODECS[self._path.suffix.lower()])
            if not self._writer.open(str(self._path), codec, self._fps, picture.shape[1::-1]):
                raise UserError(f"{self._path}: this build of OpenCV cannot write that kind of video")
        self._writer.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        self._writer.release()
