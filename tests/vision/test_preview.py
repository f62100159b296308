from collections import defaultdict
from dataclasses import replace
from uuid import uuid4

import cv2
import numpy as np

from capture.pipeline import scenes
from capture.preview import preview
from tests.scenery import walker


def test_a_preview_has_colour_only_when_asked_and_only_on_people_who_were_found():
    def coloured(scene, in_colour):
        picture = cv2.imdecode(np.frombuffer(preview(scene, defaultdict(uuid4), in_colour).picture, np.uint8), 1)
        return (np.ptp(picture, axis=2) > 12).mean()

    scene = next(scene for scene in scenes(walker(4, 1.45)) if scene.seen)

    assert 0 < coloured(scene, True) < 0.1
    assert coloured(scene, False) == coloured(replace(scene, seen=[]), True) == 0
