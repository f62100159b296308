"""Divide a person into torso and legs."""

import cv2
import numpy as np

from analysis.arrays import Colour, Floats, Mask
from analysis.look import Joint

HEIGHT, WIDTH = 128, 64  # SDALF's colour term grows with the image, so every person is scaled to its size
WINDOW = HEIGHT // 4
FIRST_NECK_ROW = 5

Parts = tuple[range, range]  # the rows of the torso and of the legs


def standard_size(colour: Colour, mask: Mask) -> tuple[Colour, Mask]:
    def scaled(image: Colour) -> Colour:
        return np.asarray(cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST), np.uint8)

    return scaled(colour), scaled(mask.view(np.uint8)) > 0


def split_by_skeleton(joint_rows: Floats) -> Parts:
    """`joint_rows` are in the standard size."""
    rows = np.clip(joint_rows, 0, HEIGHT)
    neck, hip = round((rows[Joint.HEAD] + rows[Joint.SHOULDER_CENTRE]) / 2), round(rows[Joint.HIP_CENTRE])
    return range(neck, hip), range(hip, round(max(rows[Joint.LEFT_FOOT], rows[Joint.RIGHT_FOOT])))


def split_by_asymmetry(colour: Colour, mask: Mask) -> Parts:
    """SDALF (Farenzena et al. 2010): the waist parts unlike colours into like areas, and the neck unlike areas."""
    hsv = cv2.cvtColor(colour.astype(np.float32) / 255, cv2.COLOR_RGB2HSV) / np.array([360, 1, 1], np.float32)
    above = np.concatenate([[0], np.cumsum(mask.sum(1))])
    waists = np.arange(WINDOW, HEIGHT - WINDOW + 1)
    colour_change = [np.linalg.norm(hsv[row - WINDOW : row][::-1] - hsv[row : row + WINDOW]) / WINDOW for row in waists]
    area_change = abs(2 * above[waists] - above[-1]) / (np.maximum(waists, HEIGHT - waists) * WIDTH)
    waist = int(waists[np.argmin(0.5 * (1 - np.array(colour_change)) + 0.5 * area_change)])
    necks = np.arange(FIRST_NECK_ROW, waist)
    step = abs(above[necks + WINDOW] - 2 * above[necks] + above[np.maximum(necks - WINDOW, 0)])
    return range(int(necks[step.argmax()]), waist), range(waist, HEIGHT)
