"""Who may be going out. A mistake here lets someone leave unnoticed, so every doubt counts toward a resident.

A carer's word that someone is a visitor, or is some other resident, may be wrong too. It is not used, but to rule out
residents who are not enrolled, of whom nothing else can be known.
"""

import math

import numpy as np

from analysis.arrays import Floats
from analysis.default.shape import Belief, fuse, same_body, same_figure, same_person
from analysis.exit_rule import QUIET_BELOW, Leaver, Roll
from analysis.register.day import Day
from analysis.register.naming import ARRIVALS, CHANGED, COAT, UNSEEN_PASSAGE, UNSEEN_STRANGERS, staleness
from analysis.register.occupants import Occupant
from analysis.register.people import ONE_DAY_SHARED_ERROR
from analysis.register.tracks import Track
from analysis.register.whereabouts import Whereabouts

LEAST_LOOKS = 2  # one may be of a head alone
MISMEASURED = 5e-4  # about this share of simulated tracks fit their own person no better than most strangers do
UNENROLLED_WEIGHT = 20  # stands in for the good fit that an enrolled resident's own track would have
MOST_BY_COLOURS = math.log(20)  # coats get borrowed
FIGURE_TRUST = 0.8  # of its log ratio: look-alikes in like clothes are commoner than the network expects


