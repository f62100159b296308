"""The first, tiny network: is this seed on or by a person, and if so, where is their chest?"""

from pathlib import Path

import numpy as np

from analysis.arrays import Depth, Floats, kernel
from analysis.geometry import Floor, Lens
from analysis.network import Network
from capture.detector.seeds import NEAREST_M
from capture.detector.windows import SCOUTING, cut_windows, window_axes

WEIGHTS = Path(__file__).parents[1] / "weights" / "scout.onnx"
WORTH_A_LOOK = 0.0  # as a logit
SURE_VOTE = 0.9
SAME_CHEST_M, SAME_BODY_M = 0.3, 0.45
MOST_CHESTS = 24


class Scout:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._network = Network(weights)

    def votes(self, depth_mm: Depth, lens: Lens, floor: Floor, seeds: Floats) -> Floats:
        """(n, 4): for each seed, a chest as a camera point, and a logit."""
        if not len(seeds):
            return np.empty((0, 4))
        (answers,) = self._network(cut_windows(depth_mm, lens, floor, seeds, SCOUTING)[0])
        return np.column_stack([seeds + answers[:, 1:] @ window_axes(floor), answers[:, 0]])


@kernel
def distinct_chests(votes: Floats, least: float) -> Floats:
    """The surest votes, without those that point at a chest already taken."""
    kept, count = np.empty((MOST_CHESTS, 4)), 0
    for i in np.argsort(-votes[:, 3]):
        if votes[i, 3] < least or count == MOST_CHESTS:
            break
        apart = votes[i, 2] > NEAREST_M
        for j in range(count):
            # A doubtful vote near a sure one is most often the same person's arm or shoulder.
            reach_m = SAME_CHEST_M if votes[i, 3] > SURE_VOTE else SAME_BODY_M
            apart &= np.sum((kept[j, :3] - votes[i, :3]) ** 2) > reach_m**2
        if apart:
            kept[count] = votes[i]
            count += 1
    return kept[:count]
