"""Whether a track is of an occupant whom the register knows, or of a new one."""

import hashlib

import numpy as np

from analysis.arrays import Floats
from analysis.method import Claim, Word
from analysis.register.day import Day
from analysis.register.likeness import Likeness, expected
from analysis.register.naming import UNSEEN_PASSAGE, Weights
from analysis.register.occupants import Occupant
from analysis.register.tracks import Track

SURE_OCCUPANT = 0.95  # to join one or to start one; a more doubtful track is named, but changes no summary


def shares(day: Day, track: Track, likeness: Likeness, weights: Weights) -> Floats:
    """The chance that the track is of each row's occupant and, last, of none."""
    occupants = day.occupants
    # An occupant who has been poorly seen says less of the body than the enrolment of whoever they may be.
    by_enrolment = np.log(occupants.chances[:, :-1] @ weights.fits + 1e-300) - np.maximum(weights.bodies, 0)
    log_ratios = likeness.figures + day.metric.evidence(likeness.cosines) + np.maximum(by_enrolment, 0)
    by_time = expected(occupants.facts, track.start_s, bool(day.came_in_s(track)))
    accounts = np.append(by_time * np.exp(log_ratios), weights.all.sum())
    for row in np.flatnonzero(accounts[:-1] > (1 - SURE_OCCUPANT) / 10 * accounts[-1]).tolist():
        if others := day.overlaps.apart(track, occupants.by_row[row].tracks):
            # Two cameras may yet turn out to see one spot.
            accounts[row] *= 0 if any(each.camera == track.camera for each in others) else UNSEEN_PASSAGE**2
    return np.asarray(accounts / accounts.sum())


def join(day: Day, track: Track, chances: Floats) -> Claim:
    """`chances` are its `shares`. An arrival, or a carer's word, must not be lost for want of an occupant."""
    facts, row, came_in = day.occupants.facts, int(chances.argmax()), bool(day.came_in_s(track))
    # One person may be two occupants, from views that were too poor to join. Either will do.
    if row < len(facts) and chances[:-1][facts["best"] == facts[row]["best"]].sum() >= SURE_OCCUPANT:
        occupant = day.occupants.by_row[row]
        split_off = not track.word.on_all and _contradicts(day, track.word, occupant)
        return Claim() if split_off else Claim(occupant.id, arrived=bool(facts[row]["arrived"]))
    if chances[-1] < SURE_OCCUPANT and not (came_in or track.word.visitor or track.word.confirmed is not None):
        return Claim()
    id = int.from_bytes(hashlib.sha256(repr(track.key).encode()).digest()[:7]) + 1  # The same on every worker.
    while id in day.occupants.by_id:
        id += 1
    return Claim(id)


def _contradicts(day: Day, word: Word, occupant: Occupant) -> bool:
    if word == Word():
        return False
    person, named = day.naming.label(occupant)
    return person in word.denied or (named and (word.visitor or word.confirmed not in (None, person)))
