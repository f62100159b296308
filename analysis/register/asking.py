"""“Who is this?”: whom a carer is asked about, whether the body contradicts the answer, and what it enrols from."""

import math
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analysis.default.shape import same_body, same_figure, same_person
from analysis.exit_rule import Roll
from analysis.method import Word
from analysis.questions import Why
from analysis.register.day import Day
from analysis.register.naming import FRESH_S, PROBABLY, odds_of
from analysis.register.occupants import Occupant
from analysis.register.tracks import Track
from analysis.register.verdicts import TEACHING_LOOKS

LEAST_CHANCE = 0.1  # of being a resident, to be asked about; and of being one of them, for that name to be offered
MOST_OFFERED = 3
MISFIT, AGREES = math.log(1 / 100), math.log(20)  # log ratios of the body
ENROLLING_TRACKS = 4  # for one answer; the clothes are the same, so more add little
WHOLE_AFTER_S = 60  # from its start, a track has ended or has looks enough


class Doubt(NamedTuple):
    why: Why
    against: int | None = None  # whose enrolment is wrong, if the answer is right


@dataclass(frozen=True)
class Question:
    occupant: int
    key: Hashable  # of their latest good track, on which the answer is said
    seen_s: float
    likeliest: list[int]
    doubts: dict[int, Doubt]  # for each resident whom the body contradicts
    checks: int | None  # the resident on trial whom the cameras take them for


