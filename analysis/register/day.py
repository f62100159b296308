"""All that the register holds. It follows from the entries, claims and passages that it was given, in any order."""

from collections import defaultdict
from collections.abc import Hashable

from analysis.default.metric import Metric
from analysis.method import Claim, Entry
from analysis.register.naming import Naming
from analysis.register.occupants import Occupant, Occupants
from analysis.register.people import Enrolled
from analysis.register.tracks import Label, Overlaps, Timeline, Track

LOOSE_TRACKS = 50  # of those with no occupant, only the latest are compared with anything


class Day:
    def __init__(self, metric: Metric, enrolled: Enrolled) -> None:
        self.metric, self.enrolled = metric, enrolled
        self.occupants = Occupants(len(enrolled.ids), sum(each.shape[1] for each in metric.projections))
        self.naming, self.overlaps = Naming(enrolled, self.occupants), Overlaps()
        self.tracks: dict[Hashable, Track] = {}
        self.claims: defaultdict[int | None, Timeline] = defaultdict(Timeline)  # by the person claimed
        self.loose = Timeline()
        self.touched: dict[Occupant, None] = {}  # named afresh since a verdict last said what to revisit

    def read(self, entry: Entry, claim: Claim) -> Track:
        return Track.of(entry, claim, self.metric, self.enrolled.centre, self.tracks.get(entry.key))

    def occupant_of(self, track: Track) -> Occupant | None:
        return self.occupants.by_id.get(track.claim.occupant or 0)

    def label(self, occupant: Occupant) -> Label:
        person = self.by_word_alone(occupant)
        return self.naming.label(occupant) if person is None else (person, True)

    def by_word_alone(self, occupant: Occupant | None) -> int | None:
        """Someone who is not enrolled has a name only from a carer, for as long as they wear these clothes."""
        person = occupant.called if occupant and occupant.marked else None
        return None if person in self.enrolled.places else person

    def rivals(self, track: Track, person: int | None) -> list[Track]:
        """The tracks that claim this person, and cannot be of the same person as this one."""
        return [] if person is None else self.overlaps.apart(track, self.claims[person])

    def take_out(self, key: Hashable) -> Occupant | None:
        """Returns the occupant that it has left, for `put_in`."""
        if (track := self.tracks.pop(key, None)) is None:
            return None
        self.overlaps.discard(track)
        self.claims[track.claim.person].discard(track)
        if occupant := self.occupant_of(track):
            self.occupants.discard(track, occupant)
        else:
            self.loose.discard(track)
        return occupant

    def put_in(self, track: Track, left: Occupant | None) -> Occupant | None:
        self.tracks[track.key], id = track, track.claim.occupant
        self.claims[track.claim.person].add(track)
        occupant = None if id is None else self.occupants.add(track, id)
        self.overlaps.add(track, occupant.tracks if occupant else Timeline())
        if occupant is None:
            self.loose.add(track)
        if left and left is not occupant:
            self.occupants.refill(left)
        return occupant

    def reclaim(self, track: Track, claim: Claim) -> None:
        """For the same occupant."""
        self.claims[track.claim.person].discard(track)
        track.claim = claim
        self.claims[claim.person].add(track)

    def settle(self) -> None:
        """Name the occupants that have changed, then their rivals, and then them again."""
        changed = self.occupants.pool()
        rivals = {rival: None for occupant in changed for rival in self.naming.name(occupant)}
        for occupant in [*rivals, *(changed if rivals else ())]:
            self.naming.name(occupant)
        self.touched |= dict.fromkeys(changed) | rivals
