"""The whole server under load: real ingest, Celery, PostgreSQL and browser sockets. The last line is JSON."""

import argparse
import asyncio
import itertools
import json
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from uuid import UUID

import numpy as np

from analysis.method import Entry, describe_all
from analysis.methods import DEFAULT_METHOD, load_method
from benchmarks import crowd
from benchmarks.crowd import CORES, Looks
from benchmarks.sites import RunningSite, running
from benchmarks.traffic import STAY_LOOKS, Box, Tally, log_in, new_session, open_page

TEMPLATES, CAMERAS, RESIDENTS, BOARDS, CAMERA_PAGES = 5000, 32, 100, 16, 4
WARM_UP_S, STEADY_S, SATURATED_S, BARE_S, SOAK_S = 8, 20, 12, 5, 3600


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def bare_looks_a_second(everyone: Sequence[Looks]) -> float:
    """Describing and matching alone, on one core: no queue, database, pictures or pages."""
    method = load_method(DEFAULT_METHOD)
    known = crowd.templates(method, everyone)
    register = method.register({number: [template] for number, template in enumerate(known[:RESIDENTS])})
    for number, (template, verdict) in enumerate(crowd.earlier_today(register, known, TEMPLATES)):
        register.put(Entry(number, template, 0, "", -600 - 8 * number, -600 - 8 * number), verdict.claim)
    people = [[look.unpack() for look in looks] for looks in everyone[:60]]
    earlier = [describe_all(method, (looks * STAY_LOOKS)[: STAY_LOOKS // 2]) for looks in people]
    began_s = time.monotonic()
    for done in itertools.count():
        if (spent_s := time.monotonic() - began_s) > BARE_S:
            break
        looks, before = people[done % len(people)], earlier[done % len(people)]
        if (new := method.describe(looks[done // len(people) % len(looks)])) is not None and before is not None:
            descriptors = np.vstack([before, new])
            register.judge(
                Entry(f"live {done % len(people)}", method.template(descriptors), 1, "", 1, 2), descriptors, 3
            )
    return done / spent_s


def keep_the_list_to_size() -> None:
    """As retention does, so that the load stays the stated one however long it runs."""
    from care.models import Track
    from care.records.retention import forget_measurements

    oldest = Track.objects.filter(listed_in__isnull=False).order_by("-seen_at").values_list("id", flat=True)[TEMPLATES:]
    forget_measurements(Track.objects.filter(id__in=list(oldest)))


async def drive(
    site: RunningSite,
    tokens: list[str],
    everyone: Sequence[Looks],
    script: Callable[[list[Box], Tally], Awaitable[None]],
) -> None:
    tally = Tally()
    boxes = [Box(everyone[number :: len(tokens)], tally) for number in range(len(tokens))]
    async with new_session(site.address) as session, asyncio.TaskGroup() as group:
        await log_in(session)
        cameras = [None] * BOARDS + list(range(1, CAMERA_PAGES + 1))
        jobs = [open_page(session, site.address.rstrip("/"), camera, tally) for camera in cameras]
        jobs += [box.run(session, tokens[number], number / len(boxes)) for number, box in enumerate(boxes)]
        tasks = [group.create_task(job) for job in jobs]
        await script(boxes, tally)
        for task in tasks:
            task.cancel()


async def lost(site: RunningSite, boxes: list[Box], sent: set[tuple[UUID, int]], wait_s: float = 45) -> int:
    """Of those looks, how many the database does not hold once it has had time to take them."""
    began_s, deadline_s = time.time(), time.monotonic() + wait_s
    while time.monotonic() < deadline_s and any(e.time_s < began_s for box in boxes for e, _ in box.waiting.values()):
        await asyncio.sleep(0.1)
    query = "SELECT track_id, sequence FROM care_look WHERE track_id = ANY(%s)"
    stored = await asyncio.to_thread(site.query, query, list({track for track, _ in sent}))
    return len(sent - set(stored))


def prepared(site: RunningSite, everyone: Sequence[Looks]) -> list[str]:
    crowd.join(site)
    tokens, method = crowd.furnish(CAMERAS, everyone[:RESIDENTS]), load_method(DEFAULT_METHOD)
    crowd.fill_template_list(method, crowd.templates(method, everyone), TEMPLATES)
    site.query("ANALYZE")
    time.sleep(6)  # for a pulse, on which a worker reads the list
    return tokens


def measure(site: RunningSite, everyone: Sequence[Looks], seconds: float) -> dict[str, float]:
    figures: dict[str, float] = {"people": len(everyone), "lost": 0}

    async def script(boxes: list[Box], tally: Tally) -> None:
        await asyncio.sleep(WARM_UP_S)
        delays_s: list[float] = []
        end_s, over = time.monotonic() + seconds, False
        while not over:
            tally.delays_s, tally.looks_sent = [], set()
            await asyncio.sleep(STEADY_S)
            over = time.monotonic() >= end_s
            for box in boxes:
                box.paused = over
            figures["lost"] += await lost(site, boxes, set(tally.looks_sent))
            delays_s += (latest_s := tally.delays_s)
            figures["memory_mb"] = round(await asyncio.to_thread(site.memory_mb))
            median_ms, p95_ms = 1000 * np.quantile(latest_s, [0.5, 0.95])
            say(f"p50 {median_ms:.0f} ms, p95 {p95_ms:.0f} ms, {figures['memory_mb']} MB, {figures['lost']} lost")
            if not over:
                await asyncio.to_thread(keep_the_list_to_size)
        figures["p95_ms"] = round(1000 * float(np.quantile(delays_s, 0.95)))
        for box in boxes:
            box.eager, box.paused = True, False
        await asyncio.sleep(3)
        before, began_s = tally.looks_committed, time.monotonic()
        await asyncio.sleep(SATURATED_S)
        figures["looks_per_s"] = round((tally.looks_committed - before) / (time.monotonic() - began_s))

    asyncio.run(drive(site, prepared(site, everyone), everyone, script))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=300)
    parser.add_argument(
        "--soak", type=int, nargs="?", const=SOAK_S, default=STEADY_S, metavar="SECONDS", help="an hour"
    )
    arguments = parser.parse_args()
    everyone = crowd.crowd(arguments.people)
    with tempfile.TemporaryDirectory() as data, running(Path(data), "up", env={"REIDWEB_WORKERS": str(CORES)}) as site:
        figures = measure(site, everyone, arguments.soak)
    with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        figures["bare_looks_per_s"] = round(sum(pool.map(bare_looks_a_second, [everyone] * CORES)))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
