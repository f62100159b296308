"""How each person looks today, from their latest independent names."""

import numpy as np

from analysis.arrays import Floats, Ints, Mask, kernel, wide_kernel
from analysis.default.metric import Metric
from analysis.default.table import Facts, Table

AS_EARLIER = 0.8  # the chance that someone's figure is as it was earlier today, and is read as well
MOST_FIGURE_GAIN = 8.0  # so that a body which does not fit its enrolment is not named by its clothes
OUTFITS_KEPT = 6
NONE = -1


def evidence_of_today(
    table: Table, metric: Metric, others: Mask, fit: Floats, figure: Floats, shape: Floats
) -> tuple[Floats, Floats]:
    """For each person, what today's colours say, and what today's figure adds to that and to their `shape`.

    `fit` and `figure` are this track's log likelihood ratios against each row of the table.
    """
    sources = _latest_names(table.facts, others, len(shape))
    sources[metric.evidence(_against_latest_lit(sources, table.facts, table.outfits)) < 0] = NONE  # They have changed.
    fit, figure = (np.where(sources == NONE, 0, each[sources]) for each in (fit, figure))
    outfit = _log_mean(fit, fit != 0)
    # The figure includes the body, so it is another account of the shape, and not further evidence.
    gain = np.log1p(AS_EARLIER * np.expm1(np.minimum(figure - shape[:, None], MOST_FIGURE_GAIN)))
    return outfit, _log_mean(np.where(fit != 0, fit - outfit[:, None], 0) + gain, figure != 0)


@kernel
def _latest_names(facts: Facts, others: Mask, people: int) -> Ints:
    """(people, OUTFITS_KEPT) rows, the latest first."""
    rows, ends_s = np.full((people, OUTFITS_KEPT + 1), NONE), np.full((people, OUTFITS_KEPT + 1), -np.inf)
    for n in range(len(facts) - 1, -1, -1):  # Later rows are mostly newer, so few have to move.
        track, place = facts[n], OUTFITS_KEPT
        if others[n] and track.independent and track.named:
            who = track.person
            while place and ends_s[who, place - 1] <= track.end_s:
                rows[who, place], ends_s[who, place], place = rows[who, place - 1], ends_s[who, place - 1], place - 1
            rows[who, place], ends_s[who, place] = n, track.end_s
    return rows[:, :OUTFITS_KEPT].copy()


@wide_kernel
def _against_latest_lit(sources: Ints, facts: Facts, outfits: Floats) -> Floats:
    """The cosine of each source's outfit and that of its person's latest one with colour."""
    cosines = np.zeros(sources.shape, np.float32)
    for who, rows in enumerate(sources):
        latest = NONE
        for place, row in enumerate(rows):
            if row != NONE and facts[row].lit:
                latest, total = row if latest == NONE else latest, np.float32(0)
                for k in range(outfits.shape[1]):
                    total += outfits[row, k] * outfits[latest, k]
                cosines[who, place] = total
    return cosines


@kernel
def _log_mean(log_ratios: Floats, counted: Mask) -> Floats:
    """Of each row; 0 where none counts."""
    means = np.zeros(len(log_ratios))
    for who in range(len(log_ratios)):
        total, count = 0.0, 0
        for place in range(log_ratios.shape[1]):
            if counted[who, place]:
                total, count = total + np.exp(np.float64(log_ratios[who, place])), count + 1
        means[who] = np.log(total / count) if count else 0
    return means
