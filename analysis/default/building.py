"""One person is in one place, and needs time to walk from one camera to the next."""

import numpy as np

from analysis.arrays import Floats, Mask, kernel
from analysis.default.table import Facts, Table

SLACK_S = 1.0  # for the boxes' clocks
LEAST_WALKS = 8
OVERLAP_WALKS, OVERLAP_SHARE = 3, 0.25
HURRY = 0.5  # of a quick walk that has been seen
LONGEST_WALK_S = 60
LEARN_EVERY = 50  # new independent names, or a twentieth more


class Building:
    def __init__(self, table: Table) -> None:
        self._table, self._learned_from = table, 0
        self._walks_s: Floats = np.zeros((0, 0))

    def someone_else(self, row: int) -> Mask:
        """Which sightings cannot be of the same person as this one."""
        table = self._table
        count = int(np.count_nonzero(table.facts["independent"]))
        due = abs(count - self._learned_from) >= (1 if count < LEARN_EVERY else max(LEARN_EVERY, count // 20))
        if due or len(self._walks_s) != len(table.rooms):
            self._walks_s, self._learned_from = _walks_s(table), count
        return _too_soon(table.facts, row, self._walks_s)


def _walks_s(table: Table) -> Floats:
    """For each pair of cameras, the least time from leaving one to reaching the other; -inf if they see one spot.

    It learns only from names that the building had no part in.
    """
    rooms, facts = np.array(table.rooms), table.facts[table.facts["independent"]]
    walks_s = np.where(rooms[:, None] == rooms, -np.inf, -SLACK_S)
    np.fill_diagonal(walks_s, 0)
    facts = facts[np.lexsort((facts["start_s"], facts["person"]))]
    first, second = facts[:-1], facts[1:]
    walked = (first["person"] == second["person"]) & (first["camera"] != second["camera"])
    low, high = np.sort([first["camera"], second["camera"]], axis=0)[:, walked]
    pairs, all_gaps_s = low * len(rooms) + high, (second["start_s"] - first["end_s"])[walked]
    for pair in np.flatnonzero(np.bincount(pairs) >= OVERLAP_WALKS).tolist():
        (one, other), gaps_s = divmod(pair, len(rooms)), np.sort(all_gaps_s[pairs == pair])
        if np.count_nonzero(gaps_s < -SLACK_S) >= max(OVERLAP_WALKS, OVERLAP_SHARE * len(gaps_s)):
            walks_s[one, other] = walks_s[other, one] = -np.inf
        elif len(gaps_s) >= LEAST_WALKS:
            quick_s = min(max(gaps_s[len(gaps_s) // 10], 0), LONGEST_WALK_S)
            walks_s[one, other] = walks_s[other, one] = HURRY * quick_s - SLACK_S
    return walks_s


@kernel
def _too_soon(facts: Facts, row: int, walks_s: Floats) -> Mask:
    own, apart = facts[row], np.empty(len(facts), np.bool_)
    for n, other in enumerate(facts):
        gap_s = max(other.start_s - own.end_s, own.start_s - other.end_s)
        apart[n] = other.used and n != row and gap_s < walks_s[own.camera, other.camera]
    return apart
