"""The default method's `Register`: a track joins an occupant or starts one, and takes that occupant's name."""

from collections.abc import Hashable
from dataclasses import replace

from analysis.default import layout
from analysis.default.metric import Metric
from analysis.exit_rule import QUIET_BELOW, Leaver, Roll
from analysis.method import Claim, Descriptors, Entry, Passage, People, Verdict, Word
from analysis.register import joining, verdicts
from analysis.register.asking import Asking
from analysis.register.day import LOOSE_TRACKS, Day
from analysis.register.leavers import Leavers
from analysis.register.likeness import Likeness, most_similar_tracks
from analysis.register.people import Enrolled


class DefaultRegister:
    def __init__(self, metric: Metric, enrolled: People, learned: People) -> None:
        self._day, self.unwatched = Day(metric, Enrolled(enrolled, learned)), 1.0

    def put(self, entry: Entry, claim: Claim) -> list[Hashable]:
        day = self._day
        track, before = day.read(entry, claim), day.tracks.get(entry.key)
        occupant = day.put_in(track, day.take_out(entry.key))
        if occupant and not (before and before.label == track.label):  # Another worker may have renamed them all.
            occupant.label = track.label
        named = [each.key for each in day.rivals(track, claim.person) if each.claim.named] if claim.named else []
        return [entry.key, *named] if named else []

    def drop(self, key: Hashable) -> None:
        if left := self._day.take_out(key):
            self._day.occupants.refill(left)

    def passed(self, key: Hashable, passage: Passage) -> None:
        known = self._day.occupants.passages[key]
        new = passage not in known
        known.discard(passage)
        known.add(passage)
        if new and (track := self._day.tracks.get(key)):
            self._day.put_in(track, self._day.take_out(key))

    def forget_passages(self, before_s: float) -> None:
        passages = self._day.occupants.passages
        for key in [key for key, each in passages.items() if all(passage.at_s < before_s for passage in each)]:
            del passages[key]

    def judge(self, entry: Entry, descriptors: Descriptors, most_similar: int = 0) -> Verdict:
        """The track is taken out first, so that it is never compared with itself, and a wrong join can come undone."""
        day, occupants = self._day, self._day.occupants
        before = day.tracks[entry.key].claim if entry.key in day.tracks else Claim()
        track, left = day.read(entry, before), day.take_out(entry.key)
        self._settle()
        likeness = Likeness.of(track, occupants.beliefs, occupants.outfits)
        similar = most_similar_tracks(track, likeness, occupants, day.loose[-LOOSE_TRACKS:], day.metric, most_similar)
        weights = day.naming.weigh(track.belief, (track.start_s, track.end_s), bool(occupants.arrival(track)))
        shares = joining.shares(day, track, likeness, weights, left)
        track.claim, colours = joining.join(day, track, shares), 0.0
        if joined := day.occupant_of(track):
            colours = float(day.metric.evidence(likeness.cosines[joined.row]))
            share, shares[joined.row] = shares[joined.row], 0
        chances = joining.inherited(day, shares, weights)
        day.put_in(track, left)
        day.settle()
        if joined:  # Its own looks now count in the occupant's name.
            chances += share * occupants.chances[joined.row]
        verdict = verdicts.verdict(day, track, chances, weights, colours)
        return replace(verdict, revisit=[each.key for each in verdicts.affected(day, track, before)], similar=similar)

    def leaver(self, key: Hashable, roll: Roll) -> Leaver:
        if (track := self._day.tracks.get(key)) is None:
            return Leaver()
        left = self._day.take_out(key)
        self._settle()
        leaver = Leavers(self._day, roll).leaver(track)
        self._day.put_in(track, left)
        return leaver

    def in_doubt(self, key: Hashable, roll: Roll) -> list[int]:
        self._settle()
        return Leavers(self._day, roll).in_doubt(self._day.tracks[key]) if key in self._day.tracks else []

    def needs(self, key: Hashable) -> bool:
        self._settle()
        if (track := self._day.tracks.get(key)) is None:
            return False
        if (occupant := self._day.occupant_of(track)) is None:
            return track.word != Word()
        occupants, row = self._day.occupants, occupant.row
        said = any(word != Word() for word in occupant.words)
        if said and occupants.by_evidence[row, occupants.chances[row].argmax()] < 1 - QUIET_BELOW:
            return True
        return bool(occupants.facts[row]["inside"] and (key in occupant.marked or track in occupant.summary))

    def similar(self, descriptors: Descriptors, most: int) -> list[tuple[Hashable, float]]:
        self._settle()
        day, track = self._day, self._day.read(Entry(None, layout.template(descriptors)), Claim())
        likeness = Likeness.of(track, day.occupants.beliefs, day.occupants.outfits)
        return most_similar_tracks(track, likeness, day.occupants, day.loose, day.metric, most)

    def asking(self, roll: Roll) -> Asking:
        """It holds until the register next changes."""
        self._settle()
        return Asking(self._day, roll)

    def _settle(self) -> None:
        self._day.naming.unwatched = self.unwatched
        self._day.settle()
