"""Who each occupant is. Names are given jointly: each one's claim on a person counts against the others'."""

from typing import Any, NamedTuple

import numpy as np

from analysis.arrays import Floats, kernel
from analysis.default.shape import Belief, same_body, same_person
from analysis.method import Word
from analysis.register.occupants import NOBODY, Occupant, Occupants
from analysis.register.people import Enrolled, across_days
from analysis.register.tracks import Label

PROBABLY = 60  # odds; where 2 % of simulated strangers are named from one track, with no door watched
MIGHT_BE = 1 / 3
# The chance that someone looks unlike themselves when last seen: indoors, and on the way in or out.
CHANGED, COAT = 0.05, 0.3
UNSEEN_PASSAGE = 0.02  # the chance that someone has gone through a door unnoticed, or was taken for another there
FRESH_S, STALE_S = 4 * 3600, 10 * 3600  # between these, a night has ever more likely passed
# The weight of strangers, where each person enrolled has a weight of 1.
LEAST_POPULATION = 50  # where people come in unseen: few enrolled make none likelier. Set with real data.
UNSEEN_STRANGERS = 1  # indoors with every door watched, besides those whom the day has shown
LEAST_WAITING = 0.1  # those weights fall with the share of the people who are yet to be seen, down to this
ARRIVALS, AWAY = 10, 0.04  # strangers who come in for each resident who comes back; the chance that one is out at dawn
MOST_ODDS = 1e9  # by evidence, so that a carer's word outweighs it
WORD_ODDS = 1e13


class Weights(NamedTuple):
    """How well each account explains a body that is in no occupant's present clothes."""

    fits: Floats  # of each person, with nobody else considered
    unrivalled: Floats  # given how they were seen yesterday
    people: Floats  # and given who else has been seen today
    bodies: Floats  # log ratios of the body alone, against each row of the occupants
    unseen: float  # a stranger who is new to the register
    strangers: float  # that, or one who was seen in other clothes

    @property
    def all(self) -> Floats:
        return np.append(self.people, self.strangers)


class Naming:
    def __init__(self, enrolled: Enrolled, occupants: Occupants) -> None:
        self.unwatched = 1.0
        self._enrolled, self._occupants = enrolled, occupants

    def weigh(self, belief: Belief, span_s: tuple[float, float], arrived: bool, row: int = NOBODY) -> Weights:
        """`row` is left out, as the occupant who is being weighed."""
        occupants, fits = self._occupants, np.exp(same_person(belief, self._enrolled.known), dtype=float)
        alone, with_best = same_body(belief, occupants.beliefs), same_body(belief, occupants.with_best)
        unrivalled, people, changed, found, waiting = _rivals(
            occupants.facts, row, *span_s, arrived, fits, alone, with_best
        )
        indoors = max(UNSEEN_STRANGERS + found, self.unwatched * max(len(fits), LEAST_POPULATION))
        unseen = ARRIVALS / AWAY if arrived else indoors * max(waiting, LEAST_WAITING)
        return Weights(fits, unrivalled, people, alone, unseen, unseen + changed)

    def name(self, occupant: Occupant) -> list[Occupant]:
        """Returns the others whose names this may have changed."""
        occupants, row = self._occupants, occupant.row
        facts, belief = occupants.facts[row], np.array(occupants.beliefs[row])
        weights, before = self.weigh(belief, (facts["first_s"], facts["last_s"]), facts["arrived"], row), facts.copy()
        accounts = weights.all
        chances = occupants.by_evidence[row] = accounts / (total := accounts.sum())
        for word in sorted(occupant.words, key=lambda word: word.on_all):
            chances = self.heeding(Word(word.confirmed, word.denied if word.on_all else (), word.visitor), chances)
        occupants.chances[row], facts["stranger"] = chances, chances[-1]
        facts["unexplained"] = 0 if facts["arrived"] else weights.unseen / total
        if not len(weights.fits):
            return []
        # A rival's claim on the best match is left out of these odds, or the two would echo each other.
        best = facts["best"] = int(chances[:-1].argmax())
        unrivalled = odds_of(chances, best) * weights.unrivalled[best] / max(weights.people[best], 1e-300)
        facts["odds"] = WORD_ODDS if odds_of(chances, best) > WORD_ODDS / 10 else min(unrivalled, MOST_ODDS)
        today = [] if any(word.queried for word in occupant.words) else [belief]
        occupants.with_best[row] = across_days(np.array([*today, self._enrolled.known[best]]))

        # Less than a doubling changes no name that was not already at the threshold.
        if before["best"] == best and 0.5 < (1 + facts["odds"]) / (1 + before["odds"]) < 2:
            return []
        claimed = [claim["best"] for claim in (before, facts) if claim["odds"] > 1]
        rows = np.flatnonzero((occupants.chances[:, claimed] > 0.01).any(1) | np.isin(occupants.facts["best"], claimed))
        return [occupants.by_row[each] for each in rows.tolist() if each != row and occupants.facts[each]["used"]]

    def label(self, occupant: Occupant) -> Label:
        """It stays while the odds are near a threshold, or each look could rewrite all the occupant's tracks."""
        if not self._enrolled.ids:
            return None, False
        chances, (was, was_named) = self._occupants.chances[occupant.row], occupant.label
        person = self._enrolled.ids[best := int(chances[:-1].argmax())]
        odds, same = odds_of(chances, best), person == was
        return person if odds * (1 + same) >= MIGHT_BE else None, odds * (1 + (same and was_named)) >= PROBABLY

    def heeding(self, word: Word, chances: Floats) -> Floats:
        """Someone who is confirmed but not enrolled is a stranger to the cameras."""
        if word.confirmed is None and not word.visitor and not word.denied:
            return chances
        places, chances = self._enrolled.places, chances + 1e-300
        denied = [places[person] for person in word.denied if person in places]
        chances[-1] += CHANGED * chances[denied].sum()  # What misled us once must not name the next best.
        chances[denied] = 1e-300
        chances /= chances.sum()
        if word.visitor or word.confirmed is not None:
            chances[NOBODY if word.confirmed is None else places.get(word.confirmed, NOBODY)] += WORD_ODDS
        return np.asarray(chances / chances.sum())


