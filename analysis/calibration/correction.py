"""Make a look what a sound camera would have given."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from analysis.geometry import Floor
from analysis.look import Look


class Correction(NamedTuple):
    """The camera's errors."""

    scale: float = 1.0  # of every range
    lift_m: float = 0.0  # of every height, at the spot under the camera
    slopes: tuple[float, float] = (0.0, 0.0)  # how heights rise with each metre across, and ahead

    def applied(self, look: Look) -> Look:
        if self == NONE:
            return look
        given, shrink = look.floor, 1 / self.scale
        up = given.up - np.array(self.slopes) @ given.axes[::2]
        floor = Floor(*(np.append(up, (given.d - self.lift_m) * shrink) / np.linalg.norm(up)).tolist())
        across, height, ahead = floor.to_room(given.to_camera(np.array(look.head)) * shrink).tolist()
        depth_mm = np.asarray(cv2.addWeighted(look.depth_mm, shrink, look.depth_mm, 0, 0), np.uint16)
        skeleton = None if look.skeleton is None else look.skeleton * shrink
        return replace(look, depth_mm=depth_mm, floor=floor, head=(across, height, ahead), skeleton=skeleton)


NONE = Correction()
