"""Simulated footage for `replay`, and the truth about each of its tracks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from capture.frame import Frame
from capture.pipeline import Scene
from evaluation.detection_trial import pairs
from evaluation.replay.seen import Seen
from evaluation.replay.site import Footage
from evaluation.replay.watching import watch
from simulation.world.film import Film
from simulation.world.stage import Shot


@dataclass
class Filmed:
    """The film is made by the process that plays it. `numbers` picks frames, to leave out an empty room's."""

    film: Callable[[], Film]
    numbers: Sequence[int] | None = None
    shot: Shot | None = None  # the latest

    def frames(self) -> Iterator[Frame]:
        film = self.film()
        for shot in film.shots() if self.numbers is None else map(film.shot, self.numbers):
            self.shot = shot
            yield shot.frame


@dataclass
class Witnessed(Seen):
    shown: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # in each track, by frames
    clear_s: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))  # its person was in clear view
    clear_frames: Counter[str] = field(default_factory=Counter)  # for each person, whether or not they were found

    def who(self, track: int) -> str | None:
        return self.shown[track].most_common(1)[0][0] if self.shown.get(track) else None


def witness(footage: Footage) -> Witnessed:
    """In place of `watch`. The truth is noted beside what is seen, and has no part in it."""
    seen, source = Witnessed(footage.name, footage.camera, footage.start), footage.source
    assert isinstance(source, Filmed)

    def note(scene: Scene, now_s: float) -> None:
        for truth, track in pairs(source.shot, scene.seen) if source.shot else ():
            seen.clear_frames[truth.actor.name] += not truth.hard
            if track:
                seen.shown[track.number][truth.actor.name] += 1
                seen.clear_s[track.number] += [] if truth.hard else [now_s]

    watch(footage, seen, note)
    return seen
