"""The small PNG pictures by which pages show a look."""

import io
import math
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from analysis.colour_words import colour_word
from analysis.geometry import pixel_to_room
from analysis.look import Look

SILHOUETTE_ROWS = 96
PHOTO_ROWS = 192
NO_COLOUR = (140, 146, 156)
WAIST_SHARE = 0.53  # of standing height


@dataclass(frozen=True)
class Silhouette:
    """A flat mask, painted with the median colour of the torso and of the legs."""

    png: bytes
    top: str  # the colours' everyday names; empty in the dark
    bottom: str


def thinned(look: Look) -> Look:
    """No more pixels than a silhouette has."""
    step = math.ceil(max(look.depth_mm.shape) / SILHOUETTE_ROWS)
    colour = None if look.colour is None else look.colour[::step, ::step]
    return replace(look, depth_mm=look.depth_mm[::step, ::step], colour=colour, lens=look.lens.thinned(step))


def silhouette(small: Look) -> Silhouette:
    """Of a look that has been `thinned`."""
    cells, paints, words = small.mask.astype(np.uint8), [NO_COLOUR, NO_COLOUR], []
    colour = np.zeros((*cells.shape, 3), np.uint8) if small.colour is None else small.colour
    up, (rows, columns) = pixel_to_room(small.lens, small.floor)[1], map(np.arange, cells.shape)
    heights_m = up[3] + small.depth_mm / 1000 * (up[0] * columns + (up[1] * rows[:, None] + up[2]))
    clothed, high = colour[..., 0] > 0, heights_m > WAIST_SHARE * heights_m[small.mask].max(initial=0)
    for part in (clothed & high, clothed & ~high):
        ordered = np.sort(colour[::2, ::2][part[::2, ::2]], axis=0)
        red, green, blue = ordered[len(ordered) // 2].tolist() if len(ordered) else NO_COLOUR
        cells[part] = len(paints)
        paints.append((red, green, blue))
        words.append(colour_word(red, green, blue) if len(ordered) else "")
    image, png = Image.fromarray(cells), io.BytesIO()
    image.putpalette([value for paint in paints for value in paint])
    image.save(png, "PNG", transparency=0, compress_level=1)
    return Silhouette(png.getvalue(), *words)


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
