"""Nobody is enrolled, and carers answer “Who is this?”. It prints how the last day, with no taps, is named."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor

from analysis.questions import ROUND_QUESTIONS
from evaluation.carer_trial import AskingHome, Carers
from evaluation.exit_trial import RESIDENTS, footage_of, score_exits
from evaluation.naming_score import score_names
from evaluation.witness import witness
from simulation.site.site import SimulatedSite

SHOWN = "time_named", "time_named_wrongly", "resident_tracks", "resident_tracks_named"
STRANGERS = "visitor_tracks", "visitor_tracks_named", "carer_tracks", "carer_tracks_named"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--days", type=int, default=3)
    parser.add_argument("--taps", type=int, nargs="+", default=[40, 60, 80])
    parser.add_argument("--slips", type=float, nargs="+", default=[0, 0.05], help="the share of answers that are wrong")
    parser.add_argument("--round", type=int, default=ROUND_QUESTIONS, help="questions answered every two hours")
    given = parser.parse_args()
    site = SimulatedSite(given.seed, days=given.days)
    with ProcessPoolExecutor() as pool:
        recordings = list(pool.map(witness, footage_of(site).footage))
    last_day = {clip.name for clip in site.clips if clip.day == site.days}
    for slips, taps in ((slips, taps) for slips in given.slips for taps in given.taps):
        home = AskingHome(site, Carers(taps, slips, given.seed, given.round))
        events = list(home.play(recordings))
        names = score_names((each for each in events if each.seen.name in last_day), site.members)
        rang, left = (each[RESIDENTS] for each in score_exits(site, events))
        figures = {
            "share of slips": slips,
            **home.counts,
            "enrolled": len(home.enrolments),
            "enrolled wrongly": len(home.wrongly_enrolled),
            "trusted at the door": sum(each.borne_out for each in home.enrolments.values()),
            "trusted wrongly": sum(each.borne_out for each in home.wrongly_enrolled),
            **{name: names[name] for name in (*SHOWN, *STRANGERS)},
            RESIDENTS: f"{rang} of {left}",
        }
        print(json.dumps(figures), flush=True)
