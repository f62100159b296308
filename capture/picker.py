"""Choose which frames of a track become looks."""

import math
from dataclasses import dataclass

from analysis.geometry import Floor
from capture.detection import Detection
from capture.frame import Frame
from capture.tracker import Track

OPENING_S, OPENING_EVERY_S = 2.0, 0.4  # a name is wanted soon, and people cross a view in a few seconds
ENROLLING_EVERY_S = 0.06
ALWAYS_LOOKS = 12  # until a track has this many, any look adds something
REFRESH_S = 60.0  # someone who sits still for hours is checked this often
GROWTH = 1.1
VIEW_CELL_M = 0.5
VIEW_MEMORY_S = 300.0


@dataclass(frozen=True)
class Moment:
    frame: Frame
    floor: Floor
    person: Detection

    @property
    def merit(self) -> tuple[int, float]:
        """Fewest faults first. Then the narrowest, as arms by the sides and an upright back measure best."""
        left, top, right, bottom = self.person.box
        return -self.person.quality.faults, (bottom - top) / (right - left + 1)


class Picker:
    """For one track: its first frame, then the best frame of each second that adds something."""

    def __init__(self) -> None:
        self._picked_s = -math.inf
        self._second = -1
        self._count = 0
        self._largest_px = 0
        self._views: dict[tuple[object, ...], float] = {}
        self._best: Moment | None = None

    def offer(self, moment: Moment, track: Track, enrolling: bool, guided: bool = False) -> Moment | None:
        now_s = moment.frame.time_s
        if self._best is None or moment.merit >= self._best.merit:
            self._best = moment
        opening = guided or now_s - track.began_s < OPENING_S + OPENING_EVERY_S / 2
        every_s = ENROLLING_EVERY_S if enrolling else OPENING_EVERY_S
        # Later looks are taken as the second turns, so that all of a camera's travel in one batch.
        turned, self._second = self._second != int(now_s), int(now_s)
        if now_s - self._picked_s < every_s * 0.99 or not (turned or opening or enrolling):
            return None
        best, self._best = self._best, None
        if not (self._is_new(best, track) or enrolling or guided or self._count < ALWAYS_LOOKS):
            return None
        self._picked_s, self._count = now_s, self._count + 1
        return best

    def leftover(self) -> Moment | None:
        """The best frame since the last look, for a short track that has ended."""
        return self._best if self._count < ALWAYS_LOOKS else None

    def _is_new(self, moment: Moment, track: Track) -> bool:
        """A larger silhouette, or another place, heading, posture or quality."""
        person, now_s = moment.person, moment.frame.time_s
        left, top, right, bottom = person.box
        area_px = (right - left) * (bottom - top)
        heading = None if track.still else round(math.atan2(*track.velocity) * 2 / math.pi) % 4
        view = (*(track.position // VIEW_CELL_M), heading, person.posture, person.quality.faults)
        self._views = {seen: at_s for seen, at_s in self._views.items() if now_s - at_s < VIEW_MEMORY_S}
        new = view not in self._views or area_px > GROWTH * self._largest_px or now_s - self._picked_s > REFRESH_S
        self._views[view] = now_s
        if new:
            self._largest_px = max(self._largest_px, area_px)
        return new
