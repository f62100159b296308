"""The colour and texture of each cell of someone's clothes."""

from typing import NamedTuple

import cv2
import numpy as np

from analysis.arrays import Colour, Floats, Ints, wide_kernel

CENTRE_CELLS = 18  # the outline's edges hold stray background, as colour and depth never quite line up
HUES, CHROMAS, TEXTURES, CUES = (12, 4, 3), (6, 6, 4), 81, 13
EDGE = 0.1  # a step in the log of the light that counts as texture
_LOGS = np.log(np.arange(256) / 255 + 0.06).astype(np.float32)


class Cells(NamedTuple):
    """The last axis of each is the clothed cells, row by row."""

    weights: Floats
    places: Floats  # from 0 at the shoulders to 1 at the floor
    cues: Floats  # (CUES, n); the first is 1
    hues: Floats  # (3, n): hue, saturation and value, in bins of HUES
    chromas: Floats  # (3, n): two opponent colours and the light, in bins of CHROMAS
    textures: Ints  # whether each of four neighbours is lighter, darker or alike


def cells_of(colour: Colour, along: Floats) -> Cells | None:
    """`colour` is black off the clothes."""
    colour = np.ascontiguousarray(colour)
    rows, columns, rgb, light = _clothed(colour)
    if not len(rows):
        return None
    weights = np.exp(-np.square((columns - columns.mean()) / CENTRE_CELLS), dtype=np.float32)
    hsv = np.ascontiguousarray(cv2.cvtColor(rgb[None] / np.float32(255), cv2.COLOR_RGB2HSV)[0].T)
    places, (slopes, textures) = along[rows, columns].astype(np.float32), _texture(light, rows, columns)
    return Cells(weights, places, *_readings(rgb, hsv, slopes, places, weights), textures)


@wide_kernel
def _clothed(colour: Colour) -> tuple[Ints, Ints, Colour, Floats]:
    """Their rows, columns and colours, and a picture of the log of the light that is NaN off them, with a margin."""
    height, width = colour.shape[:2]
    light, count = np.full((height + 4, width + 4), np.nan, np.float32), 0
    rows, columns = np.empty((2, height * width), np.intp)
    rgb = np.empty((height * width, 3), np.uint8)
    for v in range(height):
        for u in range(width):
            red, green, blue = colour[v, u, 0], colour[v, u, 1], colour[v, u, 2]
            if red or green or blue:
                light[v + 2, u + 2] = (_LOGS[red] + _LOGS[green] + _LOGS[blue]) / 3
                rows[count], columns[count], rgb[count, 0], rgb[count, 1], rgb[count, 2] = v, u, red, green, blue
                count += 1
    return rows[:count], columns[:count], rgb[:count], light


@wide_kernel
def _texture(light: Floats, rows: Ints, columns: Ints) -> tuple[Floats, Ints]:
    """The light's slopes across and down, and the pattern round each cell."""
    slopes, patterns = np.empty((2, len(rows)), np.float32), np.empty(len(rows), np.uint8)
    for n in range(len(rows)):
        v, u, pattern = rows[n] + 2, columns[n] + 2, np.intp(0)
        for down, across in ((0, 2), (2, 0), (0, -2), (-2, 0)):
            change = _change(light, v, u, down, across)
            pattern = 3 * pattern + (change > EDGE) + 2 * (change < -EDGE)
        slopes[0, n] = _change(light, v, u, 0, 1) - _change(light, v, u, 0, -1)
        slopes[1, n] = _change(light, v, u, 1, 0) - _change(light, v, u, -1, 0)
        patterns[n] = pattern
    return slopes, patterns


@wide_kernel
def _change(light: Floats, v: int, u: int, down: int, across: int) -> np.float32:
    change = light[np.uint32(v + down), np.uint32(u + across)] - light[np.uint32(v), np.uint32(u)]
    return np.float32(0) if np.isnan(change) else change


@wide_kernel
def _readings(
    rgb: Colour, hsv: Floats, slopes: Floats, places: Floats, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """Cues, hues and chromas. On log scales, a change of light only shifts brightness and the two opponent colours."""
    cues, logs = np.ones((CUES, len(rgb)), np.float32), np.empty((3, len(rgb)), np.float32)
    for n in range(len(rgb)):
        red, green, blue = _LOGS[rgb[n, 0]], _LOGS[rgb[n, 1]], _LOGS[rgb[n, 2]]
        logs[0, n], logs[1, n], logs[2, n] = (red + green + blue) / 3, red - green, (red + green) / 2 - blue
        cues[5, n], cues[6, n], cues[7, n] = rgb[n, 0] / 128, rgb[n, 1] / 128, rgb[n, 2] / 128
    shares = weights / weights.sum()
    light, cast = logs[0] - np.sum(logs[0] * shares), (np.sum(logs[1] * shares) / 2, np.sum(logs[2] * shares) / 2)
    contrast = np.sqrt(np.sum(light * light * shares)) + 0.15
    hues, chromas = np.empty((2, 3, len(rgb)), np.float32)
    for n in range(len(rgb)):
        across, down, relative = slopes[0, n], slopes[1, n], light[n] / contrast
        for k, slope in enumerate((1.0 * across, 1.0 * down, 0.7 * (across + down), 0.7 * (across - down))):
            cues[1 + k, n] = np.sqrt(np.float32(abs(slope)))
        cues[8, n], cues[9, n], cues[10, n] = 2 * logs[1, n], 2 * logs[2, n], 2 * hsv[1, n]
        cues[11, n], cues[12, n] = relative / 2, 2 * places[n]
        hues[0, n] = hsv[0, n] / 360 * HUES[0]
        hues[1, n], hues[2, n] = min(1.3 * hsv[1, n], 1) * (HUES[1] - 1), hsv[2, n] * (HUES[2] - 1)
        # Half of the body's mean colour is taken for the light's cast.
        redness, yellowness = logs[1, n] - cast[0], logs[2, n] - cast[1]
        chromas[0, n] = (0.5 + 0.5 * redness / (abs(redness) + 0.15)) * (CHROMAS[0] - 1)
        chromas[1, n] = (0.5 + 0.5 * yellowness / (abs(yellowness) + 0.2)) * (CHROMAS[1] - 1)
        chromas[2, n] = min(max(0.5 + relative / 3, 0), 1) * (CHROMAS[2] - 1)
    return cues, hues, chromas
