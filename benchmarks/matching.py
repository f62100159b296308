"""The time to describe a look, and for the papers' methods to match it to their template list, on one core."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from analysis.method import Claim, Entry, describe_all
from analysis.methods import DEFAULT_METHOD, load_method
from capture.offline import subject_tracks
from evaluation.experiments import METHODS, crossing, people, some_room
from simulation.home.cast import Mobility


def mean_ms(call: Callable[[Any], object], items: Sequence[Any]) -> float:
    call(items[0])
    began = time.perf_counter()
    for item in items:
        call(item)
    return 1000 * (time.perf_counter() - began) / len(items)


def measure(name: str, tracks: Sequence[Any]) -> None:
    method = load_method(name)
    print(f"{name}: {mean_ms(method.describe, [look for looks in tracks for look in looks]):.2f} ms to describe a look")
    if name == DEFAULT_METHOD:  # It compares a look with occupants, which `register` times.
        return
    described = [descriptors for looks in tracks if (descriptors := describe_all(method, looks)) is not None]
    register, listed = method.register({}), 0
    for size in (500, 5000, 20_000):
        for key in range(listed, listed := size):
            template = method.template(described[key % len(described)])
            register.put(Entry(key, template * np.float32(1 + key * 1e-6)), Claim())
        spent_ms = mean_ms(lambda descriptors: register.similar(descriptors[:1], 3), described)
        print(f"  {spent_ms:.2f} ms to match it to {size} templates: {1000 * spent_ms / size:.3f} µs each")


if __name__ == "__main__":
    films = (crossing(member, some_room(member, 1, lit=True), 1) for member in people(20, Mobility.WALKS))
    all_tracks = [looks for film in films for looks in subject_tracks(film, enrolling=False)]
    for method_name in METHODS:
        measure(method_name, all_tracks)
