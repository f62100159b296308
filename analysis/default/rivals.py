"""What the day's other sightings say about who this one can be. `facts` are the table's."""

from typing import Any

import numpy as np

from analysis.arrays import Floats, Mask

CHANGED = 0.03  # the chance that someone looks quite unlike themselves earlier today
LEAST_RIVAL_LOG_ODDS = -2.0  # a weaker claim changes nothing
LEAST_COUNTED_LOOKS = 4
UNSEEN_TRACKS = 6  # the day starts as if with this many, half of them strangers'
LEAST_STRANGER_ODDS = 0.1


def elsewhere(facts: Any, apart: Mask, people: int) -> Floats:
    """The odds that a person is elsewhere count against them here, so two claims can never both stand."""
    rivals = np.flatnonzero(apart & (facts["person"] >= 0))
    return -np.log1p(np.bincount(facts["person"][rivals], np.exp(facts["log_odds"][rivals]), people))


def seen_otherwise(facts: Any, others: Mask, alike: Floats, people: int) -> Floats:
    """So do the odds that they were seen today in another figure and other clothes.

    People with an independent name are left out, since their outfit has already had its say.
    """
    rivals = np.flatnonzero(
        others & facts["pure"] & (facts["log_odds"] > LEAST_RIVAL_LOG_ODDS) & (facts["person"] >= 0)
    )
    who, odds = facts["person"][rivals], np.exp(facts["log_odds"][rivals])
    still_them = CHANGED + (1 - CHANGED) * np.exp(np.minimum(alike[rivals], 0))
    evidence = np.zeros(people)
    np.minimum.at(evidence, who, np.log((1 + odds * still_them) / (1 + odds)))
    evidence[who[facts["independent"][rivals] & facts["named"][rivals]]] = 0
    return evidence


def stranger_odds(facts: Any, seated: bool) -> float:
    """Against a track's being of someone enrolled: evens, or less where the day has shown strangers to be rare.

    Tracks that never stand are counted apart, as few visitors come in wheelchairs. All doubt counts as a stranger.
    """
    counted = facts["pure"] & (facts["seated"] == seated) & (facts["looks"] >= LEAST_COUNTED_LOOKS)
    known = np.sum(1 / (1 + np.exp(-facts["log_odds"][counted & (facts["person"] >= 0)].clip(-30))))
    return float(
        np.clip((counted.sum() - known + UNSEEN_TRACKS / 2) / (known + UNSEEN_TRACKS / 2), LEAST_STRANGER_ODDS, 1)
    )
