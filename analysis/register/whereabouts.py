"""Who was out of the building at a given moment, and so may be the one who came in then."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from analysis.arrays import Floats
from analysis.default.shape import same_figure, same_person
from analysis.exit_rule import Absence, Roll
from analysis.method import Passage
from analysis.register.day import Day
from analysis.register.naming import AWAY, CHANGED, UNSEEN_STRANGERS, staleness
from analysis.register.occupants import Occupant
from analysis.register.tracks import Track

SLIPS_OUT = 1e-4  # the chance that someone who was surely seen indoors lately has left unnoticed since
SIGNED_IN_EARLY_S = 1800  # a carer may record that someone is back on seeing the car


class Whereabouts:
    """Chances are arrays over `residents`. A carer's word on a track never shows that someone enrolled is indoors."""

    def __init__(self, day: Day, roll: Roll) -> None:
        self._day, self._occupants, self._roll, self.residents = day, day.occupants, roll, list(roll.residents)
        self.places = np.array([day.enrolled.places.get(each, -1) for each in self.residents], int)
        self.unenrolled = self.places < 0

    def outside(self, at_s: float) -> Floats:
        """From all that was seen before. Those whom no camera can name are indoors until something says otherwise."""
        outside, last_s = np.where(self.unenrolled, SLIPS_OUT, AWAY), np.full(len(self.places), -np.inf)
        for when_s, left, chances in sorted(self._comings_and_goings(at_s), key=lambda event: event[:2]):
            outside = outside + (1 - outside) * chances if left else outside * (1 - chances)
            last_s[(chances > 0.5) & (not left)] = when_s
        stale = np.array([staleness(at_s - each) for each in last_s.tolist()]) * ~self.unenrolled
        absent = {each.person for each in self._absences(at_s) if not self._seen_to_return(each, at_s)}
        at_least = np.maximum(SLIPS_OUT + AWAY * np.maximum(stale, self._day.naming.unwatched), self.of(absent))
        return np.asarray(np.maximum(outside, at_least))

    def came_back_unnoticed(self, at_s: float) -> Floats:
        """Who was out then and is back now, with no arrival confirmed as them: so a "visitor" was them."""
        back = (each for each in self._absences(at_s) if each.until_s < math.inf)
        return self.of({each.person for each in back if not self._seen_to_return(each, math.inf)})

    def not_seen_otherwise(self, resident: int, occupant: Occupant) -> float:
        """How far it counts against an occupant's being the resident in this place that others seem to be them.

        A coat may come off and go on again, but nobody changes back and forth all day, or is in two places.
        """
        occupants, mine, ratio = self._occupants, occupant.tracks, 1.0
        chances = occupants.by_evidence[:, self.places[resident]] * ~self.unenrolled[resident]
        unlike = same_figure(np.array(occupants.beliefs[occupant.row]), occupants.beliefs) < 0
        for row in np.flatnonzero((chances > 0.5) & unlike).tolist():
            theirs = occupants.by_row[row].tracks
            turns = sorted([*mine, *theirs.ending(mine[0].start_s)], key=lambda each: each.end_s)
            changes = sum(one.claim.occupant != other.claim.occupant for one, other in itertools.pairwise(turns))
            at_once = any(any(theirs.elsewhere(each)) for each in mine)
            same = 0 if at_once else CHANGED ** max(changes - 2, 0)
            ratio = min(ratio, 1 - chances[row] + chances[row] * max(same, SLIPS_OUT))
        return ratio

    def confirmed(self, *tracks: Track) -> Floats:
        return self.of({track.word.confirmed for track in tracks})

    def of(self, people: set[int] | set[int | None]) -> Floats:
        return np.array([float(person in people) for person in self.residents])

    def _absences(self, at_s: float) -> Iterator[Absence]:
        absences = self._roll.absences
        return (each for each in absences if each.since_s <= at_s <= each.until_s + SIGNED_IN_EARLY_S * each.signed_in)

    def _seen_to_return(self, absence: Absence, before_s: float) -> bool:
        """Whether their absence has ended, and a carer has picked out their arrival."""
        arrivals = (
            (self._day.tracks.get(key), each) for key, some in self._occupants.passages.items() for each in some
        )
        return absence.until_s < before_s and any(
            track and track.word.confirmed == absence.person and each.inward and absence.since_s <= each.at_s < before_s
            for track, each in arrivals
        )

    def _comings_and_goings(self, before_s: float) -> Iterator[tuple[float, bool, Floats]]:
        """When, whether it was an exit or a sight indoors, and the chance that it was each resident."""
        for occupant in self._occupants.by_id.values():
            if (seen_s := occupant.tracks.last_end_s(before_s)) is not None:
                yield seen_s, False, self._on_roll(self._occupants.by_evidence[occupant.row])
        for person in itertools.compress(self.residents, self.unenrolled):
            if self._roll.seen_s.get(person, math.inf) < before_s:
                yield self._roll.seen_s[person], False, self.of({person})
        yield from ((seen_s, True, chances) for at_s, seen_s, chances in self._exits if at_s < before_s)

    @cached_property
    def _exits(self) -> list[tuple[float, float, Floats]]:
        """When, when its track was last seen, and who left."""
        exits = []
        for key, passages in self._occupants.passages.items():
            track = self._day.tracks.get(key)
            for each in (each for each in passages if not each.inward):
                exits.append((each.at_s, max(each.at_s, track.end_s if track else 0), self._who_left(track, each)))
        return exits

    def _who_left(self, track: Track | None, passage: Passage) -> Floats:
        """Someone whom nothing explains may be anyone, and above all whoever no camera can name."""
        anyone = np.where(self.unenrolled, 1, 1 / max(len(self.places), 1)) * (not passage.quiet)
        if track is None:
            return anyone
        if occupant := self._day.occupant_of(track):
            chances, said = self._occupants.by_evidence[occupant.row], [*occupant.marked.values()]
            unexplained = self._occupants.facts[occupant.row]["unexplained"]
        else:
            weights = np.append(
                np.exp(same_person(track.belief, self._day.enrolled.known), dtype=float), UNSEEN_STRANGERS
            )
            chances, said, unexplained = weights / weights.sum(), [track], weights[-1] / weights.sum()
        chances = self._on_roll(chances) + anyone * (unexplained if passage.alone else 1) + self.confirmed(*said)
        return np.asarray(chances.clip(0, 1))

    def _on_roll(self, chances: Floats) -> Floats:
        return np.asarray(chances[self.places] * ~self.unenrolled)
