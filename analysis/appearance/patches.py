"""A body part as a bag of random patches, each an HSV histogram."""

import cv2
import numpy as np

from analysis.appearance.parts import Parts
from analysis.arrays import Colour, Floats, Ints, Mask

DRAWS = 80
PATCH_SHARE = 0.32  # of the part's width and of its height
MIN_FOREGROUND = 0.4
BINS = np.array([24, 12, 4])
CHANNEL_RANGES = np.array([181, 256, 256])  # OpenCV's 8-bit HSV
HAUSDORFF_RANK = 10  # from 0: the 11th smallest distance

Bag = Floats  # (patches, 40), each row summing to 1


def bags(colour: Colour, mask: Mask, parts: Parts) -> tuple[Bag, Bag]:
    """Either bag may be empty. The draws are seeded, so that a look always gives the same bags."""
    darkest, brightest = (int(colour[mask].min()), int(colour[mask].max())) if mask.any() else (0, 255)
    stretched = np.clip((colour.astype(np.float32) - darkest) * 255 / max(brightest - darkest, 1), 0, 255)
    hsv = cv2.cvtColor(stretched.astype(np.uint8), cv2.COLOR_RGB2HSV)
    bins = hsv.astype(int) * BINS // CHANNEL_RANGES + (np.cumsum(BINS) - BINS)
    counts = np.zeros((*mask.shape, BINS.sum()), np.uint8)
    np.put_along_axis(counts, bins, mask[..., None], axis=2)
    integral = np.asarray(cv2.integral(counts), np.int32)
    random = np.random.default_rng(0)
    return _draw_bag(integral, parts[0], random), _draw_bag(integral, parts[1], random)


def _draw_bag(integral: Ints, rows: range, random: np.random.Generator) -> Bag:
    if not rows:
        return np.empty((0, BINS.sum()), np.float32)
    columns = integral.shape[1] - 1
    height, width = max(1, round(PATCH_SHARE * len(rows))), round(PATCH_SHARE * columns)
    top = random.integers(rows.start, rows.stop - height + 1, DRAWS)
    left = random.integers(0, columns - width + 1, DRAWS)
    bottom, right = top + height, left + width
    counts = integral[bottom, right] - integral[top, right] - integral[bottom, left] + integral[top, left]
    counts = counts[counts.sum(1) >= MIN_FOREGROUND * height * width * len(BINS)]
    return np.asarray(counts / counts.sum(1, keepdims=True), np.float32)


def dissimilarities(bag: Bag, prototypes: Bag) -> Floats:
    """The k-th Hausdorff distance from the bag to each prototype.

    A prototype is one patch, so the larger of the two directed distances is always the bag's k-th smallest.
    """
    bhattacharyya = np.sqrt(1 - np.minimum(np.sqrt(bag) @ np.sqrt(prototypes).T, 1))
    rank = HAUSDORFF_RANK if len(bag) > HAUSDORFF_RANK else max(len(bag) - 2, 0)
    return np.asarray(np.partition(bhattacharyya, rank, axis=0)[rank])
