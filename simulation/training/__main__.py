"""Rebuild a shipped asset in place, from a seed: `python -m simulation.training ASSET`."""

import argparse
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    parser = argparse.ArgumentParser("python -m simulation.training", description=__doc__)
    parser.add_argument("asset", choices=("bodies", "detector", "shape", "outfits"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1, help="of the examples and the steps; try 0.02 for a dry run")
    arguments = parser.parse_args()
    if arguments.asset == "bodies":
        from simulation.people.person import BODIES
        from simulation.training.bodies import bake_bodies

        bake_bodies(BODIES, arguments.seed)
    elif arguments.asset == "detector":
        from capture.detector import inspector, scout
        from simulation.training.detector import train_inspector, train_scout

        train_scout(scout.WEIGHTS, arguments.seed, arguments.scale)
        train_inspector(inspector.WEIGHTS, scout.WEIGHTS, arguments.seed, arguments.scale)
    elif arguments.asset == "outfits":
        from analysis.default.metric import SHIPPED
        from simulation.training.outfits import train_outfits

        train_outfits(SHIPPED, arguments.seed, arguments.scale)
    else:
        from analysis.default.shape import WEIGHTS
        from simulation.training.shape_tracks import train_shape

        train_shape(WEIGHTS, arguments.seed, arguments.scale)


if __name__ == "__main__":
    main()
