"""Which of the day's other sightings a new result may have changed."""

from typing import Any

import numpy as np

from analysis.arrays import Ints
from analysis.default.rivals import LEAST_RIVAL_LOG_ODDS
from analysis.default.table import Facts
from analysis.default.weighing import Weighing
from analysis.method import best_of

MOST_REVISITS = 12
SOMEWHAT_ALIKE = 1.0


def affected_rows(facts: Facts, row: int, before: Any, weighing: Weighing, least_shown: float) -> Ints:
    """`before` is the row's facts as they were. Rivals come first, since one name must not stand in two places.

    A rival whose log odds are under `least_shown` has no name to lose.
    """
    now, affected = facts[row], np.zeros(len(facts), bool)
    if now["person"] != before["person"] or abs(now["log_odds"] - before["log_odds"]) > 0.1:
        for claim in (before, now):
            if claim["log_odds"] > LEAST_RIVAL_LOG_ODDS:  # Most claims are strangers', and too weak to matter.
                rivals = np.flatnonzero(weighing.apart & (facts["person"] == claim["person"]))
                affected[rivals[facts["log_odds"][rivals] >= least_shown]] = True
    taught, teaches = (each["person"] if each["independent"] and each["named"] else None for each in (before, now))
    if taught != teaches:
        unsettled = ~facts["named"] | (facts["person"] != teaches)
        affected |= weighing.others & (weighing.alike > SOMEWHAT_ALIKE) & unsettled
    if now["named"] and not before["named"]:
        affected |= weighing.links & ~facts["named"]
    if now["stranger"] and not before["stranger"]:
        affected |= weighing.links & facts["named"]
    rows = np.flatnonzero(affected)
    return rows[best_of(weighing.alike[rows] + 100 * weighing.apart[rows], MOST_REVISITS)] if len(rows) else rows
