"""What is known of the bodies of the people enrolled."""

import numpy as np

from analysis.arrays import Floats
from analysis.default import layout
from analysis.default.shape import DIMENSIONS, LASTING, TODAY, Belief, fuse, population_centre
from analysis.method import People

# The share of a reading's error that more readings cannot remove.
ONE_DAY_SHARED_ERROR = 0.6  # the clothes, shoes and hair stay the same
DAYS_SHARED_ERROR = 0.3  # habits of dress stay, and so do the cameras


def across_days(beliefs: Floats) -> Belief:
    """Of the body alone. Figures differ from day to day, which must not be taken for a sign of a bad reading."""
    bodies = np.array(beliefs)
    bodies[:, :, TODAY] = 0
    return fuse(bodies, DAYS_SHARED_ERROR)


class Enrolled:
    """Beliefs are (people, 2, DIMENSIONS) in the order of `ids`, relative to `centre`."""

    def __init__(self, enrolled: People, learned: People) -> None:
        self.ids = list(enrolled)
        self.places = {person: place for place, person in enumerate(enrolled)}
        first, known = np.zeros((2, len(enrolled), 2, DIMENSIONS), np.float32)
        for place, (person, templates) in enumerate(enrolled.items()):
            first[place] = known[place] = fuse(layout.beliefs(np.concatenate(templates)), ONE_DAY_SHARED_ERROR)
            if later := learned.get(person):
                days = np.concatenate([first[place][None], layout.beliefs(np.concatenate(later))])
                known[place, :, LASTING] = across_days(days)[:, LASTING]
        self.centre = population_centre(first)
        self.as_enrolled = np.asfortranarray(first - self.centre)  # rests on nothing that was learned
        self.known = np.asfortranarray(known - self.centre)
