"""The day's occupants: each one's tracks, pooled into a summary that is a row of a few arrays."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis.arrays import Floats
from analysis.default.shape import DIMENSIONS, fuse
from analysis.method import Passage, Word
from analysis.register.people import ONE_DAY_SHARED_ERROR
from analysis.register.tracks import Label, Timeline, Track

SUMMARY_TRACKS = 8  # more add nothing, as most of the error is shared
ON_THE_STEP_S = 20  # the longest that someone who is coming in is in view before they do, even at a shuffle
NOBODY = -1
FACTS = np.dtype(
    [
        *((name, np.bool_) for name in ("used", "arrived", "inside")),  # `arrived`: first seen coming in by a door
        *((name, np.float64) for name in ("first_s", "last_s")),
        *((name, np.float64) for name in ("left_s", "back_s")),  # of their latest trip out; infinite if there is none
        # From `Naming`: the place of their best match, its odds before any rival's claim, and the chances of being
        # any stranger, and one who came in unseen.
        ("best", np.int64),
        *((name, np.float64) for name in ("odds", "stranger", "unexplained")),
    ],
    align=True,
)


@dataclass(eq=False)
class Occupant:
    id: int
    row: int
    tracks: Timeline = field(default_factory=Timeline)
    summary: list[Track] = field(default_factory=list)
    marked: dict[Hashable, Track] = field(default_factory=dict)  # those with a passage or a carer's word
    label: Label = (None, False)  # when its tracks were last revisited

    @property
    def words(self) -> list[Word]:
        return [track.word for track in self.marked.values()]

    @property
    def called(self) -> int | None:
        """Whom carers have said that all its tracks are, if they agree."""
        words = [word for word in self.words if word.on_all]
        said = {word.confirmed for word in words if word.confirmed is not None}
        disputed = len(said) != 1 or any(word.visitor or said.intersection(word.denied) for word in words)
        return None if disputed else said.pop()


class Occupants:
    """A row that is not `used` is all zeros."""

    def __init__(self, people: int, outfit_dimensions: int) -> None:
        self.by_id: dict[int, Occupant] = {}
        self.by_row: dict[int, Occupant] = {}
        self.passages: defaultdict[Hashable, set[Passage]] = defaultdict(set)  # by track
        self.changed: dict[Occupant, None] = {}  # since they were last pooled
        self.facts: Any = np.zeros(0, FACTS)
        self.beliefs: Floats = np.zeros((0, 2, DIMENSIONS), np.float32)
        self.outfits: Floats = np.zeros((0, outfit_dimensions), np.float32)
        # From `Naming`.
        self.chances: Floats = np.zeros((0, people + 1))  # of being each person and, last, a stranger
        self.by_evidence = self.chances.copy()  # the same, had no carer spoken of them
        self.with_best = self.beliefs.copy()  # the body of their best match, should it be them
        self._free: list[int] = []

    def add(self, track: Track, id: int) -> Occupant:
        occupant = self.by_id.get(id) or self._start(id)
        occupant.tracks.add(track)
        occupant.summary = _most_telling([*occupant.summary, track])
        if track.word != Word() or track.key in self.passages:
            occupant.marked[track.key] = track
        self.changed[occupant] = None
        return occupant

    def discard(self, track: Track, occupant: Occupant) -> None:
        """Its place in the summary stays empty until `refill`, since it is mostly put back at once."""
        occupant.tracks.discard(track)
        occupant.marked.pop(track.key, None)
        occupant.summary = [each for each in occupant.summary if each is not track]
        self.changed[occupant] = None

    def refill(self, occupant: Occupant) -> None:
        if len(occupant.summary) < min(SUMMARY_TRACKS, len(occupant.tracks)):
            occupant.summary = _most_telling(occupant.tracks)

    def arrival(self, track: Track) -> Passage | None:
        """Its passage in, if that is how it began. Someone who was long in view, or had stepped out, is no stranger."""
        first = min(self.passages.get(track.key, ()), key=lambda each: each.at_s, default=None)
        return first if first and first.inward and first.at_s - track.start_s < ON_THE_STEP_S else None

    def passages_of(self, occupant: Occupant) -> list[tuple[Passage, Track]]:
        """Oldest first."""
        found = [(each, track) for key, track in occupant.marked.items() for each in self.passages.get(key, ())]
        return sorted(found, key=lambda pair: (pair[0].at_s, not pair[0].inward))

    def pool(self) -> list[Occupant]:
        """Bring the rows up to date. Returns the occupants that changed, and still have a track."""
        changed, self.changed = list(self.changed), {}
        for occupant in changed:
            if occupant.tracks:
                self._pool(occupant)
            else:
                for column in (self.facts, self.beliefs, self.outfits, self.chances, self.by_evidence, self.with_best):
                    column[occupant.row] = 0
                del self.by_id[occupant.id], self.by_row[occupant.row]
                self._free.append(occupant.row)
        return [occupant for occupant in changed if occupant.tracks]

    def _pool(self, occupant: Occupant) -> None:
        row, first, last = occupant.row, occupant.tracks[0], occupant.tracks[-1]
        tracks = [track for track in occupant.summary if not track.merged] or occupant.summary or [last]
        beliefs, lit = [track.belief for track in tracks], [track.outfit for track in tracks if track.outfit.any()]
        self.beliefs[row] = beliefs[0] if len(beliefs) == 1 else fuse(np.array(beliefs), ONE_DAY_SHARED_ERROR)
        self.outfits[row] = np.add.reduce(lit) / len(lit) if lit else 0
        passages, facts = self.passages_of(occupant), self.facts[row]
        facts["used"], facts["first_s"], facts["last_s"] = True, first.start_s, last.end_s
        came_in = passages and self.arrival(passages[0][1]) and passages[0][1].start_s <= first.end_s
        facts["arrived"] = bool(came_in) or first.claim.arrived
        left = next((track for passage, track in reversed(passages) if not passage.inward), None)
        back = left and occupant.tracks.first_after(left.end_s)
        facts["left_s"], facts["back_s"] = left.end_s if left else np.inf, back.start_s if back else np.inf
        facts["inside"] = not left or bool(back) or passages[-1][0].inward

    def _start(self, id: int) -> Occupant:
        if not self._free:
            had, more = len(self.facts), 8 + len(self.facts) // 8  # By little, since empty rows are compared too.
            for name in ("facts", "beliefs", "outfits", "chances", "by_evidence", "with_best"):
                column = getattr(self, name)
                grown = np.zeros((had + more, *column.shape[1:]), column.dtype, "F" if column.ndim == 3 else "C")
                grown[:had] = column
                setattr(self, name, grown)
            self._free = list(reversed(range(had, had + more)))
        occupant = self.by_id[id] = self.by_row[self._free[-1]] = Occupant(id, self._free[-1])
        self._free.pop()
        return occupant


def _most_telling(tracks: Iterable[Track]) -> list[Track]:
    """The best from each camera and posture in turn, so that one view does not crowd out the others."""
    seen, turns = Counter[tuple[int, bool]](), {}
    for track in sorted(tracks, key=lambda track: (-track.information, track.start_s)):
        seen[view := (track.camera, track.seated > track.standing)] += 1
        turns[track] = track.merged, seen[view]
    return sorted(turns, key=turns.__getitem__)[:SUMMARY_TRACKS]
