import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import UserError

if TYPE_CHECKING:
    from evaluation.trial import Result

COLUMNS = {
    "frame_rank1": "look r1",
    "frame_rank5": "look r5",
    "frame_nauc": "look nAUC",
    "rank1": "track r1",
    "rank5": "track r5",
    "nauc": "nAUC",
    "named_rightly": "right",
    "named_wrongly": "wrong",
    "strangers_named": "strangers",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", choices=("viper", "biwi", "folders", "simulated"))
    parser.add_argument("folder", type=Path, nargs="?", metavar="DIR")
    parser.add_argument("--json", action="store_true", help="one line for each method in each experiment")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the CMC curves, as .png, .svg or .pdf")
    parser.add_argument("--people", type=int, default=50, help="enrolled, for `simulated`; default: 50")


def run(arguments: Namespace) -> None:
    if arguments.plot and (
        arguments.plot.suffix.lower() not in (".png", ".svg", ".pdf") or not arguments.plot.parent.is_dir()
    ):
        raise UserError(f"{arguments.plot}: must be a .png, .svg or .pdf file in a folder that exists")
    results = sorted(_results(arguments), key=lambda result: result[0])
    heading = None
    for experiment, method, tally in results:
        figures = tally.summary()
        if arguments.json:
            print(json.dumps({"experiment": experiment, "method": method, **figures}))
            continue
        if experiment != heading:
            print(
                f"\n{(heading := experiment)}: {figures['gallery']} enrolled, {figures['probes']} probes; in per cent"
            )
            print(" " * 16 + "".join(f"{title:>10}" for title in COLUMNS.values()))
        print(f"{method:16}" + "".join(f"{100 * figures[c]:10.1f}" if c in figures else f"{'-':>10}" for c in COLUMNS))
    if arguments.plot:
        _plot(results, arguments.plot)


def _results(arguments: Namespace) -> Iterable["Result"]:
    from evaluation.trial import folder_results
    from evaluation.viper import viper_results

    folder = arguments.folder
    if arguments.data == "simulated":
        from evaluation.experiments import simulated_results

        if not 3 <= arguments.people <= 500:
            raise UserError("--people must be from 3 to 500")
        return simulated_results(arguments.people)
    if folder is None or not folder.is_dir():
        raise UserError(f"{folder or 'DIR'}: give the folder that holds the data set")
    if arguments.data == "viper":
        return viper_results(folder)
    if arguments.data == "biwi":
        return folder_results(
            folder / "Training", {name.lower(): folder / "Testing" / name for name in ("Still", "Walking")}, False
        )
    return folder_results(folder / "enrol", {"folders": folder / "probe"}, True)


def _plot(results: list["Result"], path: Path) -> None:
    from matplotlib.figure import Figure

    experiments = list(dict.fromkeys(experiment for experiment, _, _ in results))
    columns = min(4, len(experiments))
    rows = -(-len(experiments) // columns)
    figure = Figure((4.5 * columns, 3.6 * rows), layout="constrained")
    for place, experiment in enumerate(experiments, 1):
        axes = figure.add_subplot(
            rows, columns, place, title=experiment, xlabel="Rank", ylabel="Tracks matched", ylim=(0, 1.02)
        )
        for _, method, tally in (result for result in results if result[0] == experiment):
            curve = tally.cmc(tally.ranks)[:50]
            axes.plot(range(1, len(curve) + 1), curve, label=method)
        axes.legend()
    figure.savefig(path)
