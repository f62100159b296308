"""Naming over a stretch of a simulated day, with every kind of evidence."""

import argparse
import json

from analysis.methods import load_method
from evaluation.day_trial import score_day, watch
from simulation.home.day import Home

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=90)
    parser.add_argument("--seed", type=int, default=32)
    arguments = parser.parse_args()
    home = Home(arguments.seed, residents=40, carers=4, visitors=8, seconds=60 * arguments.minutes, shrink=2)
    method = load_method("default")
    print(json.dumps(score_day(watch(home, method), method)))
