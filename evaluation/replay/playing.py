"""A whole site, from its recordings to the lines that `reidweb replay` prints."""

import itertools
import logging
import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from datetime import timedelta
from typing import Any, TypeVar

from analysis.default.method import DefaultMethod
from evaluation.progress import counted
from evaluation.replay.home import Event, OfflineHome, Passed
from evaluation.replay.seen import Seen
from evaluation.replay.site import Footage, Site
from evaluation.replay.watching import enrol, watch

log = logging.getLogger(__name__)

MOST_PROCESSES = 8  # each takes about 300 MB
AHEAD = 4 * MOST_PROCESSES  # recordings that may wait in memory for their turn

Job = TypeVar("Job")
Result = TypeVar("Result")


def play(site: Site, watcher: Callable[[Footage], Seen] = watch) -> Iterator[Event]:
    """People are numbered in the order of `site.residents`. Recordings are watched side by side, and judged in turn."""
    footage = sorted(site.footage, key=lambda each: (each.start, each.name))
    processes = min(len(os.sched_getaffinity(0)), MOST_PROCESSES)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"))
    try:
        enrolled = dict(enumerate(_in_order(pool, enrol, list(site.residents.values()), "enrolling")))
        for name in (name for name, templates in zip(site.residents, enrolled.values(), strict=True) if not templates):
            log.warning("the enrolment of %s shows nobody who can be measured, so they are never named", name)
        people = {person: templates for person, templates in enrolled.items() if templates}
        home = OfflineHome(DefaultMethod(), people, enrolled, any(each.doors for each in footage))
        yield from home.play(map(_checked, _in_order(pool, watcher, footage, "playing")))
    finally:
        pool.shutdown(cancel_futures=True)


def lines(site: Site) -> Iterator[dict[str, Any]]:
    names = list(site.residents)
    for event in play(site):
        if isinstance(event, Passed):
            at = event.seen.start + timedelta(seconds=event.passage.passage.at_s)
            line = {"recording": event.seen.name, "door": event.passage.door, "at": at.isoformat(timespec="seconds")}
            yield (
                {"event": "exit", **line, "alert": event.ruling.rings} if event.ruling else {"event": "arrival", **line}
            )
        elif event.ended:
            yield {
                "event": "sighting",
                "recording": event.seen.name,
                "track": event.track.number,
                "frames": event.track.frames,
                "certainty": event.verdict.certainty,
                "name": None if event.verdict.person is None else names[event.verdict.person],
            }


def _checked(seen: Seen) -> Seen:
    if not seen.watched:
        log.warning("recording %s shows no floor, so nobody in it can be found; give `floor` in camera.json", seen.name)
    return seen


def _in_order(pool: Executor, work: Callable[[Job], Result], jobs: Sequence[Job], doing: str) -> Iterator[Result]:
    """`Executor.map` would start them all, and hold every result that is not yet wanted."""
    submitted = (pool.submit(work, job) for job in jobs)
    started = deque(itertools.islice(submitted, AHEAD))
    for _ in counted(jobs, doing):
        started.extend(itertools.islice(submitted, 1))
        yield started.popleft().result()
