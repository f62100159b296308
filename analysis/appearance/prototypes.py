"""Prototypes: typical patches of clothing, against which every person is described."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from analysis.appearance.parts import split_by_asymmetry, standard_size
from analysis.appearance.patches import BINS, Bag, bags
from analysis.arrays import Colour, Mask
from analysis.errors import UserError

SHIPPED = Path(__file__).parents[1] / "weights" / "prototypes.npz"
COUNT = 80  # for each part; the paper gives no number
BANDWIDTH = 0.3  # as a Bhattacharyya distance: patches of one garment fall within it
SEED_STEP = 8  # mean shift starts from every so many patches

Prototypes = tuple[Bag, Bag]  # torso, legs


def build_prototypes(people: Iterable[tuple[Colour, Mask]], count: int = COUNT) -> Prototypes:
    """Two stages: mean shift finds the few colours of each garment, and k-means groups those over everyone."""
    from sklearn.cluster import KMeans, MeanShift
    from sklearn.metrics import pairwise_distances_argmin

    standard = (standard_size(colour, mask) for colour, mask in people)
    both = [bags(colour, mask, split_by_asymmetry(colour, mask)) for colour, mask in standard]

    def cluster(part: int) -> Bag:
        # Between the roots of half a histogram, Euclidean distance is the Bhattacharyya distance.
        roots = [np.sqrt(person[part] / 2) for person in both if len(person[part])]
        shifted = [MeanShift(bandwidth=BANDWIDTH, seeds=bag[::SEED_STEP]).fit(bag).cluster_centers_ for bag in roots]
        if not shifted:
            raise UserError("no image shows enough of a person to take patches from")
        modes, patches = np.unique(np.concatenate(shifted), axis=0), np.concatenate(roots)
        centres = KMeans(min(count, len(modes)), n_init=3, random_state=0).fit(modes).cluster_centers_
        return np.asarray(2 * patches[pairwise_distances_argmin(centres, patches)] ** 2, np.float32)

    return cluster(0), cluster(1)


def save_prototypes(prototypes: Prototypes, path: Path) -> None:
    with path.open("wb") as file:
        np.savez_compressed(file, torso=prototypes[0], legs=prototypes[1])


def load_prototypes(path: Path) -> Prototypes:
    try:
        with np.load(path) as file:
            return file["torso"].reshape(-1, BINS.sum()), file["legs"].reshape(-1, BINS.sum())
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise UserError(f"{path}: not a file made by `reidweb prototypes`") from error
