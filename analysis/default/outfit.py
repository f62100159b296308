"""The colours and textures of someone's clothes, in stripes from the shoulders to the floor."""

import itertools

import cv2
import numpy as np

from analysis.arrays import Colour, Floats, wide_kernel
from analysis.geometry import pixel_to_room
from analysis.look import Look, Posture

STRIPES = 9
CELL_M = 0.014
SHOULDERS_BELOW_HEAD_M = 0.14
CENTRE_CELLS = 18  # the outline's edges hold stray background, as colour and depth never quite line up
FULL_STRIPE = 60  # weighted cells; a stripe with fewer is partly hidden, and counts for less
HUES, CHROMAS, TEXTURES, CUES = (12, 4, 3), (6, 6, 4), 81, 13
PRODUCTS = CUES * (CUES + 1) // 2
# A stripe's numbers: how much of it shows, three histograms, and the log of its cues' second moments.
_ENDS = np.cumsum([1, np.prod(HUES), np.prod(CHROMAS), TEXTURES, PRODUCTS]).tolist()
BLOCKS = tuple(itertools.starmap(slice, itertools.pairwise(_ENDS)))
WIDTH = _ENDS[-1]
_UPPER = np.triu_indices(CUES)
_TWICE_OFF_DIAGONAL = np.where(_UPPER[0] == _UPPER[1], 1, np.sqrt(2))

Stripes = Floats  # (STRIPES, WIDTH)


def describe_outfit(look: Look) -> Stripes | None:
    """None in the dark, and for someone lying down, whose stripes would run the wrong way."""
    shoulders_m = look.head[1] - SHOULDERS_BELOW_HEAD_M
    if look.colour is None or look.posture == Posture.LYING or shoulders_m < 0.3:
        return None
    step = CELL_M * look.lens.fx / max(float(look.floor.to_camera(np.array(look.head))[2]), 0.5)
    rows, columns = (np.arange(0, side, max(step, side / 256)).astype(int) for side in look.depth_mm.shape)
    depth_m, up = look.depth_mm.take(rows, 0).take(columns, 1) / 1000, pixel_to_room(look.lens, look.floor)[1]
    heights_m = up[3] + depth_m * (up[0] * columns + up[1] * rows[:, None] + up[2])
    return describe_clothes(look.colour.take(rows, 0).take(columns, 1), 1 - heights_m / shoulders_m)


def describe_clothes(colour: Colour, along: Floats) -> Stripes | None:
    """`colour` is black off the clothes. `along` is each pixel's place, from 0 at the shoulders to 1 at the floor."""
    colour = np.ascontiguousarray(colour)
    hsv = np.asarray(cv2.cvtColor(colour.astype(np.float32) / 255, cv2.COLOR_RGB2HSV), np.float32)
    stripes, moments = np.zeros((STRIPES, WIDTH), np.float32), np.zeros((STRIPES, CUES, CUES), np.float32)
    _accumulate(colour, hsv, np.ascontiguousarray(along, np.float32), stripes)
    moments[:, _UPPER[0], _UPPER[1]], stripes[:, BLOCKS[-1]] = stripes[:, BLOCKS[-1]], 0
    weights = moments[:, 0, :1].copy()
    if weights.sum() < FULL_STRIPE:
        return None
    stripes = np.sqrt(stripes / np.maximum(weights, 1e-6))
    values, vectors = np.linalg.eigh(moments / np.maximum(weights[..., None], 1e-6) + 0.002 * np.eye(CUES), "U")
    logarithm = (vectors * np.log(np.maximum(values, 1e-4))[:, None]) @ vectors.swapaxes(1, 2)
    stripes[:, BLOCKS[-1]] = logarithm[:, _UPPER[0], _UPPER[1]] * _TWICE_OFF_DIAGONAL
    stripes[:, :1] = np.minimum(weights / FULL_STRIPE, 1)
    return stripes


def mean_outfit(outfits: Floats, weights: Floats) -> Stripes:
    """Of (n, STRIPES, WIDTH): each stripe from the looks in which it shows."""
    shown = outfits[..., 0].T
    shares = (shown * weights).astype(outfits.dtype)
    shares /= np.maximum(shares.sum(1, keepdims=True), 1e-6)
    mean = (shares[:, None] @ outfits.swapaxes(0, 1))[:, 0]
    mean[:, 0] = (shown * (weights > 0)).max(1)
    return np.asarray(mean)


_LOGS = np.log(np.arange(256) / 255 + 0.06).astype(np.float32)


