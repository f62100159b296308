"""The small PNG pictures by which pages show a look."""

import io
import math
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from analysis.arrays import Colour, Depth, Floats, Ints, kernel
from analysis.colour_words import colour_word
from analysis.geometry import pixel_to_room
from analysis.look import Look

SILHOUETTE_ROWS = 96
PHOTO_ROWS = 192
NO_COLOUR = (140, 146, 156)
WHOLE_FIGURE_M = 1.1  # of someone seated
RELIEF_SHADES = (200, 50)
WAIST_SHARE = 0.53  # of standing height


@dataclass(frozen=True)
class Silhouette:
    """A flat mask, painted with the median colour of the torso and of the legs."""

    png: bytes
    top: str  # the colours' everyday names; empty in the dark
    bottom: str


def merit(look: Look) -> float:
    """How well it shows someone. A whole figure with a fault beats a faultless head and shoulders."""
    length_m = max(look.depth_mm.shape) * math.hypot(*look.head[::2]) / look.lens.fy
    return look.merit * min(length_m / WHOLE_FIGURE_M, 1) ** 4


def thinned(look: Look) -> Look:
    """No more pixels than a silhouette has."""
    step = math.ceil(max(look.depth_mm.shape) / SILHOUETTE_ROWS)
    colour = None if look.colour is None else look.colour[::step, ::step]
    return replace(look, depth_mm=look.depth_mm[::step, ::step], colour=colour, lens=look.lens.thinned(step))


def silhouette(small: Look) -> Silhouette:
    """Of a look that has been `thinned`."""
    colour = np.zeros((*small.depth_mm.shape, 3), np.uint8) if small.colour is None else small.colour
    cells, counts = _parts(small.depth_mm.copy(), colour.copy(), pixel_to_room(small.lens, small.floor)[1])
    medians = (2 * counts.cumsum(2) > counts.sum(2, keepdims=True)).argmax(2).tolist()
    paints = [paint if any(paint) else None for paint in medians]
    image, png = Image.fromarray(cells), io.BytesIO()
    image.putpalette([value for paint in (None, None, *paints) for value in paint or NO_COLOUR])
    image.save(png, "PNG", transparency=0, compress_level=1)
    return Silhouette(png.getvalue(), *(colour_word(*paint) if paint else "" for paint in paints))


@kernel
def _parts(depth_mm: Depth, colour: Colour, up: Floats) -> tuple[Ints, Ints]:
    """Each cell as 0 off the body, 1 without colour, 2 on the top or 3 below it; and those two's colour histograms."""
    cells, counts = np.zeros(depth_mm.shape, np.uint8), np.zeros((2, 3, 256), np.int32)
    heights_m = np.zeros(depth_mm.shape)
    for (v, u), z in np.ndenumerate(depth_mm):
        heights_m[v, u] = up[3] + z / 1000 * (up[0] * u + up[1] * v + up[2]) if z else 0
    waist_m = WAIST_SHARE * heights_m.max()
    for (v, u), z in np.ndenumerate(depth_mm):
        below = int(heights_m[v, u] <= waist_m)
        cells[v, u] = 2 + below if colour[v, u, 0] else z > 0
        for channel in range(3 if colour[v, u, 0] else 0):
            counts[below, channel, colour[v, u, channel]] += 1
    return cells, counts


def relief(depth_mm: Depth) -> bytes:
    """Distances as a picture that any viewer shows: the nearer the lighter, on white."""
    body = depth_mm > 0
    near_mm, far_mm = np.percentile(depth_mm[body], (2, 98)) if body.any() else (0, 0)
    shades, png = np.where(body, np.interp(depth_mm, (near_mm, far_mm + 1), RELIEF_SHADES), 255), io.BytesIO()
    Image.fromarray(shades.astype(np.uint8)).save(png, "PNG", compress_level=1)
    return png.getvalue()


def photo(look: Look) -> bytes | None:
    """The clothes as the camera saw them. The box has already blanked the head."""
    if look.colour is None:
        return None
    colour = look.colour.copy()
    colour[~colour.any(2)] = NO_COLOUR
    colour[~look.mask] = 0
    image, png = Image.fromarray(np.dstack([colour, look.mask * np.uint8(255)])), io.BytesIO()
    image.thumbnail((PHOTO_ROWS, PHOTO_ROWS), Image.Resampling.NEAREST)
    image.save(png, "PNG", compress_level=1)
    return png.getvalue()
