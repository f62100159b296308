"""The cost of judging a look, and an exit, late in a day of many tracks and in one of ten times as many."""

import argparse
import time

import numpy as np

from analysis.exit_rule import Roll
from analysis.method import Entry, Method, Passage, Template
from analysis.methods import DEFAULT_METHOD, load_method
from benchmarks import crowd

RESIDENTS, CAMERAS, DAY_S = 40, 20, 12 * 3600
LIVE_TRACKS, LOOKS = 200, 6


def measure(method: Method, known: list[Template], count: int) -> None:
    register = method.register({number: [template] for number, template in enumerate(known[:RESIDENTS])})
    register.unwatched = 0
    for number, (template, verdict) in enumerate(crowd.earlier_today(register, known, count)):
        at_s = DAY_S * (number / count - 1)
        register.put(Entry(("earlier", number), template, number % CAMERAS, "", at_s, at_s), verdict.claim)
    for visitor in range(RESIDENTS, len(known)):
        register.passed(visitor, Passage(True, -600 - 8 * visitor))
    looks_ms, exits_ms = [], []
    for track in range(LIVE_TRACKS):
        for look in range(LOOKS):
            noise = np.random.default_rng((track, look)).standard_normal(known[0].shape, np.float32)
            template = known[track % len(known)] * (1 + 0.02 * noise)
            entry, began = Entry(("live", track), template, 0, "", 10 * track, 10 * track + look), time.thread_time()
            register.judge(entry, template, 3)
            looks_ms.append(1000 * (time.thread_time() - began))
        began = time.thread_time()
        register.leaver(("live", track), Roll(range(RESIDENTS)))
        exits_ms.append(1000 * (time.thread_time() - began))
    print(f"{count} tracks: {np.mean(looks_ms[LOOKS:]):.2f} ms a look, {np.mean(exits_ms[1:]):.1f} ms an exit")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100)
    parser.add_argument("--tracks", type=int, nargs="+", default=[2500, 25_000, 250_000])
    arguments, default = parser.parse_args(), load_method(DEFAULT_METHOD)
    templates = crowd.templates(default, crowd.crowd(arguments.people))
    for tracks in arguments.tracks:
        measure(default, templates, tracks)
