"""The small PNG pictures by which pages show a look."""

import cv2
import numpy as np

from analysis.arrays import Colour, Mask
from analysis.look import Look

SILHOUETTE_ROWS = 96
PHOTO_ROWS = 192
NO_COLOUR = (140, 146, 156)
WAIST_SHARE = 0.53  # of standing height


def silhouette(look: Look) -> bytes:
    """A flat mask, painted with the median colour of the torso and of the legs."""
    painted = np.full((*look.mask.shape, 3), NO_COLOUR, np.uint8)
    if look.colour is not None:
        heights_m = np.zeros(look.mask.shape)
        heights_m[look.mask] = look.room_points[:, 1]
        clothed, high = look.colour.any(2), heights_m > WAIST_SHARE * heights_m.max()
        for part in (clothed & high, clothed & ~high):
            if part.any():
                painted[part] = np.median(look.colour[part][::7], axis=0)
    return _png(painted, look.mask, SILHOUETTE_ROWS)


def photo(look: Look) -> bytes | None:
    """The clothes as the camera saw them. The box has already blanked the head."""
    if look.colour is None:
        return None
    colour = look.colour.copy()
    colour[~colour.any(2)] = NO_COLOUR
    return _png(colour, look.mask, PHOTO_ROWS)


def _png(colour: Colour, mask: Mask, longest_side: int) -> bytes:
    image = np.dstack([colour[..., ::-1], mask * np.uint8(255)])
    scale = longest_side / max(mask.shape)
    size = [max(1, round(side * scale)) for side in mask.shape[::-1]]
    small = np.array(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST))
    small[small[..., 3] == 0] = 0
    return cv2.imencode(".png", small)[1].tobytes()
