"""Who may be going out. A mistake here lets someone leave unnoticed, so every doubt counts toward a resident.

A carer's word that someone is a visitor, or is some other resident, may be wrong too. It is not used, but to rule out
residents who are not enrolled, of whom nothing else can be known.
"""

import itertools
import math
from collections.abc import Hashable, Iterator, Mapping

import numpy as np

from analysis.arrays import Floats
from analysis.default.metric import Metric
from analysis.default.naming import ARRIVALS, AWAY, CHANGED, COAT, UNSEEN_PASSAGE, staleness
from analysis.default.occupants import Occupant, Occupants
from analysis.default.people import Enrolled
from analysis.default.shape import Belief, same_body, same_figure, same_person
from analysis.default.tracks import Track
from analysis.exit_rule import QUIET_BELOW, Leaver, Roll

LEAST_LOOKS = 2  # one may be of a head alone
MISMEASURED = 1e-3  # about this share of simulated tracks fit their own person no better than a stranger's do
UNSEEN_STRANGERS = 2  # their weight as leavers, however many the site has shown: the fewer, the safer
UNENROLLED_WEIGHT = 20  # stands in for the good fit that an enrolled resident's own track would have
MOST_BY_COLOURS = math.log(20)  # coats get borrowed
FIGURE_TRUST = 0.8  # of its log ratio: look-alikes in like coats are commoner than the network expects
SLIPS_OUT = 1e-4  # the chance that one who was just named is out all the same