class Leavers:
    """Chances are arrays over the residents, as in `Whereabouts`."""

    def __init__(self, day: Day, roll: Roll) -> None:
        self._day, self._occupants, self._where = day, day.occupants, Whereabouts(day, roll)
        self._cannot_walk = self._where.of(set(roll.cannot_walk)) > 0

    def leaver(self, track: Track) -> Leaver:
        """The track must have been taken out of its occupant, or it would vouch for itself."""
        if track.looks < LEAST_LOOKS:
            return Leaver()
        if (came_in := self._occupants.arrival(track)) and not self._day.occupant_of(track):
            chances = self._arrival(track, track.belief, came_in.at_s, None)  # They have been in view ever since.
        else:
            chances = self._indoors(track.belief, track.outfit, not track.seated, track.start_s, leaving=True)
        chances = np.maximum(chances, self._where.confirmed(track))
        merged = track.merged and track.looks * (1 - track.merged_share) < 2 * LEAST_LOOKS  # Never well seen apart.
        return Leaver(dict(zip(self._where.residents, chances.tolist(), strict=True)), merged)

    def in_doubt(self, track: Track) -> list[int]:
        """It errs toward asking, since an answer is worth something only before they leave."""
        if not (came_in := self._occupants.arrival(track)):
            return []
        occupant = self._day.occupant_of(track)
        chances = self._arrival(track, track.belief, came_in.at_s, occupant) * self._where.unenrolled
        doubtful = np.flatnonzero((chances >= QUIET_BELOW / (1 + len(chances))) & (chances.sum() >= QUIET_BELOW / 2))
        return [self._where.residents[place] for place in doubtful]

    def _indoors(self, belief: Belief, outfit: Floats, walks: bool, since_s: float, leaving: bool = False) -> Floats:
        """For someone first seen indoors: they are a person enrolled, an earlier occupant, or new to the register."""
        occupants, facts = self._occupants, self._occupants.facts
        residents, staff = self._fits(belief, walks)
        residents += (MISMEASURED + UNENROLLED_WEIGHT * self._where.unenrolled) * ~(self._cannot_walk & walks)
        total = residents.sum() + staff + UNSEEN_STRANGERS  # However many the site has shown: the fewer, the safer.
        earlier = facts["used"] & (facts["first_s"] < since_s) & (facts["arrived"] | leaving)
        ratios = self._same_or_changed(belief, outfit, occupants.beliefs, occupants.outfits) * earlier
        for row in np.flatnonzero(ratios > QUIET_BELOW * max(total, ratios.max(initial=0) / 100)).tolist():
            occupant, ratio = occupants.by_row[row], ratios[row]
            before = [pair for pair in occupants.passages_of(occupant) if pair[0].at_s <= since_s]
            if arrivals := [(each.at_s, track) for each, track in before if each.inward and facts[row]["arrived"]]:
                # Its other tracks may have joined it wrongly, so only an arrival is trusted to vouch.
                last = arrivals[-1][1]
                ratio = math.sqrt(
                    ratio * self._same_or_changed(belief, outfit, last.belief[None], last.outfit[None])[0]
                )
                first, *again = (self._arrival(track, belief, at_s, occupant) for at_s, track in arrivals)
                chances = np.max([first, *(CHANGED * each for each in again)], 0)  # Those too may have joined wrongly.
            elif leaving:
                on_foot = walks and not any(track.seated for track in occupant.summary)
                pooled = fuse(np.array([belief, occupants.beliefs[row]]), ONE_DAY_SHARED_ERROR)
                chances = self._indoors(pooled, occupants.outfits[row], on_foot, facts[row]["first_s"])
            else:
                continue
            chances = np.maximum(chances, self._where.confirmed(*occupant.marked.values()))
            gone = (before and not before[-1][0].inward) or staleness(since_s - facts[row]["last_s"]) == 1
            residents = residents + ratio * chances
            total += ratio * (chances.sum() + max(1 - chances.sum(), 0) * (UNSEEN_PASSAGE if gone else 1))
        return np.asarray(residents / total)

    def _arrival(self, track: Track, later: Belief, at_s: float, occupant: Occupant | None) -> Floats:
        """For someone who came in, and was `later` read again: a stranger, staff, or a resident who was out."""
        where, walks = self._where, not track.seated
        # In company the body may be partly someone else's, so the later reading then stands alone.
        alone = later is track.belief or track.merged
        fits, staff = self._fits(later if alone else fuse(np.array([track.belief, later]), ONE_DAY_SHARED_ERROR), walks)
        called_visitor = any(word.visitor for word in (occupant.words if occupant else [track.word]))
        unknown = where.unenrolled & ~(self._cannot_walk & walks)
        fits += unknown * (where.came_back_unnoticed(at_s) if called_visitor else 1)
        residents = fits * where.outside(at_s)
        for place in np.flatnonzero(residents > QUIET_BELOW).tolist():
            residents[place] *= where.not_seen_otherwise(place, occupant) if occupant else 1
        return np.asarray(residents / (residents.sum() + staff + ARRIVALS))

    def _fits(self, belief: Belief, walks: bool) -> tuple[Floats, float]:
        """Likelihood ratios for each resident who is enrolled, and their sum for the staff."""
        enrolled, occupants, places = self._day.enrolled, self._occupants, self._where.places
        # A template that was learned wrongly can add to a fit, but cannot hide one.
        log_ratios = [same_person(belief, each) for each in (enrolled.as_enrolled, enrolled.known)]
        fits = np.exp(log_ratios, dtype=float).mean(0)
        # Someone who was surely seen indoors is known better, in today's shoes and hair. It counts for half.
        best = occupants.facts["best"]
        sure = occupants.by_evidence[np.arange(len(best)), best] * ~occupants.facts["arrived"] * bool(len(fits))
        rows = np.flatnonzero(sure > 1 - CHANGED)
        rows = rows[np.argsort(occupants.facts["last_s"][rows])]  # Of two for one person, the latest stands.
        today = np.exp(same_body(belief, occupants.with_best)[rows], dtype=float)
        fits[best[rows]] = sure[rows] * np.sqrt(today * fits[best[rows]]) + (1 - sure[rows]) * fits[best[rows]]
        # From behind, a wheelchair may be taken for someone standing, so a good fit still counts.
        residents = np.append(fits, 0)[places] * np.where(self._cannot_walk & walks, UNSEEN_PASSAGE, 1)
        return residents, float(np.delete(fits, places[places >= 0]).sum())

    def _same_or_changed(self, belief: Belief, outfit: Floats, beliefs: Floats, outfits: Floats) -> Floats:
        colours = np.minimum(self._day.metric.evidence(outfits @ outfit), MOST_BY_COLOURS)
        unchanged = np.exp(FIGURE_TRUST * same_figure(belief, beliefs) + colours, dtype=float)
        return np.asarray((1 - COAT) * unchanged + COAT * np.exp(same_body(belief, beliefs), dtype=float))
