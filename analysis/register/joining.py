"""Whether a track is of an occupant whom the register knows, or of a new one."""

import hashlib
from typing import Any

import numpy as np

from analysis.arrays import Floats, Mask
from analysis.method import Claim, Word
from analysis.register.day import Day
from analysis.register.likeness import Likeness, expected
from analysis.register.naming import MOST_ODDS, UNSEEN_PASSAGE, Weights
from analysis.register.occupants import Occupant
from analysis.register.tracks import Track

SURE_OCCUPANT = 0.8  # to join one or to start one; a more doubtful track is named, but changes no summary


def shares(day: Day, track: Track, likeness: Likeness, weights: Weights, left: Occupant | None) -> Floats:
    """The chance that the track is of each row's occupant and, last, of none. It was taken out of `left`."""
    occupants = day.occupants
    if left and left.tracks and any(word.on_all for word in (track.word, *left.words)):  # It must reach them all.
        return np.eye(1, len(occupants.facts) + 1, left.row).ravel()
    # An occupant who has been poorly seen says less of the body than the enrolment of whoever they may be.
    by_enrolment = np.log(occupants.chances[:, :-1] @ weights.fits + 1e-300) - np.maximum(weights.bodies, 0)
    log_ratios = likeness.figures + day.metric.evidence(likeness.cosines) + np.maximum(by_enrolment, 0)
    by_time = expected(occupants.facts, track.start_s, bool(day.occupants.arrival(track)))
    accounts = np.append(by_time * np.exp(log_ratios), weights.all.sum())
    for row in np.flatnonzero(accounts[:-1] > (1 - SURE_OCCUPANT) / 10 * accounts[-1]).tolist():
        if others := day.overlaps.apart(track, occupants.by_row[row].tracks):
            # Two cameras may yet turn out to see one spot.
            accounts[row] *= 0 if any(each.camera == track.camera for each in others) else UNSEEN_PASSAGE**2
    return np.asarray(accounts / accounts.sum())


def inherited(day: Day, chances: Floats, weights: Weights) -> Floats:
    """The chance of being each person and, last, a stranger, from its `shares` in occupants who lack its looks."""
    total = chances[-1] * weights.all / weights.all.sum()
    for row in np.flatnonzero(chances[:-1] > 1 / MOST_ODDS).tolist():
        better = np.append(weights.fits * np.exp(-max(float(weights.bodies[row]), 0)), 1)  # as in `shares`
        theirs = day.occupants.chances[row] * np.maximum(better, 1)
        total += chances[row] * theirs / theirs.sum()
    return np.asarray(total)


def join(day: Day, track: Track, chances: Floats) -> Claim:
    """`chances` are its `shares`. An arrival, or a carer's word, must not be lost for want of an occupant."""
    facts, row, came_in = day.occupants.facts, int(chances.argmax()), bool(day.occupants.arrival(track))
    if row < len(facts) and max(chances[row], chances[:-1] @ _one_person(facts, row)) >= SURE_OCCUPANT:
        occupant = day.occupants.by_row[row]
        split_off = not track.word.on_all and _contradicts(day, track.word, occupant)
        return Claim() if split_off else Claim(occupant.id, arrived=bool(facts[row]["arrived"]))
    if chances[-1] < SURE_OCCUPANT and not (came_in or track.word.visitor or track.word.confirmed is not None):
        return Claim()
    id = int.from_bytes(hashlib.sha256(repr(track.key).encode()).digest()[:7]) + 1  # The same on every worker.
    while id in day.occupants.by_id:
        id += 1
    return Claim(id)


def _one_person(facts: Any, row: int) -> Mask:
    """Someone may be two occupants, from views that were too poor to join. Either will do."""
    return np.asarray((facts["best"] == facts[row]["best"]) & (facts["odds"] > 1) & (facts[row]["odds"] > 1))


def _contradicts(day: Day, word: Word, occupant: Occupant) -> bool:
    if word == Word():
        return False
    person, named = day.label(occupant)
    return person in word.denied or (named and (word.visitor or word.confirmed not in (None, person)))
