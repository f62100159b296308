"""The colours and textures of someone's clothes, in stripes from the shoulders to the floor."""

import itertools

import numpy as np

from analysis.arrays import Colour, Floats, Ints, wide_kernel
from analysis.default.cloth import CHROMAS, CUES, HUES, TEXTURES, cells_of
from analysis.geometry import pixel_to_room
from analysis.look import Look, Posture

STRIPES = 9
CELL_M = 0.014
SHOULDERS_BELOW_HEAD_M = 0.14
FULL_STRIPE = 60  # weighted cells; a stripe with fewer is partly hidden, and counts for less
PRODUCTS = CUES * (CUES + 1) // 2
# A stripe's numbers: how much of it shows, three histograms, and the log of its cues' second moments.
_ENDS = np.cumsum([1, np.prod(HUES), np.prod(CHROMAS), TEXTURES, PRODUCTS]).tolist()
BLOCKS = tuple(itertools.starmap(slice, itertools.pairwise(_ENDS)))
WIDTH = _ENDS[-1]
_UPPER = np.triu_indices(CUES)
_TWICE_OFF_DIAGONAL = np.where(_UPPER[0] == _UPPER[1], 1, np.sqrt(2))
_FLOOR = 0.002 * np.eye(CUES, dtype=np.float32)  # so that plain cloth has a logarithm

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
    cells = cells_of(colour, along)
    if cells is None:
        return None
    moments = _moments(cells.cues, cells.places, cells.weights)
    weights = moments[:, 0, :1]
    if weights.sum() < FULL_STRIPE:
        return None
    stripes, per_cell = np.empty((STRIPES, WIDTH), np.float32), 1 / np.maximum(weights, np.float32(1e-6))
    stripes[:, :1] = np.minimum(weights / FULL_STRIPE, 1)
    stripes[:, BLOCKS[0]] = np.sqrt(per_cell * _histogram(cells.hues, HUES, cells.places, cells.weights))
    stripes[:, BLOCKS[1]] = np.sqrt(per_cell * _histogram(cells.chromas, CHROMAS, cells.places, cells.weights))
    stripes[:, BLOCKS[2]] = np.sqrt(per_cell * _counts(cells.textures, cells.places, cells.weights))
    values, vectors = np.linalg.eigh(moments * per_cell[..., None] + _FLOOR, "U")
    logarithm = (vectors * np.log(np.maximum(values, 1e-4))[:, None]) @ vectors.swapaxes(1, 2)
    stripes[:, BLOCKS[3]] = logarithm[:, _UPPER[0], _UPPER[1]] * _TWICE_OFF_DIAGONAL
    return stripes


def mean_outfit(outfits: Floats, weights: Floats) -> Stripes:
    """Of (n, STRIPES, WIDTH): each stripe from the looks in which it shows."""
    shown = outfits[..., 0].T
    shares = (shown * weights).astype(outfits.dtype)
    shares /= np.maximum(shares.sum(1, keepdims=True), 1e-6)
    mean = (shares[:, None] @ outfits.swapaxes(0, 1))[:, 0]
    mean[:, 0] = (shown * (weights > 0)).max(1)
    return np.asarray(mean)


# Each cell is shared between the two stripes whose middles it lies between.


@wide_kernel
def _moments(cues: Floats, places: Floats, weights: Floats) -> Floats:
    """(STRIPES, CUES, CUES): the upper triangle of each stripe's weighted second moments."""
    moments, one = np.zeros((STRIPES, CUES, CUES), np.float32), np.float32(1)
    for stripe in range(STRIPES):
        shares = weights * np.maximum(one - np.abs(places * STRIPES - np.float32(stripe + 0.5)), np.float32(0))
        inside = np.flatnonzero(shares)
        start, stop = (inside[0], inside[-1] + 1) if len(inside) else (0, 0)
        for i in range(CUES):
            weighted = shares[start:stop] * cues[i, start:stop]
            for j in range(i, CUES):
                other, total = cues[j, start:stop], np.float32(0)
                for n in range(len(other)):
                    total += weighted[n] * other[n]
                moments[stripe, i, j] = total
    return moments


@wide_kernel
def _histogram(points: Floats, bins: tuple[int, int, int], places: Floats, weights: Floats) -> Floats:
    """Each point is shared among the eight bins around it. The first axis wraps round, as hue does."""
    counts, one = np.zeros((STRIPES + 2, bins[0] + 2, bins[1], bins[2]), np.float32), np.float32(1)
    flat, plane, row, size = counts.ravel(), bins[1] * bins[2], bins[2], counts[0].size
    for n in range(len(weights)):
        x, y, z = points[0, n], points[1, n], points[2, n]
        a, b, c = int(x), min(int(y), bins[1] - 2), min(int(z), bins[2] - 2)
        stripe, lower = _between(places[n])
        first = stripe * size + a * plane + b * row + c
        x, y, z = x - np.float32(a), y - np.float32(b), z - np.float32(c)
        for i, by_stripe in ((0, weights[n] - weights[n] * lower), (size, weights[n] * lower)):
            for j, by_x in ((0, by_stripe * (one - x)), (plane, by_stripe * x)):
                for k, by_y in ((0, by_x * (one - y)), (row, by_x * y)):
                    flat[np.uint32(first + i + j + k)] += by_y * (one - z)
                    flat[np.uint32(first + i + j + k + 1)] += by_y * z
    counts[:, :2] += counts[:, -2:]
    return counts[1:-1, :-2].copy().reshape(STRIPES, -1)


@wide_kernel
def _counts(textures: Ints, places: Floats, weights: Floats) -> Floats:
    counts = np.zeros((STRIPES + 2, TEXTURES), np.float32)
    for n in range(len(weights)):
        stripe, lower = _between(places[n])
        counts[stripe, textures[n]] += weights[n] * (1 - lower)
        counts[stripe + 1, textures[n]] += weights[n] * lower
    return counts[1:-1]


@wide_kernel
def _between(place: np.float32) -> tuple[int, np.float32]:
    """The stripe above, counting a spare one beyond each end, and the share of the one below."""
    place = min(max(place * np.float32(STRIPES) + np.float32(0.5), np.float32(0)), np.float32(STRIPES + 1))
    stripe = min(int(place), STRIPES)
    return stripe, place - np.float32(stripe)