class Asking:
    def __init__(self, day: Day, roll: Roll) -> None:
        self._day, self._occupants, self._enrolled, self._roll = day, day.occupants, day.enrolled, roll
        self._named: dict[int, list[Occupant]] = {}
        for occupant in self._occupants.by_id.values():
            person, named = day.label(occupant)
            if named and person is not None:
                self._named.setdefault(person, []).append(occupant)

    def questions(self, now_s: float, on_trial: Collection[int], measured: Collection[Hashable]) -> Iterator[Question]:
        """The unnamed, the most seen first; then one for each resident on trial, for a second carer to answer.

        `measured` are the tracks that still have their looks. Without one, an answer enrols nobody until they are seen
        again, so those come later. Whoever came in by a door is left to “Who came in?”.
        """
        found = []
        for occupant in self._occupants.by_id.values():
            facts, good = self._occupants.facts[occupant.row], [each for each in occupant.tracks if _good(each)]
            spoken_for = any(word.visitor or word.confirmed is not None for word in occupant.words)
            if not good or spoken_for or facts["arrived"] or not facts["inside"] or now_s - facts["last_s"] > FRESH_S:
                continue
            person, named = self._day.label(occupant)
            if (person in on_trial) if named else sum(self._chances(occupant, now_s).values()) >= LEAST_CHANCE:
                seen_s = sum(each.end_s - each.start_s for each in occupant.tracks)
                order = named, not any(each.key in measured for each in good), -seen_s, occupant.id
                found.append((order, occupant, good[-1], seen_s, person if named else None))
        checked = set()
        for _, occupant, track, seen_s, person in sorted(found, key=lambda each: each[0]):
            if person is None or person not in checked:
                checked.add(person)
                doubts = self._doubts(occupant)
                # A second opinion is worth nothing if the first is put before it.
                offered = self._likeliest(occupant, doubts, now_s) if person is None else []
                yield Question(occupant.id, track.key, seen_s, offered, doubts, person)

    def doubt(self, key: Hashable, person: int) -> Doubt | None:
        """What speaks against this track's occupant being that resident. The answer itself is left out."""
        return self._doubts(occupant).get(person) if (occupant := self._occupant(key)) else None

    def bears_out(self, key: Hashable, person: int) -> bool:
        """Whether this is plainly the body that the resident was enrolled from, with nothing that was learned since."""
        occupant, place = self._occupant(key), self._enrolled.places.get(person)
        if occupant is None or place is None:
            return False
        fits = same_person(np.array(self._occupants.beliefs[occupant.row]), self._enrolled.as_enrolled)
        return bool(fits.argmax() == place and fits[place] >= AGREES)

    def enrolling(self, key: Hashable, now_s: float, measured: Collection[Hashable], had: int) -> list[Hashable]:
        """More tracks to enrol from, for the answer on this one, which has `had` some. Each must be like it itself."""
        if not (occupant := self._occupant(key)) or (answered := self._day.tracks[key]).word.queried:
            return []
        person = answered.word.confirmed
        tracks = [
            each
            for each in occupant.tracks
            if each.key in measured
            and _good(each)
            and now_s - each.start_s >= WHOLE_AFTER_S
            and (each.word == Word() or each.word.confirmed == person)
            and (each is answered or same_figure(answered.belief, each.belief[None])[0] > 0)
        ]
        tracks.sort(key=lambda each: (each is not answered, -each.information))
        stands = person is not None and occupant.called == person
        return [each.key for each in tracks[: max(ENROLLING_TRACKS - had, 0)]] if stands else []

    def _occupant(self, key: Hashable) -> Occupant | None:
        return self._day.occupant_of(track) if (track := self._day.tracks.get(key)) else None

    def _chances(self, occupant: Occupant, now_s: float) -> dict[int, float]:
        """Of being each resident. Those who are neither enrolled nor named today share a stranger's, with one more."""
        chances, places = self._occupants.chances[occupant.row], self._enrolled.places
        known = {person: float(chances[places[person]]) for person in self._roll.residents if person in places}
        unknown = [each for each in self._roll.residents if each not in places and not self._lately(each, now_s)]
        return known | dict.fromkeys(unknown, float(chances[-1]) / (len(unknown) + 1))

    def _likeliest(self, occupant: Occupant, doubts: Collection[int], now_s: float) -> list[int]:
        denied = {person for word in occupant.words for person in word.denied}
        chances = {p: each for p, each in self._chances(occupant, now_s).items() if p not in doubts and p not in denied}
        likely = [person for person, chance in chances.items() if chance >= LEAST_CHANCE]
        likely.sort(key=lambda person: -chances[person])
        # Of several who are equally likely, none is put first.
        cut = chances[likely[MOST_OFFERED]] if len(likely) > MOST_OFFERED else 0
        return [person for person in likely if chances[person] > cut]

    def _lately(self, person: int, at_s: float) -> list[Occupant]:
        facts = self._occupants.facts
        return [each for each in self._named.get(person, ()) if at_s - facts[each.row]["last_s"] <= FRESH_S]

    def _doubts(self, occupant: Occupant) -> dict[int, Doubt]:
        occupants, ids, places = self._occupants, self._enrolled.ids, self._enrolled.places
        belief, by_evidence = np.array(occupants.beliefs[occupant.row]), occupants.by_evidence[occupant.row]
        fits, bodies = same_person(belief, self._enrolled.known), same_body(belief, occupants.beliefs)
        best = int(by_evidence[:-1].argmax()) if ids else None
        rival = best if best is not None and odds_of(by_evidence, best) >= PROBABLY else None
        walks, doubts = not any(each.seated for each in occupant.summary), {}
        for person in self._roll.residents:
            fit = fits[places[person]] if person in places else 0
            others = [each for each in self._lately(person, occupant.tracks[0].start_s) if each is not occupant]
            if rival is not None and ids[rival] != person and fit - fits[rival] < MISFIT:
                doubts[person] = Doubt(Why.LIKE_ANOTHER, ids[rival])
            elif fit < MISFIT:
                doubts[person] = Doubt(Why.UNLIKE, person)
            elif any(bodies[each.row] < MISFIT or self._at_once(occupant, each) for each in others):
                doubts[person] = Doubt(Why.SEEN_ELSEWHERE)
            elif walks and person in self._roll.cannot_walk:
                doubts[person] = Doubt(Why.WALKS)
        return doubts

    def _at_once(self, one: Occupant, other: Occupant) -> bool:
        return any(self._day.overlaps.apart(track, other.tracks) for track in one.summary)


def _good(track: Track) -> bool:
    return not track.merged and track.looks >= TEACHING_LOOKS
