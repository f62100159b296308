"""How much weight "nobody who is enrolled" has for a sighting. One enrolled person has a weight of 1."""

import numpy as np

from analysis.arrays import Floats, Mask, kernel
from analysis.default.table import NOBODY, Facts
from analysis.default.weighing import Weighing

# A day starts with each track as likely to be a stranger as to be any of the people enrolled. Enrolling only a few
# makes none of them likelier, as everyone else still walks past. Set with real data.
LEAST_POPULATION = 50
LEAST_SHARE = 0.1  # of that weight, however few strangers the day has shown
LEAST_COUNTED_LOOKS = 4
UNSEEN_TRACKS = 6  # the day starts as if with this many, half of them strangers'
UNSEEN_PEOPLE = 3  # and as if this many more were enrolled, who never come into view


def at_first(people: int) -> float:
    return max(people, LEAST_POPULATION)


def stranger_weight(facts: Facts, row: int, weighing: Weighing, scores: Floats) -> float:
    people, best = len(scores), int(scores.argmax())
    share = _odds_by_track(facts, facts[row]["seated"])
    # Whoever has been seen today looking otherwise leaves their share of the chance to those who have not.
    share *= 1 - _accounted_for(facts, weighing.others, weighing.links, people) / (people + UNSEEN_PEOPLE)
    like_stranger, like_best = _closest(facts, weighing.others, weighing.alike, best)
    # A stranger who was seen today is a rival like anyone enrolled, unless the best match's own tracks fit better.
    known = np.exp(min(like_stranger - max(like_best - scores[best], 0), 60))
    return float(max(share, LEAST_SHARE) * at_first(people) + known)


@kernel
def _odds_by_track(facts: Facts, seated: bool) -> float:
    """Against a track's being of someone enrolled: evens, or less where the day has shown strangers to be rare.

    Tracks that never stand are counted apart, as few visitors come in wheelchairs. All doubt counts as a stranger.
    """
    known = strangers = UNSEEN_TRACKS / 2
    for track in facts:
        if track.pure and track.seated == seated and track.looks >= LEAST_COUNTED_LOOKS:
            chance = 0 if track.person == NOBODY else track.odds / (1 + track.odds)
            known, strangers = known + chance, strangers + 1 - chance
    return min(strangers / known, 1)


@kernel
def _accounted_for(facts: Facts, others: Mask, links: Mask, people: int) -> float:
    odds = np.zeros(people)
    for n, track in enumerate(facts):
        if others[n] and not links[n] and track.pure and track.person != NOBODY:
            odds[track.person] = max(odds[track.person], track.odds)
    return float(np.sum(odds / (1 + odds)))


@kernel
def _closest(facts: Facts, others: Mask, alike: Floats, person: int) -> tuple[float, float]:
    """The best fit among the tracks of strangers, and among those that may be of this person."""
    like_stranger = like_person = -np.inf
    for n, track in enumerate(facts):
        if others[n] and track.stranger:
            like_stranger = max(like_stranger, alike[n])
        elif others[n] and track.person == person:
            like_person = max(like_person, alike[n])
    return like_stranger, like_person
