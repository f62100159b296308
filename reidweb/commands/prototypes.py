from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import UserError

if TYPE_CHECKING:
    from analysis.arrays import Colour, Mask

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".webp"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("images", type=Path, nargs="?", help="one upright person an image; default: generated clothes")
    parser.add_argument("--masks", type=Path, metavar="DIR", help="images of the same names, white on the person")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")


def run(arguments: Namespace) -> None:
    from analysis.appearance.prototypes import build_prototypes, save_prototypes
    from simulation.fabrics import generated_people

    people = _read_people(arguments.images, arguments.masks) if arguments.images else generated_people()
    save_prototypes(build_prototypes(people), arguments.out)


def _read_people(folder: Path, masks: Path | None) -> Iterator[tuple["Colour", "Mask"]]:
    import numpy as np

    from capture.images import image_files, read_colour

    paths = image_files(folder, SUFFIXES)
    if not paths:
        raise UserError(f"{folder}: no images ({', '.join(sorted(SUFFIXES))})")
    for path in paths:
        colour = read_colour(path)
        size = colour.shape[1], colour.shape[0]
        yield colour, read_colour(masks / path.name, size)[..., 0] > 127 if masks else np.ones(size[::-1], bool)
