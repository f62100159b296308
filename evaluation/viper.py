"""The VIPeR pedestrians, described as the live system describes a look: masked, and without the head."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from analysis.appearance.method import AppearanceMethod
from analysis.arrays import Colour, Floats, Mask
from analysis.default.metric import shipped_metric
from analysis.default.outfit import STRIPES, WIDTH, describe_clothes
from analysis.errors import UserError
from capture.images import image_files, read_colour
from evaluation.metrics import Tally
from evaluation.progress import counted
from evaluation.trial import Result

SIZE = 48, 128
SHOULDER_ROW = 20
SPINE = slice(19, 29)
SPLITS = 10


def read_view(folder: Path, view: str) -> list[tuple[Colour, Mask]]:
    paths = image_files(folder / f"cam_{view}", {".png", ".bmp"})
    if len(paths) < 4:
        raise UserError(f"{folder / f'cam_{view}'}: expected images of at least four people")
    masks = [_mended(read_colour(folder / f"mask_{view}" / path.name, SIZE)[..., 0] > 127) for path in paths]
    clothed = np.arange(SIZE[1])[:, None, None] >= SHOULDER_ROW
    return [
        (np.maximum(read_colour(p, SIZE), 1) * mask[..., None] * clothed, mask)
        for p, mask in zip(paths, masks, strict=True)
    ]


def _mended(mask: Mask) -> Mask:
    """The set's automatic masks have holes and lose legs, as outlines from depth do not."""
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((15, 7), np.uint8)) > 0
    closed[SHOULDER_ROW:, SPINE] = True
    return np.asarray(closed)


def outfits(people: list[tuple[Colour, Mask]]) -> Floats:
    along = (np.indices(SIZE[::-1])[0] - SHOULDER_ROW) / (SIZE[1] - SHOULDER_ROW)
    described = (describe_clothes(colour, along) for colour, _ in people)
    return np.stack([np.zeros((STRIPES, WIDTH), np.float32) if each is None else each for each in described])


def viper_results(folder: Path) -> Iterator[Result]:
    """Ten splits in half. cam_a is the gallery; nothing is fitted on the test half, and nothing is re-ranked."""
    gallery, probes = read_view(folder, "a"), read_view(folder, "b")
    if len(gallery) != len(probes):
        raise UserError(f"{folder}: cam_a and cam_b must show the same people")
    people, mcd = np.stack([outfits(gallery), outfits(probes)], axis=1), AppearanceMethod()
    blank = np.ones_like(next(d for person in gallery if (d := mcd.describe_image(*person)) is not None))
    listed, asked = (
        [blank if (d := mcd.describe_image(*person)) is None else d for person in view] for view in (gallery, probes)
    )
    mcd_scores = np.stack([mcd.template_scorer([d[None] for d in listed])(d[None]) for d in asked])
    half = len(people) // 2
    tallies = {name: Tally(len(people) - half) for name in ("default", "default-adapted", "mcd")}
    for seed in counted(range(SPLITS), "splits"):
        training, test = np.split(np.random.default_rng(seed).permutation(len(people)), [half])
        metrics = shipped_metric(), shipped_metric().adapted(list(people[training]))
        matrices = *(metric.cross_view_cosines(list(people[test])) for metric in metrics), mcd_scores[test][:, test]
        for tally, scores in zip(tallies.values(), matrices, strict=True):
            tally.ranks += (scores >= scores.diagonal()[:, None]).sum(1).tolist()
    return (("viper", name, tally) for name, tally in tallies.items())
