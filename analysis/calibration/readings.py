"""Who is how tall, on which mount."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats
from analysis.calibration import measuring
from analysis.default.metric import shipped_metric
from analysis.default.outfit import Stripes

NAMES_FAIL_BEYOND = 0.03  # about here a camera begins to take people for others, of the height that it reads
SAME_OUTFIT = 3.0  # a log likelihood ratio


class Reading(NamedTuple):
    person: int | None
    occupant: int | None  # None if the person is known, or if it was too doubtful to join one
    seated: bool
    log_height: float
    outfit: Stripes | None


def linked_by_outfit(mounts: Sequence[Sequence[Reading]]) -> list[Sequence[Reading]]:
    """A camera that is far out knows nobody, or the wrong people. Then clothes say who is who, as they have no size.

    Those that name the fewest are suspected first.
    """
    mounts, dressed = list(mounts), [[each for each in mount if each.outfit is not None] for mount in mounts]
    trusted = [place for place, readings in enumerate(dressed) if readings]
    metric = shipped_metric()
    embedded = {place: metric.embed(np.array([each.outfit for each in dressed[place]])) for place in trusted}
    for place in sorted(trusted, key=lambda place: np.mean([each.person is not None for each in mounts[place]])):
        if not (rest := [other for other in trusted if other != place]):
            break
        others = [each for other in rest for each in dressed[other]]
        cosines = embedded[place] @ np.concatenate([embedded[other] for other in rest]).T
        evidence = metric.slope * cosines + metric.offset
        matches = zip(dressed[place], evidence.argmax(1).tolist(), evidence.max(1).tolist(), strict=True)
        pairs = [(own, others[best]) for own, best, sureness in matches if sureness > SAME_OUTFIT]
        renamed = [own._replace(person=like.person, occupant=like.occupant) for own, like in pairs]
        table = heights([renamed, [like for _, like in pairs]])
        if (found := measuring.excess(table[:, 0], table[:, 1:])) and abs(found[0]) - 2 * found[1] > NAMES_FAIL_BEYOND:
            mounts[place], trusted = renamed, rest
    return mounts


def heights(mounts: Sequence[Sequence[Reading]]) -> Floats:
    """(people, mounts): the log of each one's usual height there, or NaN. Only those whom two mounts have seen."""
    seen = defaultdict[Hashable, defaultdict[int, list[float]]](lambda: defaultdict(list))
    for column, readings in enumerate(mounts):
        for each in (each for each in readings if (each.person, each.occupant) != (None, None)):
            seen[each.person, each.occupant, each.seated][column].append(each.log_height)
    shared = [each for each in seen.values() if len(each) > 1]
    table = np.full((len(shared), len(mounts)), np.nan)
    for row, columns in zip(table, shared, strict=True):
        row[list(columns)] = [median(each) for each in columns.values()]
    return table
