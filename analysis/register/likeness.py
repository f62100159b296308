"""How like a track is to an occupant as they look today: by figure, and by outfit."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from analysis.arrays import Floats, kernel
from analysis.default.metric import Metric
from analysis.default.shape import Belief, same_figure
from analysis.method import best_of
from analysis.register.naming import UNSEEN_PASSAGE, staleness
from analysis.register.occupants import Occupants
from analysis.register.tracks import Track

SIMILAR_FIGURE_WEIGHT = 0.3  # against colours, which real cameras agree on better; set with real data
MISREAD = 0.2  # the share of figures that two real cameras disagree on; it bounds what a misfit costs in `similar`


class Likeness(NamedTuple):
    """Of one track to several summaries."""

    figures: Floats  # log likelihood ratios
    cosines: Floats  # of the outfits

    @classmethod
    def of(cls, track: Track, beliefs: Floats, outfits: Floats) -> Self:
        return cls(same_figure(track.belief, beliefs), outfits @ track.outfit)

    @classmethod
    def to_tracks(cls, tracks: Sequence[Track], belief: Belief, outfit: Floats) -> Self:
        beliefs, outfits = np.array([each.belief for each in tracks]), np.array([each.outfit for each in tracks])
        return cls(same_figure(belief, beliefs), outfits @ outfit)

    @classmethod
    def resembling(cls, tracks: Sequence[Track], belief: Belief, outfit: Floats, metric: Metric) -> list[Track]:
        if not tracks:
            return []
        figures, cosines = cls.to_tracks(tracks, belief, outfit)
        return [track for track, fit in zip(tracks, figures + metric.evidence(cosines), strict=True) if fit > 0]

    def scores(self, metric: Metric) -> Floats:
        """Not clipped as evidence is, so that the best of several good fits still comes first."""
        by_figure = np.log((1 - MISREAD) * np.exp(np.minimum(self.figures, 60), dtype=float) + MISREAD)
        by_colours = (metric.slope * self.cosines + metric.offset) * (self.cosines != 0)
        return np.asarray(by_colours + SIMILAR_FIGURE_WEIGHT * by_figure)


def most_similar_tracks(
    track: Track, likeness: Likeness, occupants: Occupants, loose: Sequence[Track], metric: Metric, most: int
) -> list[tuple[Hashable, float]]:
    """Among the summaries of the occupants most like it, and some tracks that have none."""
    if not most:
        return []
    rows = best_of(np.where(occupants.facts["used"], likeness.scores(metric), -np.inf), most)
    tracks = [*(each for row in rows for each in occupants.by_row[row].summary), *loose]
    if not tracks:
        return []
    scores = Likeness.to_tracks(tracks, track.belief, track.outfit).scores(metric)
    return [(tracks[place].key, round(float(scores[place]), 4)) for place in best_of(scores, most)]


@kernel
def expected(facts: Any, at_s: float, came_in: bool) -> Floats:
    """How likely each occupant is to be seen now in the same clothes, coming in or indoors."""
    weights = np.zeros(len(facts))
    for n, each in enumerate(facts):
        if each.used:
            gap_s = max(at_s - each.last_s, each.first_s - at_s)
            in_place = each.inside != came_in or at_s < each.last_s  # Where they are now says nothing of earlier.
            weights[n] = (1 - staleness(gap_s)) * (1 if in_place else UNSEEN_PASSAGE)
    return weights
