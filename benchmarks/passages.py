"""Passages in every manner, each at another simulated door, for each way of mounting the camera."""

import argparse
import json
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor

from evaluation.passage_trial import score, watch
from simulation.doors.hall import Hall
from simulation.site.assorted import assorted_clips
from simulation.site.clip import Clip


def scored(clip: Clip) -> Counter[str]:
    return score(watch(clip)) + Counter(clips=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=106)
    parser.add_argument("--rounds", type=int, default=10, help="of all the manners")
    arguments = parser.parse_args()
    clips, totals = assorted_clips(arguments.seed, arguments.rounds, shrink=2), defaultdict[str, Counter[str]](Counter)
    with ProcessPoolExecutor() as pool:
        for clip, counts in zip(clips, pool.map(scored, clips), strict=True):
            assert isinstance(clip.place, Hall)
            totals[clip.place.angle].update(counts)
    for angle, total in sorted(totals.items()):
        print(f"{angle}: {json.dumps(total, sort_keys=True)}")
