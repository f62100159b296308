"""Passages and exit alerts at simulated sites of 40 residents, through `replay`. Only the residents are enrolled."""

import argparse
import json
from collections import Counter

from evaluation.exit_trial import footage_of, score_exits
from evaluation.naming_score import score_names
from evaluation.replay.playing import play
from evaluation.witness import witness
from simulation.site.site import SimulatedSite

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[42])
    parser.add_argument("--days", type=int, default=3)
    parser.add_argument("--outings", type=int, default=6, help="residents who go out, each day")
    parser.add_argument("--away", type=int, default=1, help="residents who are out when a day begins")
    parser.add_argument("--walks", type=int, default=3, help="of each resident past an indoor camera, each day")
    parser.add_argument("--shrink", type=int, default=1, help="2 halves the cameras' width and height")
    given = vars(parser.parse_args())
    did, were = Counter[str](), Counter[str]()
    for seed in given.pop("seeds"):
        site = SimulatedSite(seed, **given)
        events = list(play(footage_of(site), witness))
        for total, more in zip((did, were), score_exits(site, events), strict=True):
            total.update(more)
        for day in range(1, site.days + 1):
            names = {clip.name for clip in site.clips if clip.day == day}
            figures = score_names((each for each in events if each.seen.name in names), site.members)
            print(f"seed {seed}, day {day}: {json.dumps(figures)}", flush=True)
    for row in sorted(were):
        print(f"{row}: {did[row]} of {were[row]}")