@wide_kernel
def _accumulate(colour: Colour, hsv: Floats, along: Floats, stripes: Floats) -> None:
    """The last block gets the upper triangle of the second moments."""
    rows, columns = along.shape
    # On log scales, a change of light only shifts brightness and the two opponent colours.
    logs, weights = np.zeros((rows, columns, 3), np.float32), np.zeros((rows, columns), np.float32)
    centre, count = 0.0, 0
    for v in range(rows):
        for u in range(columns):
            if hsv[v, u, 2] > 0:
                red, green, blue = _LOGS[colour[v, u, 0]], _LOGS[colour[v, u, 1]], _LOGS[colour[v, u, 2]]
                logs[v, u, 0], logs[v, u, 1] = (red + green + blue) / 3, red - green
                logs[v, u, 2] = (red + green) / 2 - blue
                weights[v, u], centre, count = 1, centre + u, count + 1
    if count == 0:
        return
    weights *= np.exp(-(((np.arange(columns) - centre / count) / CENTRE_CELLS) ** 2)).astype(np.float32)
    mean = np.array([np.sum(logs[..., axis] * weights) for axis in range(3)]) / weights.sum()
    contrast = np.sqrt(np.sum((logs[..., 0] - mean[0]) ** 2 * weights) / weights.sum()) + 0.15
    cues, products = np.ones(CUES, np.float32), np.empty(PRODUCTS, np.float32)
    for v in range(rows):
        for u in range(columns):
            if weights[v, u] == 0:
                continue
            light, redness, yellowness = logs[v, u]
            relative, texture = (light - mean[0]) / contrast, 0
            for near_v, near_u in ((v, u + 2), (v + 2, u), (v, u - 2), (v - 2, u)):
                change = _light_at(logs, weights, near_v, near_u, light) - light
                texture = 3 * texture + (change > 0.1) + 2 * (change < -0.1)
            across = _light_at(logs, weights, v, u + 1, light) - _light_at(logs, weights, v, u - 1, light)
            down = _light_at(logs, weights, v + 1, u, light) - _light_at(logs, weights, v - 1, u, light)
            for k, slope in enumerate((1.0 * across, 1.0 * down, 0.7 * (across + down), 0.7 * (across - down))):
                cues[1 + k] = np.sqrt(abs(slope))
            for k in range(3):
                cues[5 + k] = colour[v, u, k] / 128
            cues[8], cues[9], cues[10] = 2 * redness, 2 * yellowness, 2 * hsv[v, u, 1]
            cues[11], cues[12] = relative / 2, 2 * along[v, u]
            # Half of the body's mean colour is taken for the light's cast.
            redness, yellowness = redness - mean[1] / 2, yellowness - mean[2] / 2
            hue = (
                hsv[v, u, 0] / 360 * HUES[0],
                min(1.3 * hsv[v, u, 1], 1.0) * (HUES[1] - 1),
                hsv[v, u, 2] * (HUES[2] - 1.0),
            )
            chroma = (
                (0.5 + 0.5 * redness / (abs(redness) + 0.15)) * (CHROMAS[0] - 1),
                (0.5 + 0.5 * yellowness / (abs(yellowness) + 0.2)) * (CHROMAS[1] - 1),
                min(max(0.5 + relative / 3, 0.0), 1.0) * (CHROMAS[2] - 1),
            )
            for k in range(PRODUCTS):
                products[k] = cues[_UPPER[0][k]] * cues[_UPPER[1][k]]
            place = along[v, u] * STRIPES - 0.5
            for stripe in range(max(0, int(np.floor(place))), min(STRIPES, int(np.floor(place)) + 2)):
                weight = weights[v, u] * (1 - abs(place - stripe))
                _spread(stripes, stripe, 1, HUES, hue, weight)
                _spread(stripes, stripe, 1 + HUES[0] * HUES[1] * HUES[2], CHROMAS, chroma, weight)
                stripes[stripe, WIDTH - PRODUCTS - TEXTURES + texture] += weight
                for k in range(PRODUCTS):
                    stripes[stripe, WIDTH - PRODUCTS + k] += np.float32(weight) * products[k]


@wide_kernel
def _light_at(logs: Floats, weights: Floats, v: int, u: int, otherwise: float) -> float:
    on_clothes = 0 <= v < weights.shape[0] and 0 <= u < weights.shape[1] and weights[v, u] > 0
    return logs[v, u, 0] if on_clothes else otherwise


@wide_kernel
def _spread(
    stripes: Floats, stripe: int, first: int, bins: tuple[int, int, int], at: tuple[float, float, float], weight: float
) -> None:
    """Share a weight among the eight bins around a point. The first axis wraps round, as hue does."""
    a, b, c = int(at[0]), min(int(at[1]), bins[1] - 2), min(int(at[2]), bins[2] - 2)
    for i in range(2):
        plane = a + i - bins[0] * (a + i >= bins[0])
        for j in range(2):
            share = weight * abs(1 - i - (at[0] - a)) * abs(1 - j - (at[1] - b))
            for k in range(2):
                stripes[stripe, first + (plane * bins[1] + b + j) * bins[2] + c + k] += share * abs(1 - k - (at[2] - c))
