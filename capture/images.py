"""Reading image files, with errors that name the file."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
from PIL import Image

from analysis.arrays import Colour, Ints
from analysis.errors import UserError
from capture.frame import MAX_SIDE_PX

MAX_COLOUR_PIXELS = 4 * MAX_SIDE_PX**2


class CorruptImage(UserError):
    """One file cannot be decoded. Others beside it may be fine."""


def image_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """In name order, with 9 before 10. Hidden files, such as those that macOS adds to a copy, are left out."""
    files = [path for path in folder.glob("[!.]*") if path.suffix.lower() in suffixes]
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(24), path.name))


def read_depth(path: Path, size: tuple[int, int]) -> Ints:
    image = _read(path, size)
    if not image.mode.startswith("I"):
        raise UserError(f"{path}: depth must be a 16-bit image with one channel, but this is 8-bit ({image.mode})")
    return np.asarray(image)


def read_colour(path: Path, size: tuple[int, int] | None = None) -> Colour:
    return np.array(_read(path, size).convert("RGB"))


def _read(path: Path, size: tuple[int, int] | None) -> Image.Image:
    try:
        with Image.open(path) as image:
            if size and image.size != size:
                raise UserError(f"{path}: the size is {image.width}x{image.height}, but should be {size[0]}x{size[1]}")
            if image.width * image.height > MAX_COLOUR_PIXELS:
                raise UserError(f"{path}: larger than the limit of {MAX_COLOUR_PIXELS:,} pixels")
            image.load()
            return image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise CorruptImage(f"{path}: not a readable image") from error
