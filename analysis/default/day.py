"""Weigh the four kinds of evidence, each as a log likelihood ratio against "someone else"."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from analysis.arrays import Floats, Ints, Mask
from analysis.certainty import Certainty
from analysis.default import layout
from analysis.default.building import learn_walks, someone_else
from analysis.default.door import enrolled_postures, excluded_at_door
from analysis.default.rivals import LEAST_RIVAL_LOG_ODDS, elsewhere, seen_otherwise, stranger_odds
from analysis.default.shape import DIMENSIONS, LASTING, fuse, population_centre, same_figure, same_person
from analysis.default.table import Table
from analysis.method import Claim, Descriptors, People, Sighting, Verdict, best_of, ranked

if TYPE_CHECKING:
    from analysis.default.method import DefaultMethod

# A day starts with each track as likely to be a stranger as to be any of the people enrolled. Enrolling only a few
# makes none of them likelier, as everyone else still walks past. Set with real data.
LEAST_POPULATION = 50
# Log odds.
PROBABLY = 4.1
MIGHT_BE = -1.0
INDEPENDENT = 4.1
RULED_OUT = -6.0
CONFIRMED = 30.0

AS_ENROLLED = 0.15  # the chance that someone is in the clothes that they were enrolled in, or in ones of that cut
AS_EARLIER = 0.8  # and that their figure is as it was earlier today, and is read as well
LINK = 7.0  # two tracks are taken for one person from this ratio of colours and figure together
MOST_LINKS = 12
SIMILAR_FIGURE_WEIGHT = 0.3  # against colours, which real cameras agree on better; set with real data
MOST_FIGURE_GAIN = 8.0  # so that a body which does not fit its enrolment is not named by its clothes
SAME_DAY_SHARED_ERROR, DAYS_SHARED_ERROR = 0.6, 0.5
OUTFIT_LIFE_S = 16 * 3600
OUTFITS_KEPT = 6
TEACHING_LOOKS = 5
MOST_REVISITS = 12
WALKS_EVERY = 50  # new independent names


class EvidenceDay:
    def __init__(self, method: "DefaultMethod", enrolled: People, learned: People) -> None:
        self._method, self._metric, self._people = method, method.metric, list(enrolled)
        self._enrolled, self._known = np.zeros((2, len(enrolled), 2, DIMENSIONS), np.float32)
        for place, (person, templates) in enumerate(enrolled.items()):
            self._enrolled[place] = self._known[place] = fuse(
                layout.beliefs(np.concatenate(templates)), SAME_DAY_SHARED_ERROR
            )
            if later := learned.get(person):
                days = np.concatenate([self._enrolled[place][None], layout.beliefs(np.concatenate(later))])
                self._known[place, :, LASTING] = fuse(days, DAYS_SHARED_ERROR)[:, LASTING]
        self._postures = np.array([enrolled_postures(templates) for templates in enrolled.values()])
        self._centre = population_centre(self._enrolled)
        self._enrolled -= self._centre
        self._known -= self._centre
        self._table = Table(self._metric, self._centre, {person: place for place, person in enumerate(self._people)})
        self._walks_s: dict[tuple[int, int], float] = {}
        self._walks_from = 0

    def put(self, sighting: Sighting, claim: Claim) -> None:
        self._table.note(self._table.put(sighting), claim)

    def drop(self, key: Hashable) -> None:
        self._table.drop(key)

    def similar(self, descriptors: Descriptors, most: int) -> list[tuple[Hashable, float]]:
        template, table = self._method.template(descriptors), self._table
        cosines = table.outfits @ self._metric.embed(layout.outfits(template))[0]
        return self._most_like(cosines, same_figure(layout.beliefs(template)[0] - self._centre, table.beliefs), most)

    def judge(self, sighting: Sighting, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        table = self._table
        row = table.put(sighting)
        cosines, figure = table.outfits @ table.outfits[row], same_figure(table.beliefs[row], table.beliefs)
        verdict = self._name(sighting, descriptors, row, cosines, figure) if self._people else Verdict()
        found = self._most_like(cosines, figure, most_similar + 1) if most_similar else []
        return replace(verdict, similar=[(key, score) for key, score in found if key != sighting.key][:most_similar])

    def _most_like(self, cosines: Floats, figure: Floats, most: int) -> list[tuple[Hashable, float]]:
        table = self._table
        # Not clipped as evidence is, so that the best of several good fits still comes first.
        scores = np.where(cosines == 0, 0, self._metric.slope * cosines + self._metric.offset)
        scores += SIMILAR_FIGURE_WEIGHT * np.log(AS_EARLIER * np.exp(np.minimum(figure, 60)) + 1 - AS_EARLIER)
        scores[~table.facts["used"]] = -np.inf
        return [(table.keys[row], round(float(scores[row]), 4)) for row in best_of(scores, most)]

    def _name(self, sighting: Sighting, descriptors: Descriptors, row: int, cosines: Floats, figure: Floats) -> Verdict:
        table = self._table
        before, belief = table.facts[row].copy(), table.beliefs[row]
        apart, fit = someone_else(table, row, self._walks()), self._metric.evidence(cosines)
        others = table.facts["used"] & ~apart & (abs(table.facts["start_s"] - sighting.start_s) < OUTFIT_LIFE_S)
        others[row] = False
        alike = fit + figure
        # A merged track may have one person's colours and the other's shape, so its figure alone must fit.
        links = others & (fit >= 0) & (np.where(table.facts["pure"], alike, figure) >= LINK)
        pooled, unmerged = self._pooled_belief(row, links), self._pooled_belief(row, links & table.facts["pure"])

        shape = same_person(belief, self._known, AS_ENROLLED)
        outfit, by_figure = self._evidence_of_today(others, fit, figure, shape)
        # The linked tracks are often those that today's outfit was learned from, so only the stronger account counts.
        by_pooling, by_today = same_person(pooled, self._known, AS_ENROLLED) - shape, outfit + by_figure
        linked = by_figure + np.where(by_today > 0, np.maximum(by_pooling - by_today, 0), by_pooling)
        denied = np.where(np.isin(self._people, sighting.denied), -CONFIRMED, 0)
        alone = shape + outfit + linked + denied
        building = elsewhere(table.facts, apart, len(shape)) + seen_otherwise(table.facts, others, alike, len(shape))
        scores, strangers = alone + building, stranger_odds(table.facts, before["seated"])
        best, log_odds = _best(scores, strangers)

        sure_of, sure_log_odds = _best(same_person(unmerged, self._enrolled, AS_ENROLLED) + denied)
        # A rival's claim on this very person is left out, or the two would echo each other.
        claimed = int(alone.argmax())
        claimed_log_odds = _best(np.where(np.arange(len(alone)) == claimed, alone, scores), strangers)[1]
        independent = bool(
            before["pure"] and sure_of == claimed and sure_log_odds >= INDEPENDENT and shape[claimed] > 0
        )
        claim = Claim(
            self._people[claimed], round(claimed_log_odds, 2), independent, log_odds >= PROBABLY and best == claimed
        )
        if sighting.confirmed is not None:
            claim = Claim(sighting.confirmed, CONFIRMED, bool(before["pure"]), named=True)
        table.note(row, claim)
        parts = {"shape": shape, "outfit": outfit, "linked": linked, "building": building}
        measured = before["information"] > 0
        unaided = (
            sighting.confirmed is not None or _best(same_person(belief, self._enrolled, AS_ENROLLED))[1] >= INDEPENDENT
        )
        if not (measured or outfit.any() or linked.any()):
            return Verdict(claim=claim, revisit=self._affected(row, before, apart, others, alike))
        excluded = np.array(self._people)[excluded_at_door(descriptors, self._postures, shape, outfit + linked)]
        return Verdict(
            ranked(self._people, scores),
            Certainty.PROBABLY
            if log_odds >= PROBABLY
            else Certainty.MIGHT_BE
            if log_odds >= MIGHT_BE
            else Certainty.UNIDENTIFIED,
            {kind: round(float(part[best]), 2) for kind, part in parts.items()},
            claim,
            teaches=claim.independent and claim.named and unaided and len(descriptors) >= TEACHING_LOOKS,
            ruled_out=bool(
                before["pure"] and sighting.confirmed is None and np.logaddexp.reduce(shape) < RULED_OUT > alone.max()
            ),
            revisit=self._affected(row, before, apart, others, alike),
            excluded=frozenset(excluded.tolist()) - {sighting.confirmed},
        )

    def _pooled_belief(self, row: int, linked: Mask) -> Floats:
        """With those of other tracks of the same figure and clothes, which saw other sides and postures."""
        table = self._table
        rows = np.flatnonzero(linked)
        rows = rows[best_of(table.facts["information"][rows], MOST_LINKS)]
        pooled = fuse(table.beliefs[[row, *rows]], SAME_DAY_SHARED_ERROR) if len(rows) else table.beliefs[row]
        return np.asarray(pooled, np.float32)

    def _evidence_of_today(self, others: Mask, fit: Floats, figure: Floats, shape: Floats) -> tuple[Floats, Floats]:
        """For each person, what today's colours say, and what today's figure adds to that and to their `shape`."""
        sources = self._todays_looks(others)
        people = self._table.facts["person"][sources]

        def log_mean(log_ratios: Floats, weights: Mask) -> Floats:
            counts = np.bincount(people, weights, len(shape))
            total = np.bincount(people, weights * np.exp(log_ratios.astype(float)), len(shape))
            return np.log(total / np.maximum(counts, 1), out=np.zeros(len(shape)), where=counts > 0)

        lit = fit[sources] != 0
        outfit = log_mean(fit[sources], lit)
        # The figure includes the body, so it is another account of the shape, and not further evidence.
        gain = np.log1p(AS_EARLIER * np.expm1(np.minimum(figure[sources] - shape[people], MOST_FIGURE_GAIN)))
        return outfit, log_mean(np.where(lit, fit[sources] - outfit[people], 0) + gain, figure[sources] != 0)

    def _todays_looks(self, others: Mask) -> Ints:
        """Each person's latest independent names, less any in colours that their very latest lit one does not fit."""
        facts, outfits = self._table.facts, self._table.outfits
        sources = np.flatnonzero(others & facts["independent"] & facts["named"])
        sources = sources[np.lexsort((-facts["end_s"][sources], facts["person"][sources]))]
        people = facts["person"][sources]
        sources = sources[np.arange(len(sources)) - np.searchsorted(people, people) < OUTFITS_KEPT]
        people, latest = facts["person"][sources], np.zeros(len(self._people), int)
        lit = sources[facts["lit"][sources]][::-1]
        latest[facts["person"][lit]] = lit
        fits = self._metric.evidence(np.einsum("nd,nd->n", outfits[sources], outfits[latest[people]]))
        return np.asarray(sources[fits >= 0])

    def _affected(self, row: int, before: Any, apart: Mask, others: Mask, alike: Floats) -> list[Hashable]:
        facts = self._table.facts
        now = facts[row]
        affected = np.zeros(len(facts), bool)
        if now["person"] != before["person"] or abs(now["log_odds"] - before["log_odds"]) > 0.1:
            for claim in (before, now):  # Most claims are strangers', and too weak to matter.
                if claim["log_odds"] > LEAST_RIVAL_LOG_ODDS:
                    affected |= apart & (facts["person"] == claim["person"]) & (facts["log_odds"] >= MIGHT_BE)
        taught, teaches = (each["person"] if each["independent"] and each["named"] else None for each in (before, now))
        if taught != teaches:
            affected |= others & (alike > 1) & (~facts["named"] | (facts["person"] != teaches))
        rows = np.flatnonzero(affected)
        return [self._table.keys[rows[i]] for i in best_of(alike[rows] + 100 * apart[rows], MOST_REVISITS)]

    def _walks(self) -> dict[tuple[int, int], float]:
        count = int(self._table.facts["independent"].sum())
        if count != self._walks_from and (count < WALKS_EVERY or abs(count - self._walks_from) >= WALKS_EVERY):
            self._walks_s, self._walks_from = learn_walks(self._table), count
        return self._walks_s


def _best(scores: Floats, strangers: float = 1) -> tuple[int, float]:
    """The best match, and the log odds that it is them and neither another of the people nor a stranger."""
    best = int(scores.argmax())
    others = np.array(scores, float)
    others[best] = np.log(strangers * max(len(scores), LEAST_POPULATION))
    return best, min(float(scores[best] - np.logaddexp.reduce(others)), CONFIRMED - 5)
