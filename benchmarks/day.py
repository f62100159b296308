"""Naming over busy stretches of simulated days in a row, through `replay`. It prints a line for each day."""

import argparse
import json

from evaluation.day_trial import score_days
from simulation.home.day import Home

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=45)
    parser.add_argument("--days", type=int, default=3)
    parser.add_argument("--seed", type=int, default=32)
    arguments = parser.parse_args()
    home = Home(arguments.seed, residents=40, carers=4, visitors=8, seconds=60 * arguments.minutes, shrink=2)
    for figures in score_days(home, arguments.days):
        print(json.dumps(figures))
