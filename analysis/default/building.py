"""One person is in one place, and needs time to walk from one camera to the next."""

import itertools
from collections import defaultdict
from typing import Any

import numpy as np

from analysis.arrays import Mask
from analysis.default.table import Table

SLACK_S = 1.0  # for the boxes' clocks
LEAST_WALKS = 8
OVERLAP_WALKS, OVERLAP_SHARE = 3, 0.25
HURRY = 0.5  # of a quick walk that has been seen
LONGEST_WALK_S = 60


def learn_walks(table: Table) -> dict[tuple[int, int], float]:
    """For pairs of cameras, the least time from leaving one to reaching the other; -inf if they see one spot.

    It learns only from names that the building had no part in.
    """
    facts = table.facts[table.facts["independent"]]
    gaps_s = defaultdict(list)
    for first, second in itertools.pairwise(np.sort(facts, order=["person", "start_s"])):
        if first["person"] == second["person"] and first["camera"] != second["camera"]:
            gaps_s[min(first["camera"], second["camera"]), max(first["camera"], second["camera"])].append(
                second["start_s"] - first["end_s"]
            )
    walks_s = {}
    for (one, other), gaps in gaps_s.items():
        overlaps = sum(gap < -SLACK_S for gap in gaps)
        if overlaps >= max(OVERLAP_WALKS, OVERLAP_SHARE * len(gaps)):
            walks_s[one, other] = walks_s[other, one] = -np.inf
        elif len(gaps) >= LEAST_WALKS:
            walks_s[one, other] = walks_s[other, one] = (
                HURRY * float(np.clip(np.quantile(gaps, 0.1), 0, LONGEST_WALK_S)) - SLACK_S
            )
    return walks_s


def someone_else(table: Table, row: int, walks_s: dict[tuple[int, int], float]) -> Mask:
    """Which sightings cannot be of the same person as this one."""
    facts: Any = table.facts
    own = facts[row]
    gaps_s = np.maximum(facts["start_s"] - own["end_s"], own["start_s"] - facts["end_s"])
    near = np.flatnonzero(facts["used"] & (gaps_s < LONGEST_WALK_S))
    cameras, places = np.unique(facts["camera"][near], return_inverse=True)
    here, rooms = int(own["camera"]), table.rooms
    least_s = [
        0.0 if camera == here else walks_s.get((camera, here), -np.inf if rooms[camera] == rooms[here] else -SLACK_S)
        for camera in cameras.tolist()
    ]
    apart = np.zeros(len(facts), bool)
    apart[near] = gaps_s[near] < np.array(least_s)[places]
    apart[row] = False
    return apart
