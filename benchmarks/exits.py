"""Exit alerts over several simulated days, every second one dark. Carers are enrolled; visitors are not."""

import argparse
from dataclasses import replace

from analysis.methods import load_method
from evaluation.day_trial import enrol
from evaluation.exit_trial import LONE_CARER, LONE_VISITOR, crossings, score_exits
from evaluation.progress import counted
from simulation.home.cast import Role
from simulation.home.day import Home

SMALL_HOME = 8

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=4)
    parser.add_argument("--seed", type=int, default=32)
    arguments = parser.parse_args()
    home, method = Home(arguments.seed, residents=40, carers=4, visitors=24, shrink=2), load_method("default")
    people = enrol(home, [member for member in home.members if member.role != Role.VISITOR], method)
    days = [replace(home, day=day, night=day % 2 == 0) for day in range(1, arguments.days + 1)]
    seen = [case for day in counted(days, "days") for case in crossings(day, each=8)]
    for case, (alerts, count) in score_exits(seen, home.enrolled, method, method.day(people)).items():
        print(f"{case}: {alerts} alerts in {count}")
    few = method.day({n: t for n, t in people.items() if not SMALL_HOME <= n < home.residents})
    needless = [case for case in seen if case[0] in (LONE_VISITOR, LONE_CARER)]
    for case, (alerts, count) in score_exits(needless, home.enrolled[:SMALL_HOME], method, few).items():
        print(f"with {SMALL_HOME} residents, {case}: {alerts} alerts in {count}")