def odds_of(chances: Floats, place: int) -> float:
    """The rest is summed, since 1 less a chance near 1 has no digits left."""
    return float(chances[place] / (chances[:place].sum() + chances[place + 1 :].sum() + 1e-300))


@kernel
def staleness(gap_s: float) -> float:
    """The chance that a night has passed, with other clothes and perhaps a trip that nobody saw."""
    return min(max((gap_s - FRESH_S) / (STALE_S - FRESH_S), 0.0), 1.0)


@kernel
def _rivals(
    facts: Any, row: int, first_s: float, last_s: float, arrived: bool, fits: Floats, alone: Floats, with_best: Floats
) -> tuple[Floats, Floats, float, float, float]:
    """One step of belief propagation, from all the other occupants to this one.

    If another is a person, this one can be them only after a change of clothes, and must then fit both their bodies.
    Returns each person's weight; that of strangers in other clothes; how many strangers have come in unseen; and the
    share of the people who have not been seen.
    """
    people, changed, found = fits.copy(), 0.0, 0.0
    strongest = np.zeros((2, len(fits)))  # of the claims from before the night, and from since
    indoors, out = np.zeros((2, len(fits)))  # the chance that each person was so, when this one was first seen
    for today in (0, 1):
        known = people.copy()
        for n, other in enumerate(facts):
            stale = staleness(max(other.first_s - last_s, first_s - other.last_s))
            if n == row or not other.used or (stale < 0.5) != today:
                continue
            was_out, was_in = other.left_s <= first_s < other.back_s, other.first_s < first_s and today
            change = COAT if arrived or other.arrived or other.left_s < np.inf else CHANGED
            in_place = 1 if was_out == arrived or not was_in else UNSEEN_PASSAGE
            changed += (change * in_place if today else CHANGED) * other.stranger * np.exp(min(alone[n], 60.0))
            found += today * other.unexplained
            if not len(fits):
                continue
            state, chance = out if was_out else indoors, other.odds / (1 + other.odds)
            state[other.best] = max(state[other.best], chance * (was_out or was_in))
            if other.odds > strongest[today, other.best]:
                strongest[today, other.best] = other.odds
                as_other = change * np.exp(min(max(alone[n], with_best[n]), 60.0)) if today else np.exp(with_best[n])
                people[other.best] = known[other.best] / (1 + other.odds) + chance * as_other
    if arrived:  # It must be someone who was out.
        were_out = out / AWAY + (1 - out) * (1 - indoors + indoors * UNSEEN_PASSAGE)
        known, people = known * were_out, people * were_out
    return known, people, changed, found, np.mean(1 / (1 + strongest[1])) if len(fits) else 1.0