class Door:
    """Chances are arrays over `roll.residents`."""

    def __init__(
        self,
        roll: Roll,
        enrolled: Enrolled,
        occupants: Occupants,
        tracks: Mapping[Hashable, Track],
        metric: Metric,
        unwatched: float,
    ) -> None:
        self._roll, self._enrolled, self._occupants, self._tracks = roll, enrolled, occupants, tracks
        self._metric, self._unwatched = metric, unwatched
        self._residents = list(roll.residents)
        self._places = np.array([enrolled.places.get(each, -1) for each in self._residents], int)
        self._unenrolled = self._places < 0
        self._cannot_walk = np.array([each in roll.cannot_walk for each in self._residents], bool)
        self._chances: dict[tuple[Occupant, int], Floats] = {}
        self._leavers: dict[Track, Floats] = {}

    def leaver(self, track: Track) -> Leaver:
        """The track must have been taken out of its occupant, or it would vouch for itself."""
        if track.looks < LEAST_LOOKS:
            return Leaver(merged=track.merged)
        came_in = [each.at_s for each in self._occupants.passages.get(track.key, ()) if each.inward]
        if came_in and track.claim.occupant not in self._occupants.by_id:  # They have been in view ever since.
            chances = self._arrival(track, min(came_in), None)
        else:
            chances = self._indoors(track.belief, track.outfit, not track.seated, track.start_s, True)
        chances = np.maximum(chances, self._confirmed([track]))
        return Leaver(dict(zip(self._residents, chances.tolist(), strict=True)), track.merged)

    def in_doubt(self, key: Hashable) -> list[int]:
        came_in = [each.at_s for each in self._occupants.passages.get(key, ()) if each.inward]
        if not came_in or (track := self._tracks.get(key)) is None:
            return []
        occupant = self._occupants.by_id.get(track.claim.occupant or 0)
        chances = self._arrival(track, max(came_in), occupant) * self._unenrolled
        doubtful = np.flatnonzero((chances >= QUIET_BELOW / (1 + len(chances))) & (chances.sum() >= QUIET_BELOW / 2))
        return [self._residents[place] for place in sorted(doubtful, key=lambda place: -chances[place])]

    def _indoors(self, belief: Belief, outfit: Floats, walks: bool, since_s: float, leaving: bool = False) -> Floats:
        """For someone first seen indoors: they are a person enrolled, an earlier occupant, or new to the register."""
        occupants, facts = self._occupants, self._occupants.facts
        residents, others = self._fits(belief, walks)
        residents += (MISMEASURED + UNENROLLED_WEIGHT * self._unenrolled) * ~(self._cannot_walk & walks)
        total = residents.sum() + others + UNSEEN_STRANGERS
        earlier = facts["used"] & (facts["first_s"] < since_s) & (facts["arrived"] | leaving)
        ratios = self._same_or_changed(belief, outfit, occupants.beliefs, occupants.outfits) * earlier
        for row in np.flatnonzero(ratios > QUIET_BELOW * total).tolist():
            occupant, ratio = occupants.by_row[row], ratios[row]
            before = [pair for pair in occupants.passages_of(occupant) if pair[0].at_s <= since_s]
            if arrivals := [track for passage, track in before if passage.inward and facts[row]["arrived"]]:
                # A wrong join must not vouch, so the arrival itself has to fit too.
                (again,) = self._same_or_changed(belief, outfit, arrivals[-1].belief[None], arrivals[-1].outfit[None])
                ratio = math.sqrt(ratio * again)
            chances = self._occupant(occupant, since_s)
            gone = (before and not before[-1][0].inward) or staleness(since_s - facts[row]["last_s"]) == 1
            residents = residents + ratio * chances
            total += ratio * (chances.sum() + (1 - chances.sum()) * (UNSEEN_PASSAGE if gone else 1))
        return np.asarray(residents / total)

    def _occupant(self, occupant: Occupant, before_s: float) -> Floats:
        occupants, facts = self._occupants, self._occupants.facts[occupant.row]
        arrivals = [pair for pair in occupants.passages_of(occupant) if pair[0].inward and pair[0].at_s < before_s]
        if (key := (occupant, len(arrivals))) not in self._chances:
            if facts["arrived"] and arrivals:
                chances = np.max([self._arrival(track, each.at_s, occupant) for each, track in arrivals], 0)
            else:
                belief, outfit = np.array(occupants.beliefs[occupant.row]), occupants.outfits[occupant.row]
                walks = any(track.standing and not track.seated for track in occupant.summary)
                chances = self._indoors(belief, outfit, walks, min(facts["first_s"], before_s))
            chances = np.maximum(chances, self._confirmed(list(occupant.marked.values())))
            self._chances[key] = chances / max(chances.sum(), 1)
        return self._chances[key]

    def _arrival(self, track: Track, at_s: float, occupant: Occupant | None) -> Floats:
        """For someone who came in: a stranger, staff, or a resident who was out."""
        (fits, others), outside = self._fits(track.belief, not track.seated), self._outside(at_s)
        if occupant:
            fits = (fits + self._fits(np.array(self._occupants.beliefs[occupant.row]), not track.seated)[0]) / 2
        if not any(word.visitor for word in (occupant.words if occupant else [track.word])):
            fits += self._unenrolled & ~(self._cannot_walk & (not track.seated))
        residents = (fits + track.merged * CHANGED) * outside  # Merged, the body may be that of whoever brought them.
        for place in np.flatnonzero(residents > QUIET_BELOW * ARRIVALS / 10).tolist():
            residents[place] *= self._not_seen_otherwise(self._places[place], occupant) if occupant else 1
        return np.asarray(residents / (residents.sum() + others + ARRIVALS))

    def _fits(self, belief: Belief, walks: bool) -> tuple[Floats, float]:
        """Likelihood ratios for each resident who is enrolled, and their sum for the staff."""
        enrolled = self._enrolled
        # A template that was learned wrongly can add to a fit, but cannot hide one.
        log_ratios = [same_person(belief, each) for each in (enrolled.as_enrolled, enrolled.known)]
        fits = np.exp(log_ratios, dtype=float).mean(0)
        # From behind, a wheelchair may be taken for someone standing, so a good fit still counts.
        residents = np.append(fits, 0)[self._places] * np.where(self._cannot_walk & walks, UNSEEN_PASSAGE, 1)
        return residents, float(np.delete(fits, self._places[~self._unenrolled]).sum())

    def _same_or_changed(self, belief: Belief, outfit: Floats, beliefs: Floats, outfits: Floats) -> Floats:
        colours = np.minimum(self._metric.evidence(outfits @ outfit), MOST_BY_COLOURS)
        unchanged = np.exp(np.minimum(FIGURE_TRUST * same_figure(belief, beliefs) + colours, 60), dtype=float)
        return np.asarray((1 - COAT) * unchanged + COAT * np.exp(same_body(belief, beliefs), dtype=float))

    def _outside(self, at_s: float) -> Floats:
        """The chance that each resident was out of the building then, from all that was seen before."""
        outside, last_s = np.where(self._unenrolled, SLIPS_OUT, AWAY), np.full(len(self._places), -np.inf)
        for when_s, left, chances in sorted(self._comings_and_goings(at_s), key=lambda event: event[:2]):
            outside = outside + (1 - outside) * chances if left else outside * (1 - chances)
            last_s = np.where((chances > 0.5) & (not left), when_s, last_s)
        stale = np.array([staleness(at_s - each) for each in last_s.tolist()]) * ~self._unenrolled
        outside = np.maximum(outside, SLIPS_OUT + AWAY * np.maximum(stale, self._unwatched))
        for absence in self._roll.absences:
            if absence.since_s <= at_s <= absence.until_s and absence.person in self._residents:
                outside[self._residents.index(absence.person)] = 1
        return np.asarray(outside)

    def _comings_and_goings(self, before_s: float) -> Iterator[tuple[float, bool, Floats]]:
        """When, whether it was an exit or a sight indoors, and the chance that it was each resident."""
        occupants = self._occupants
        for occupant in occupants.by_id.values():
            if (seen_s := occupant.tracks.last_end_s(before_s)) is not None:
                yield seen_s, False, self._by_evidence(occupant)
        for place, person in enumerate(self._residents):
            if self._unenrolled[place] and self._roll.seen_s.get(person, math.inf) < before_s:
                yield self._roll.seen_s[person], False, np.eye(1, len(self._places), place)[0]
        for key, passages in occupants.passages.items():
            for passage in (each for each in passages if not each.inward and each.at_s < before_s):
                track = self._tracks.get(key)
                yield max(passage.at_s, track.end_s if track else 0), True, self._who_left(track, passage.alone)

    def _who_left(self, track: Track | None, alone: bool) -> Floats:
        """Someone who was not measured may be anyone, and above all whoever no camera can name."""
        anyone = np.where(self._unenrolled, 1, 1 / max(len(self._places), 1))
        if track is None:
            return anyone
        if track not in self._leavers:
            occupant = self._occupants.by_id.get(track.claim.occupant or 0)
            self._leavers[track] = anyone  # Meanwhile, should the clocks have led it back to itself.
            if occupant:
                self._leavers[track] = self._occupant(occupant, track.end_s)
            else:
                self._leavers[track] = self._indoors(track.belief, track.outfit, not track.seated, track.start_s, True)
        chances = np.maximum(self._leavers[track], anyone * (not alone)) * ~(self._unenrolled & track.word.visitor)
        return np.asarray(np.maximum(chances, self._confirmed([track])))

    def _not_seen_otherwise(self, place: int, occupant: Occupant) -> float:
        """A coat may come off and go on again, but nobody changes back and forth all day, or is in two places."""
        occupants, ratio = self._occupants, 1.0
        for row in np.flatnonzero(occupants.by_evidence[:, place] > 0.5).tolist() if place >= 0 else ():
            other, chance = occupants.by_row[row], occupants.by_evidence[row, place]
            if other is not occupant and same_figure(occupants.beliefs[row], occupants.beliefs[[occupant.row]])[0] < 0:
                mine = occupant.tracks
                turns = sorted(
                    [*mine, *(each for each in other.tracks if each.end_s > mine[0].start_s)],
                    key=lambda each: each.end_s,
                )
                changes = sum(a.claim.occupant != b.claim.occupant for a, b in itertools.pairwise(turns))
                at_once = any(any(other.tracks.elsewhere(each)) for each in mine)
                ratio = min(
                    ratio, 1 - chance + chance * max(SLIPS_OUT, 0 if at_once else CHANGED ** max(changes - 2, 0))
                )
        return ratio

    def _by_evidence(self, occupant: Occupant) -> Floats:
        return np.asarray(self._occupants.by_evidence[occupant.row][self._places] * ~self._unenrolled)

    def _confirmed(self, tracks: list[Track]) -> Floats:
        said = {track.word.confirmed for track in tracks}
        return np.array([float(person in said) for person in self._residents])
