"""Weigh the four kinds of evidence, each as a log likelihood ratio against "someone else"."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from analysis.arrays import Floats, Mask
from analysis.certainty import Certainty
from analysis.default import layout
from analysis.default.building import learn_walks, someone_else
from analysis.default.door import enrolled_postures, excluded_at_door
from analysis.default.shape import DIMENSIONS, fuse, population_centre, same_body
from analysis.default.table import Table
from analysis.method import Claim, Descriptors, People, Sighting, Verdict, best_of, ranked

if TYPE_CHECKING:
    from analysis.default.method import DefaultMethod

# A track starts as likely to be a stranger as to be any of the people enrolled. Enrolling only a few makes none of
# them likelier, as everyone else still walks past. This number and PROBABLY are set with real data.
LEAST_POPULATION = 50
# Log odds.
PROBABLY = 4.1
MIGHT_BE = -1.0
INDEPENDENT = 4.1
RULED_OUT = -6.0
CONFIRMED = 30.0

LINK_OUTFIT, LINK_BOTH = 4.0, 7.0  # two tracks are taken for one person from these ratios
MOST_LINKS = 12
SAME_DAY_SHARED_ERROR, DAYS_SHARED_ERROR = 0.75, 0.5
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
                self._known[place] = fuse(days, DAYS_SHARED_ERROR)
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
        # Not clipped as evidence is, so that the best of several good fits still comes first.
        scores = np.where(cosines == 0, 0, self._metric.slope * cosines + self._metric.offset)
        scores += np.maximum(same_body(layout.beliefs(template)[0] - self._centre, table.beliefs), RULED_OUT)
        scores[~table.facts["used"]] = -np.inf
        return [(table.keys[row], round(float(scores[row]), 4)) for row in best_of(scores, most)]

    def judge(self, sighting: Sighting, descriptors: Descriptors) -> Verdict:
        table = self._table
        row = table.put(sighting)
        if not self._people:
            return Verdict()
        before, belief = table.facts[row].copy(), table.beliefs[row]
        apart, fit = someone_else(table, row, self._walks()), self._metric.evidence(table.outfits @ table.outfits[row])
        others = table.facts["used"] & ~apart & (abs(table.facts["start_s"] - sighting.start_s) < OUTFIT_LIFE_S)
        others[row] = False
        pooled = self._pooled_belief(row, others, fit)

        shape, outfit = same_body(belief, self._known), self._outfit_evidence(others, fit)
        # The linked tracks are often those that the outfit was learned from, so only the stronger of the two counts.
        linked = same_body(pooled, self._known) - shape
        linked = np.where(outfit > 0, np.maximum(linked - outfit, 0), linked)
        denied = np.where(np.isin(self._people, sighting.denied), -CONFIRMED, 0)
        alone, building = shape + outfit + linked + denied, self._building_evidence(apart)
        scores = alone + building
        best, log_odds = _best(scores)

        sure_of, sure_log_odds = _best(same_body(pooled, self._enrolled) + denied)
        claimed, claimed_log_odds = _best(alone)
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
        unaided = sighting.confirmed is not None or _best(same_body(belief, self._enrolled))[1] >= INDEPENDENT
        if not (measured or outfit.any() or linked.any()):
            return Verdict(claim=claim, revisit=self._affected(row, before, apart, others, fit))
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
            revisit=self._affected(row, before, apart, others, fit),
            excluded=frozenset(excluded.tolist()) - {sighting.confirmed},
        )

    def _pooled_belief(self, row: int, others: Mask, fit: Floats) -> Floats:
        """With those of other tracks in the same clothes and of a like shape, which saw other sides and postures."""
        table = self._table
        alike = np.flatnonzero(others & table.facts["pure"] & (fit >= LINK_OUTFIT))
        alike = alike[fit[alike] + same_body(table.beliefs[row], table.beliefs[alike]) >= LINK_BOTH]
        links = alike[best_of(table.facts["information"][alike], MOST_LINKS)]
        return np.asarray(fuse(table.beliefs[[row, *links]], SAME_DAY_SHARED_ERROR), np.float32)

    def _outfit_evidence(self, others: Mask, fit: Floats) -> Floats:
        """A person's outfit is that of their latest independent names, less any that the very latest does not fit."""
        facts, outfits, evidence = self._table.facts, self._table.outfits, np.zeros(len(self._people))
        sources = np.flatnonzero(others & facts["independent"] & facts["named"] & (fit != 0))
        sources = sources[np.lexsort((-facts["end_s"][sources], facts["person"][sources]))]
        people, firsts = np.unique(facts["person"][sources], return_index=True)
        latest = firsts[np.searchsorted(people, facts["person"][sources])]
        recent = np.arange(len(sources)) - latest < OUTFITS_KEPT
        sources, latest = sources[recent], sources[latest[recent]]
        sources = sources[self._metric.evidence((outfits[sources] * outfits[latest]).sum(1)) > 0]
        counts = np.bincount(facts["person"][sources], minlength=len(evidence))
        total = np.bincount(facts["person"][sources], np.exp(fit[sources]), len(evidence))
        return np.log(total / np.maximum(counts, 1), out=evidence, where=counts > 0)

    def _building_evidence(self, apart: Mask) -> Floats:
        """The odds that a person is elsewhere count against them here, so two claims can never both stand."""
        rivals = self._table.facts[apart]
        rivals = rivals[rivals["person"] >= 0]
        return -np.log1p(
            np.bincount(rivals["person"], np.exp(np.minimum(rivals["log_odds"], CONFIRMED)), len(self._people))
        )

    def _affected(self, row: int, before: Any, apart: Mask, others: Mask, fit: Floats) -> list[Hashable]:
        facts = self._table.facts
        now = facts[row]
        affected = np.zeros(len(facts), bool)
        if now["person"] != before["person"] or abs(now["log_odds"] - before["log_odds"]) > 0.1:
            affected |= apart & np.isin(facts["person"], [now["person"], before["person"]])
        taught, teaches = (each["person"] if each["independent"] and each["named"] else None for each in (before, now))
        if taught != teaches:
            affected |= others & (fit > 1) & (~facts["named"] | (facts["person"] != teaches))
        return [self._table.keys[i] for i in best_of(np.where(affected, fit + 100 * apart, -np.inf), MOST_REVISITS)]

    def _walks(self) -> dict[tuple[int, int], float]:
        count = int(self._table.facts["independent"].sum())
        if count != self._walks_from and (count < WALKS_EVERY or abs(count - self._walks_from) >= WALKS_EVERY):
            self._walks_s, self._walks_from = learn_walks(self._table), count
        return self._walks_s


def _best(scores: Floats) -> tuple[int, float]:
    """The best match, and the log odds that it is them and neither another of the people nor a stranger."""
    best = int(scores.argmax())
    others = np.array(scores, float)
    others[best] = np.log(max(len(scores), LEAST_POPULATION))
    return best, min(float(scores[best] - np.logaddexp.reduce(others)), CONFIRMED - 5)
