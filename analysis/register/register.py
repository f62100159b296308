"""The register: a track joins an occupant or starts one, and takes that occupant's name."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from analysis.arrays import Floats
from analysis.certainty import Certainty
from analysis.default import layout
from analysis.default.metric import Metric
from analysis.default.shape import same_person
from analysis.exit_rule import QUIET_BELOW, Leaver, Roll
from analysis.method import Claim, Descriptors, Entry, Passage, People, Verdict, Word, ranked
from analysis.register.leavers import Leavers
from analysis.register.likeness import Likeness, expected, most_similar_tracks
from analysis.register.naming import MOST_ODDS, UNSEEN_PASSAGE, Naming, Weights, odds_of
from analysis.register.occupants import Occupant, Occupants
from analysis.register.people import Enrolled
from analysis.register.tracks import Overlaps, Timeline, Track
from analysis.register.whereabouts import Whereabouts

PROBABLY = 60  # odds; where 2 % of simulated strangers are named from one track
MIGHT_BE = 1 / 3
SURE_OCCUPANT = 0.95  # to join one or to start one; a more doubtful track is named, but changes no summary
TEACHING_ODDS, TEACHING_LOOKS = 300, 5  # a wrong template would outlast the day
LOOSE_TRACKS = 50  # the latest that have no occupant; older ones are not judged again


class DefaultRegister:
    def __init__(self, metric: Metric, enrolled: People, learned: People) -> None:
        self._metric, self._enrolled = metric, Enrolled(enrolled, learned)
        self._occupants = Occupants(len(enrolled), sum(each.shape[1] for each in metric.projections))
        self._naming, self._overlaps = Naming(self._enrolled, self._occupants), Overlaps()
        self._tracks: dict[Hashable, Track] = {}
        self._claims: defaultdict[int | None, Timeline] = defaultdict(Timeline)  # by the person claimed
        self._loose = Timeline()
        self._touched: dict[Occupant, None] = {}  # named afresh since a verdict last said what to revisit
        self.unwatched = 1.0

    def put(self, entry: Entry, claim: Claim) -> None:
        occupant = self._put_in(self._read(entry, claim), self._take_out(entry.key))
        if occupant and claim.named:
            occupant.named = claim.person

    def drop(self, key: Hashable) -> None:
        if left := self._take_out(key):
            self._occupants.refill(left)

    def passed(self, key: Hashable, passage: Passage) -> None:
        known = self._occupants.passages[key]
        new = passage not in known
        known.discard(passage)
        known.add(passage)
        if new and (track := self._tracks.get(key)):
            self._put_in(track, self._take_out(key))

    def forget_passages(self, before_s: float) -> None:
        passages = self._occupants.passages
        for key in [key for key, each in passages.items() if all(passage.at_s < before_s for passage in each)]:
            del passages[key]

    def judge(self, entry: Entry, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        before = self._tracks[entry.key].claim if entry.key in self._tracks else Claim()
        track, left = self._read(entry, before), self._take_out(entry.key)
        self._settle()
        likeness = Likeness.of(track, self._occupants.beliefs, self._occupants.outfits)
        loose = self._loose[-LOOSE_TRACKS:]
        similar = most_similar_tracks(track, likeness, self._occupants, loose, self._metric, most_similar)
        weights, shares = self._accounts(track, likeness)
        chances = np.exp(np.log(shares[:-1] + 1e-300)) @ self._occupants.chances + shares[-1] * _shares(weights.all)
        track.claim = Claim(self._occupant_for(track, shares))
        colours, prior_chances = 0.0, None
        if joined := self._occupants.by_id.get(track.claim.occupant or 0):
            colours = float(self._metric.evidence(likeness.cosines[joined.row]))
            track.claim = replace(track.claim, arrived=bool(self._occupants.facts[joined.row]["arrived"]))
            prior_chances = self._occupants.chances[joined.row].copy()
        occupant = self._put_in(track, left)
        self._settle()
        if occupant and prior_chances is not None:  # Its own looks now count in the occupant's name.
            chances = abs(chances + shares[occupant.row] * (self._occupants.chances[occupant.row] - prior_chances))
        verdict = (
            self._name(track, self._naming.heeding(track.word, chances), weights, colours)
            if self._enrolled.ids
            else Verdict(claim=track.claim)
        )
        revisit = {each.key: None for each in self._affected(track, before) if each is not track}
        return replace(verdict, revisit=list(revisit), similar=similar)

    def leaver(self, key: Hashable, roll: Roll) -> Leaver:
        if (track := self._tracks.get(key)) is None:
            return Leaver()
        left = self._take_out(key)
        leaver = self._leavers(roll).leaver(track)
        self._put_in(track, left)
        return leaver

    def in_doubt(self, key: Hashable, roll: Roll) -> list[int]:
        return self._leavers(roll).in_doubt(self._tracks[key]) if key in self._tracks else []

    def summarises(self, key: Hashable) -> bool:
        self._settle()
        occupant = self._occupants.by_id.get(self._tracks[key].claim.occupant or 0) if key in self._tracks else None
        if occupant is None or not self._occupants.facts[occupant.row]["inside"]:
            return False
        return key in occupant.marked or self._tracks[key] in occupant.summary

    def similar(self, descriptors: Descriptors, most: int) -> list[tuple[Hashable, float]]:
        self._settle()
        track = self._read(Entry(None, layout.template(descriptors)), Claim())
        likeness = Likeness.of(track, self._occupants.beliefs, self._occupants.outfits)
        return most_similar_tracks(track, likeness, self._occupants, self._loose, self._metric, most)

    def _read(self, entry: Entry, claim: Claim) -> Track:
        return Track.of(entry, claim, self._metric, self._enrolled.centre, self._tracks.get(entry.key))

    def _leavers(self, roll: Roll) -> Leavers:
        self._settle()
        where = Whereabouts(roll, self._enrolled, self._occupants, self._tracks, self.unwatched)
        return Leavers(where, self._enrolled, self._occupants, self._metric)

    def _take_out(self, key: Hashable) -> Occupant | None:
        if (track := self._tracks.pop(key, None)) is None:
            return None
        self._overlaps.discard(track)
        self._claims[track.claim.person].discard(track)
        if track.claim.occupant is None:
            self._loose.discard(track)
            return None
        self._occupants.discard(track, occupant := self._occupants.by_id[track.claim.occupant])
        return occupant

    def _put_in(self, track: Track, left: Occupant | None) -> Occupant | None:
        self._tracks[track.key], id = track, track.claim.occupant
        self._claims[track.claim.person].add(track)
        occupant = None if id is None else self._occupants.add(track, id)
        self._overlaps.add(track, occupant.tracks if occupant else Timeline())
        if occupant is None:
            self._loose.add(track)
        if left and left is not occupant:
            self._occupants.refill(left)
        return occupant

    def _settle(self) -> None:
        """Name the occupants that have changed, then their rivals."""
        self._naming.unwatched = self.unwatched
        changed = self._occupants.pool()
        rivals = {rival: None for occupant in changed for rival in self._naming.name(occupant)}
        for occupant in [*rivals, *(changed if rivals else ())]:
            self._naming.name(occupant)
        self._touched |= dict.fromkeys(changed) | rivals

    def _accounts(self, track: Track, likeness: Likeness) -> tuple[Weights, Floats]:
        """Also the chance that the track is of each row's occupant and, last, of none."""
        occupants, came_in = self._occupants, self._came_in(track)
        weights = self._naming.weigh(track.belief, (track.start_s, track.end_s), came_in)
        # An occupant who has been poorly seen says less of the body than the enrolment of whoever they may be.
        by_enrolment = np.log(occupants.chances[:, :-1] @ weights.fits + 1e-300) - weights.bodies.clip(0)
        log_ratios = likeness.figures + self._metric.evidence(likeness.cosines) + np.maximum(by_enrolment, 0)
        accounts = np.append(
            expected(occupants.facts, track.start_s, came_in) * np.exp(log_ratios.clip(max=200)), weights.all.sum()
        )
        for row in np.flatnonzero(accounts[:-1] > (1 - SURE_OCCUPANT) / 10 * accounts[-1]).tolist():
            if others := self._overlaps.apart(track, occupants.by_row[row].tracks):
                # Two cameras may yet turn out to see one spot.
                accounts[row] *= 0 if any(each.camera == track.camera for each in others) else UNSEEN_PASSAGE**2
        return weights, _shares(accounts)

    def _occupant_for(self, track: Track, shares: Floats) -> int | None:
        occupants, row = self._occupants, int(shares.argmax())
        if row < len(occupants.facts):
            # One person may be two occupants, from views that were too poor to join. Either will do.
            alike = occupants.facts["best"] == occupants.facts[row]["best"]
            if shares[:-1][alike].sum() >= SURE_OCCUPANT and not (track.merged and self._came_in(track)):
                contradicted = not track.word.on_all and self._contradicts(track.word, occupants.chances[row])
                return None if contradicted else occupants.by_row[row].id
        starts = shares[-1] >= SURE_OCCUPANT
        if not (starts or self._came_in(track) or track.word.confirmed is not None or track.word.visitor):
            return None
        # The same in every run and on every worker.
        id = int.from_bytes(hashlib.sha256(repr(track.key).encode()).digest()[:7]) + 1
        while id in occupants.by_id:
            id += 1
        return id

    def _contradicts(self, word: Word, chances: Floats) -> bool:
        """Whether a carer has said otherwise than the label that these chances give."""
        if not self._enrolled.ids or odds_of(chances, best := int(chances[:-1].argmax())) < MIGHT_BE:
            return False
        person = self._enrolled.ids[best]
        sure = odds_of(chances, best) >= PROBABLY
        return person in word.denied or (sure and (word.visitor or word.confirmed not in (None, person)))

    def _name(self, track: Track, chances: Floats, weights: Weights, colours: float) -> Verdict:
        ids, best = self._enrolled.ids, int(chances[:-1].argmax())
        odds = odds_of(chances, best) if track.word.confirmed is not None else min(odds_of(chances, best), MOST_ODDS)
        # The odds that they are elsewhere count against them here, so two claims can never both stand.
        elsewhere = 1 + sum(math.exp(each.claim.log_odds) for each in self._rivals(track, ids[best]))
        scores = np.log(chances[:-1] + 1e-300) - math.log(max(chances[-1], 1 / MOST_ODDS) / weights.unseen)
        shape, scores[best] = math.log(weights.fits[best] + 1e-300), scores[best] - math.log(elsewhere)
        shown = odds / elsewhere
        named = shown >= PROBABLY or track.word.confirmed == ids[best]

        self._claims[None].discard(track)
        claimed = ids[best] if odds >= MIGHT_BE else None
        track.claim = replace(track.claim, person=claimed, log_odds=round(math.log(odds + 1e-300), 2), named=named)
        self._claims[claimed].add(track)
        if not (track.information or colours or (track.claim.occupant in self._occupants.by_id and named)):
            return Verdict(claim=track.claim)

        certainty = Certainty.PROBABLY if named else Certainty.MIGHT_BE if shown >= MIGHT_BE else Certainty.UNIDENTIFIED
        others = float(scores[best]) + math.log(elsewhere) - shape - colours
        evidence = {
            "shape": shape,
            "outfit": colours,
            "linked": max(others, 0),
            "building": min(others, 0) - math.log(elsewhere),
        }
        fit = named and not track.merged and track.looks >= TEACHING_LOOKS
        return Verdict(
            ranked(ids, scores),
            certainty,
            {kind: round(value, 2) for kind, value in evidence.items()},
            track.claim,
            teaches=fit
            and (track.word.confirmed is not None or (shown >= TEACHING_ODDS and self._fits(track) == best)),
            ruled_out=bool(chances[:-1].sum() < QUIET_BELOW and not track.merged and track.word.confirmed is None),
        )

    def _fits(self, track: Track) -> int | None:
        """The place of whoever its own body fits by their enrolment alone, so that a mistake cannot breed."""
        log_ratios = same_person(track.belief, self._enrolled.as_enrolled)
        return int(log_ratios.argmax()) if log_ratios.max() > 0 else None

    def _rivals(self, track: Track, person: int | None) -> list[Track]:
        return [] if person is None else self._overlaps.apart(track, self._claims[person])

    def _affected(self, track: Track, before: Claim) -> list[Track]:
        """Rivals come first, since one name must not stand in two places."""
        affected, now = [], track.claim
        if now.person != before.person or abs(now.log_odds - before.log_odds) > 0.1 or now.named:
            rivals = [rival for person in {before.person, now.person} for rival in self._rivals(track, person)]
            affected += [
                each for each in rivals if each.claim.named or not now.named or each.claim.person != now.person
            ]
        touched, self._touched = self._touched, {}
        for occupant in touched:
            if occupant.tracks and self._renamed(occupant):
                named = occupant.named
                affected += [each for each in reversed(occupant.tracks) if _name_of(each) != named]
                loose = [each for each in self._loose[-LOOSE_TRACKS:] if _name_of(each) != named]
                outfit, belief = self._occupants.outfits[occupant.row], self._occupants.beliefs[occupant.row]
                affected += Likeness.resembling(loose, belief, outfit, self._metric)
        return affected

    def _renamed(self, occupant: Occupant) -> bool:
        """Its tracks keep a name while it is near the threshold, or each look could rewrite them all."""
        if not self._enrolled.ids:
            return False
        chances, before = self._occupants.chances[occupant.row], occupant.named
        person = self._enrolled.ids[best := int(chances[:-1].argmax())]
        occupant.named = person if odds_of(chances, best) >= (PROBABLY / 2 if person == before else PROBABLY) else None
        return occupant.named != before

    def _came_in(self, track: Track) -> bool:
        passages = self._occupants.passages.get(track.key)
        return bool(passages) and min(passages or (), key=lambda each: each.at_s).inward


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum())


def _name_of(track: Track) -> int | None:
    return track.claim.person if track.claim.named else None
