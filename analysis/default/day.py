"""From the evidence on a sighting to its name, and to what that means for the day's other sightings."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from analysis.arrays import Floats, kernel
from analysis.certainty import Certainty
from analysis.default import door, layout, strangers
from analysis.default.building import Building
from analysis.default.revisits import affected_rows
from analysis.default.shape import DIMENSIONS, LASTING, fuse, population_centre, same_person
from analysis.default.table import Facts, Table
from analysis.default.today import AS_EARLIER
from analysis.default.weighing import SAME_DAY_SHARED_ERROR, Likeness, Weighing, weigh
from analysis.method import Claim, Descriptors, People, Sighting, Verdict, best_of, ranked

if TYPE_CHECKING:
    from analysis.default.method import DefaultMethod

# Log odds.
PROBABLY = 4.1
MIGHT_BE = -1.0
INDEPENDENT = 4.1
STRANGER = -3.0
RULED_OUT = -6.0
CONFIRMED = 300.0
MOST_SCORE = 200.0  # so that a carer's word outweighs any evidence

SIMILAR_FIGURE_WEIGHT = 0.3  # against colours, which real cameras agree on better; set with real data
DAYS_SHARED_ERROR = 0.5
TEACHING_LOOKS = 5


class EvidenceDay:
    def __init__(self, method: "DefaultMethod", enrolled: People, learned: People) -> None:
        self._method, self._metric, self._people = method, method.metric, list(enrolled)
        self._places = {person: place for place, person in enumerate(enrolled)}
        first, known = np.zeros((2, len(enrolled), 2, DIMENSIONS), np.float32)
        for place, (person, templates) in enumerate(enrolled.items()):
            first[place] = known[place] = fuse(layout.beliefs(np.concatenate(templates)), SAME_DAY_SHARED_ERROR)
            if later := learned.get(person):
                days = np.concatenate([first[place][None], layout.beliefs(np.concatenate(later))])
                known[place, :, LASTING] = fuse(days, DAYS_SHARED_ERROR)[:, LASTING]
        self._centre = population_centre(first)
        self._enrolled, self._known = np.asfortranarray(first - self._centre), np.asfortranarray(known - self._centre)
        self._postures = np.array([door.enrolled_postures(templates) for templates in enrolled.values()])
        self._table = Table(self._metric, self._centre, self._places)
        self._building = Building(self._table)

    def put(self, sighting: Sighting, claim: Claim) -> None:
        self._table.note(self._table.put(sighting), claim)

    def drop(self, key: Hashable) -> None:
        self._table.drop(key)

    def similar(self, descriptors: Descriptors, most: int) -> list[tuple[Hashable, float]]:
        template = self._method.template(descriptors)
        outfit, belief = self._metric.embed(layout.outfits(template))[0], layout.beliefs(template)[0] - self._centre
        return self._most_like(Likeness.of(self._table, outfit, belief), most)

    def judge(self, sighting: Sighting, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        row, likeness = self._compared(sighting)
        verdict = self._name(sighting, len(descriptors), row, self._weigh(row, likeness)) if self._people else Verdict()
        found = self._most_like(likeness, most_similar + 1) if most_similar else []
        return replace(verdict, similar=[(key, score) for key, score in found if key != sighting.key][:most_similar])

    def excluded_at_door(self, sighting: Sighting, descriptors: Descriptors) -> set[int]:
        if not self._people:
            return set()
        weighing = self._weigh(*self._compared(sighting))
        excluded = door.excluded(descriptors, self._postures, weighing.shape, weighing.outfit + weighing.linked)
        return {self._people[place] for place in np.flatnonzero(excluded)} - {sighting.confirmed}

    def _compared(self, sighting: Sighting) -> tuple[int, Likeness]:
        row = self._table.put(sighting)
        return row, Likeness.of(self._table, self._table.outfits[row], self._table.beliefs[row])

    def _weigh(self, row: int, likeness: Likeness) -> Weighing:
        return weigh(self._table, self._metric, row, likeness, self._building.someone_else(row), self._known)

    def _most_like(self, likeness: Likeness, most: int) -> list[tuple[Hashable, float]]:
        scores = _similarity(self._table.facts, *likeness, self._metric.slope, self._metric.offset)
        return [(self._table.keys[row], round(float(scores[row]), 4)) for row in best_of(scores, most)]

    def _name(self, sighting: Sighting, looks: int, row: int, weighing: Weighing) -> Verdict:
        table, denied = self._table, np.zeros(len(self._people))
        denied[[self._places[person] for person in sighting.denied if person in self._places]] = -CONFIRMED
        alone = np.minimum(weighing.shape + weighing.outfit + weighing.linked, MOST_SCORE) + denied
        before, scores = table.facts[row].copy(), alone + weighing.building
        stranger_weight = strangers.stranger_weight(table.facts, row, weighing, scores)
        best, log_odds = _best(scores, stranger_weight)

        # A rival's claim on this very person is left out, or the two would echo each other.
        claimed, unrivalled = int(alone.argmax()), scores.copy()
        unrivalled[claimed] = alone[claimed]
        pure, named = bool(before["pure"]), best == claimed and log_odds >= PROBABLY
        claim = Claim(
            self._people[claimed],
            round(_best(unrivalled, stranger_weight)[1], 2),
            independent=bool(pure and weighing.shape[claimed] > 0 and self._sure(weighing.unmerged, denied) == claimed),
            named=named,
            stranger=bool(pure and np.logaddexp.reduce(weighing.unmerged_shape + denied) < STRANGER),
        )
        if sighting.confirmed is not None:
            claim = Claim(sighting.confirmed, CONFIRMED, independent=pure, named=True)
        table.note(row, claim)
        revisit = [table.keys[each] for each in affected_rows(table.facts, row, before, weighing, MIGHT_BE)]
        if not (before["information"] > 0 or weighing.outfit.any() or weighing.linked.any()):
            return Verdict(claim=claim, revisit=revisit)

        teaches = claim.independent and claim.named and looks >= TEACHING_LOOKS
        unfit = pure and alone[claimed] < RULED_OUT and np.logaddexp.reduce(weighing.shape) < RULED_OUT
        return Verdict(
            ranked(self._people, scores),
            _certainty(log_odds),
            {
                kind: round(float(getattr(weighing, kind)[best]), 2)
                for kind in ("shape", "outfit", "linked", "building")
            },
            claim,
            teaches=teaches and (sighting.confirmed is not None or self._sure(table.beliefs[row], denied) == claimed),
            ruled_out=bool(unfit and sighting.confirmed is None),
            revisit=revisit,
        )

    def _sure(self, belief: Floats, denied: Floats) -> int | None:
        """The place of whoever it surely is by their enrolment alone, with nothing that was learned."""
        best, log_odds = _best(same_person(belief, self._enrolled) + denied, strangers.at_first(len(denied)))
        return best if log_odds >= INDEPENDENT else None


def _certainty(log_odds: float) -> Certainty:
    if log_odds >= PROBABLY:
        return Certainty.PROBABLY
    return Certainty.MIGHT_BE if log_odds >= MIGHT_BE else Certainty.UNIDENTIFIED


def _best(scores: Floats, stranger_weight: float) -> tuple[int, float]:
    """The best match, and the log odds that it is them and neither another of the people nor a stranger."""
    best, others = int(scores.argmax()), scores.copy()
    others[best] = math.log(stranger_weight)
    return best, float(scores[best] - np.logaddexp.reduce(others))


@kernel
def _similarity(facts: Facts, cosines: Floats, figure: Floats, slope: float, offset: float) -> Floats:
    """Not clipped as evidence is, so that the best of several good fits still comes first."""
    scores = np.empty(len(facts))
    for n in range(len(facts)):
        by_figure = np.log(1 - AS_EARLIER)
        if figure[n] > -16:  # Most are far below, where it adds nothing.
            by_figure = np.log(AS_EARLIER * np.exp(min(figure[n], 60.0)) + 1 - AS_EARLIER)
        by_colours = slope * cosines[n] + offset if cosines[n] else 0
        scores[n] = by_colours + SIMILAR_FIGURE_WEIGHT * by_figure if facts[n].used else -np.inf
    return scores
