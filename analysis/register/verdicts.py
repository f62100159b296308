"""From a track's chances to its name, and to the other tracks whose names that may change."""

import math
from dataclasses import replace

import numpy as np

from analysis.arrays import Floats
from analysis.certainty import Certainty
from analysis.default.shape import same_person
from analysis.exit_rule import QUIET_BELOW
from analysis.method import Claim, Verdict, ranked
from analysis.register.day import LOOSE_TRACKS, Day
from analysis.register.likeness import Likeness
from analysis.register.naming import MIGHT_BE, MOST_ODDS, PROBABLY, Weights, odds_of
from analysis.register.tracks import Track

TEACHING_ODDS, TEACHING_LOOKS = 300, 5  # stricter than for a name, since a wrong template would outlast the day


def verdict(day: Day, track: Track, chances: Floats, weights: Weights, colours: float) -> Verdict:
    """`colours` is what its outfit said for its occupant. The track's claim is brought up to date."""
    found, person, word = (
        _by_body(day, track, chances, weights, colours),
        day.by_word_alone(day.occupant_of(track)),
        track.word,
    )
    if person is None or person in word.denied or word.visitor or word.confirmed not in (None, person):
        return found
    if any(each.claim.named for each in day.rivals(track, person)):
        return found
    day.reclaim(
        track, replace(track.claim, person=person, log_odds=(score := round(math.log(PROBABLY), 2)), named=True)
    )
    return Verdict([(person, score), *found.ranking], Certainty.PROBABLY, {"linked": score}, track.claim)


def _by_body(day: Day, track: Track, chances: Floats, weights: Weights, colours: float) -> Verdict:
    ids, said, chances = day.enrolled.ids, track.word.confirmed, day.naming.heeding(track.word, chances)
    if not ids:
        return Verdict(claim=track.claim)
    best = int(chances[:-1].argmax())
    odds = odds_of(chances, best) if said is not None else min(odds_of(chances, best), MOST_ODDS)
    # The odds that they are elsewhere count against them here, so two claims can never both stand.
    elsewhere = 1 + sum(math.exp(each.claim.log_odds) for each in day.rivals(track, ids[best]))
    shown, named = odds / elsewhere, odds / elsewhere >= PROBABLY or said == ids[best]
    person, log_odds = ids[best] if odds >= MIGHT_BE else None, round(math.log(odds + 1e-300), 2)
    day.reclaim(track, replace(track.claim, person=person, log_odds=log_odds, named=named))
    if not (track.information or colours or named):
        return Verdict(claim=track.claim)

    scores = np.log(chances[:-1] + 1e-300) - math.log(max(chances[-1], 1 / MOST_ODDS) / weights.unseen)
    shape = math.log(weights.fits[best] + 1e-300)
    others = float(scores[best]) - shape - colours
    evidence = {"shape": shape, "outfit": colours, "linked": max(others, 0), "building": min(others, 0)}
    evidence["building"], scores[best] = evidence["building"] - math.log(elsewhere), scores[best] - math.log(elsewhere)
    fit = named and not track.merged and track.looks >= TEACHING_LOOKS and not _queried(day, track)
    return Verdict(
        ranked(ids, scores),
        Certainty.PROBABLY if named else Certainty.MIGHT_BE if shown >= MIGHT_BE else Certainty.UNIDENTIFIED,
        {kind: round(value, 2) for kind, value in evidence.items()},
        track.claim,
        teaches=fit and (said is not None or (shown >= TEACHING_ODDS and _fits_enrolment(day, track, best))),
        ruled_out=bool(chances[:-1].sum() < QUIET_BELOW and not track.merged and said is None),
    )


def affected(day: Day, track: Track, before: Claim) -> list[Track]:
    """Rivals come first, since one name must not stand in two places."""
    now, found = track.claim, list[Track]()
    weaker = now.person != before.person or now.log_odds < before.log_odds - 0.1
    for person in dict.fromkeys((now.person, before.person)):
        found += [each for each in day.rivals(track, person) if each.claim.named or weaker]
    touched, day.touched = day.touched, {}
    for occupant in (each for each in touched if each.tracks):
        if (label := day.label(occupant)) != occupant.label:
            occupant.label, row = label, occupant.row
            loose = [each for each in day.loose[-LOOSE_TRACKS:] if each.label != label]
            found += [each for each in reversed(occupant.tracks) if each.label != label]
            found += Likeness.resembling(loose, day.occupants.beliefs[row], day.occupants.outfits[row], day.metric)
    return [each for each in dict.fromkeys(found) if each is not track]


def _queried(day: Day, track: Track) -> bool:
    occupant = day.occupant_of(track)
    return any(word.queried for word in (occupant.words if occupant else [track.word]))


def _fits_enrolment(day: Day, track: Track, place: int) -> bool:
    """Best of all, by its own body and with nothing that was learned, so that a mistake cannot breed."""
    log_ratios = same_person(track.belief, day.enrolled.as_enrolled)
    return bool(log_ratios.argmax() == place and log_ratios[place] > 0)
