"""What the day's other sightings say about who this one can be."""

import numpy as np

from analysis.arrays import Floats, Mask, kernel
from analysis.default.table import NOBODY, Facts

CHANGED = 0.03  # the chance that someone looks quite unlike themselves earlier today
LEAST_RIVAL_LOG_ODDS = -2.0  # a weaker claim changes nothing


@kernel
def elsewhere(facts: Facts, apart: Mask, people: int) -> Floats:
    """The odds that a person is elsewhere count against them here, so two claims can never both stand."""
    odds = np.zeros(people)
    for n, rival in enumerate(facts):
        if apart[n] and rival.person != NOBODY:
            odds[rival.person] += rival.odds
    return -np.log1p(odds)


@kernel
def seen_otherwise(facts: Facts, others: Mask, alike: Floats, people: int) -> Floats:
    """So do the odds that they were seen today in another figure and other clothes.

    People with an independent name are left out, since their outfit has already had its say.
    """
    ratios, settled = np.ones(people), np.zeros(people, np.bool_)
    for n, rival in enumerate(facts):
        if others[n] and rival.pure and rival.person != NOBODY and rival.log_odds > LEAST_RIVAL_LOG_ODDS:
            settled[rival.person] |= rival.independent and rival.named
            if not settled[rival.person]:
                still_them = CHANGED + (1 - CHANGED) * np.exp(min(alike[n], 0))
                ratios[rival.person] = min(ratios[rival.person], (1 + rival.odds * still_them) / (1 + rival.odds))
    return np.where(settled, 0, np.log(ratios))
