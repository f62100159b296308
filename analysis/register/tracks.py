"""What the register keeps of each track, and which tracks cannot be of one person."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

from analysis.arrays import Floats
from analysis.default import layout
from analysis.default.metric import Metric
from analysis.default.shape import Belief, information
from analysis.method import Claim, Entry, Word

MOST_MERGED = 0.34  # of a track's looks; people who pass each other are merged for a look or two
CLOCK_SLACK_S = 1.0  # between two boxes
# Cameras in different rooms are taken to see one spot once this many of one's tracks, and this share of them, are of
# an occupant whom the other had in view. Look-alikes never come near that share.
OVERLAP_TRACKS, OVERLAP_SHARE = 5, 0.1

Label = tuple[int | None, bool]  # who it might be, and whether it probably is


@dataclass(eq=False, slots=True)
class Track:
    key: Hashable
    camera: int
    room: str
    start_s: float
    end_s: float
    word: Word
    claim: Claim
    stamp: int  # of its template
    belief: Belief
    outfit: Floats  # embedded; zeros in the dark
    information: float  # of the belief
    standing: int  # how many looks measured the body so
    seated: int
    merged_share: float

    @classmethod
    def of(cls, entry: Entry, claim: Claim, metric: Metric, centre: Belief, before: "Track | None") -> Self:
        template, stamp = entry.template, hash(entry.template.tobytes())
        # Embedding takes most of the time, and a track is often put again only because it has moved.
        outfit = before.outfit if before and before.stamp == stamp else metric.embed(layout.outfits(template))[0]
        belief, (standing, seated) = layout.beliefs(template)[0] - centre, template[0, layout.POSTURES].tolist()
        place = entry.key, entry.camera, entry.room, entry.start_s, entry.end_s
        looks = round(standing), round(seated), float(template[0, layout.MERGED])
        return cls(*place, entry.word, claim, stamp, belief, outfit, information(belief), *looks)

    @property
    def label(self) -> Label:
        return self.claim.person, self.claim.named

    @property
    def merged(self) -> bool:
        return self.merged_share > MOST_MERGED

    @property
    def looks(self) -> int:
        return self.standing + self.seated


_END = attrgetter("end_s")


class Timeline(list[Track]):
    """In order of their ends, so that a live track meets only the last few."""

    _longest_s = 0.0

    def add(self, track: Track) -> None:
        self._longest_s = max(self._longest_s, track.end_s - track.start_s)
        bisect.insort(self, track, key=_END)

    def discard(self, track: Track) -> None:
        del self[self.index(track, bisect.bisect_left(self, track.end_s, key=_END))]

    def last_end_s(self, before_s: float) -> float | None:
        place = bisect.bisect_right(self, before_s, key=_END)
        return self[place - 1].end_s if place else None

    def ending(self, after_s: float, by_s: float = math.inf) -> list[Track]:
        return self[bisect.bisect_right(self, after_s, key=_END) : bisect.bisect_right(self, by_s, key=_END)]

    def first_after(self, at_s: float) -> Track | None:
        place = bisect.bisect_right(self, at_s, key=_END)
        return self[place] if place < len(self) else None

    def elsewhere(self, track: Track) -> Iterator[Track]:
        """Those that were in view at the same time, beside it or in another room."""
        for other in self.ending(track.start_s, track.end_s + self._longest_s):
            together_s = min(other.end_s - track.start_s, track.end_s - other.start_s)
            if other.camera == track.camera:
                if together_s > 0 and other is not track:
                    yield other
            elif other.room != track.room and together_s > CLOCK_SLACK_S:
                yield other


class Overlaps:
    """Learns which cameras see one spot, from occupants whom both have in view."""

    def __init__(self) -> None:
        self._tracks: Counter[int] = Counter()
        self._doubled: defaultdict[tuple[int, int], set[Hashable]] = defaultdict(set)

    def add(self, track: Track, of_its_occupant: Timeline) -> None:
        self._tracks[track.camera] += 1
        for other in of_its_occupant.elsewhere(track):
            if other.camera != track.camera:
                later, earlier = (track, other) if track.start_s >= other.start_s else (other, track)
                self._doubled[later.camera, earlier.camera].add(later.key)

    def discard(self, track: Track) -> None:
        self._tracks[track.camera] -= 1
        for keys in self._doubled.values():
            keys.discard(track.key)

    def apart(self, track: Track, timeline: Timeline) -> list[Track]:
        """The tracks that must be of someone else."""
        return [other for other in timeline.elsewhere(track) if not self._see_one_spot(track.camera, other.camera)]

    def _see_one_spot(self, one: int, other: int) -> bool:
        doubled = len(self._doubled.get((one, other), ())) + len(self._doubled.get((other, one), ()))
        return doubled >= max(OVERLAP_TRACKS, OVERLAP_SHARE * min(self._tracks[one], self._tracks[other]))
