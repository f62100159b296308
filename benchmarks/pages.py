"""Each page, API call, export and nightly job, with 100 residents and a thousand, then a million, sightings."""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

import aiohttp

from benchmarks import crowd
from benchmarks.sites import RunningSite, running
from benchmarks.traffic import log_in, new_session
from capture.messages import PROTOCOL, Batch, Envelope, ExitCrossed, Hello, encode

SIZES = 1000, 1_000_000
RESIDENTS, CAMERAS, REPEATS = 100, 10, 9
APART_S = 2.5  # a million then fill the 30 days for which sightings are kept

SIGHTINGS = f"""
INSERT INTO care_track (
    id, camera_id, room, started_at, seen_at, ended, certainty, resident_id, ranking, "similar", hidden, evidence,
    claim, teaches, ruled_out, denied, visitor, needs_judging, best_look, silhouette, top, bottom, in_company, posture,
    wheelchair, erased, template_rows, template_version
) SELECT
    gen_random_uuid(), 1 + n %% {CAMERAS}, 'Room ' || n %% {CAMERAS}, at - interval '9 s', at, true,
    (ARRAY['probably', 'probably', 'probably', 'might_be', 'unidentified'])[1 + n %% 5],
    CASE WHEN n %% 5 < 3 THEN who END, jsonb_build_array(jsonb_build_array(who, random())), '[]', false, '{{}}', '{{}}',
    false, false, '[]', false, false, 1, decode(repeat(md5(n::text), 25), 'hex'), 'red', 'blue', false, 'standing',
    false, false, 0, ''
FROM generate_series(%s::int, %s::int - 1) AS n,
    LATERAL (SELECT %s::timestamptz - n * interval '{APART_S} s' AS at, 1 + n / 5 %% {RESIDENTS} AS who) AS facts
"""
PAGES = [
    *("/", "/rooms/", "/alerts/", "/history/", "/history/?resident=7", "/history/?room=Room+3&certainty=might_be"),
    *("/history/?certainty=confirmed", "/history/?resident=7&room=Room+9", "/residents/", "/residents/7/"),
    *("/residents/7/find/", "/residents/7/find/?colour=green", "/residents/7/sheet/", "/residents/7/seen/"),
    *("/residents/7/enrol/", "/cameras/1/", "/cameras/1/set-up/", "/system/", "/manage/audit/"),
    *(f"/api/v1/{name}/" for name in ("residents", "last-seen", "history", "alerts")),
]


async def page_ms(session: aiohttp.ClientSession, path: str) -> float:
    times_s = []
    for _ in range(REPEATS):
        began_s = time.perf_counter()
        async with session.get(path, raise_for_status=True, allow_redirects=False) as page:
            await page.read()
        times_s.append(time.perf_counter() - began_s)
    return 1000 * statistics.median(times_s)


async def export(site: RunningSite, session: aiohttp.ClientSession) -> str:
    began_s, first_s, size, before_mb = time.perf_counter(), 0.0, 0, site.memory_mb("uvicorn")
    async with session.get("/history.csv") as page:
        async for chunk in page.content.iter_any():
            first_s, size = first_s or time.perf_counter() - began_s, size + len(chunk)
    spent_s, grown_mb = time.perf_counter() - began_s, site.memory_mb("uvicorn") - before_mb
    return f"{size / 1e6:.1f} MB in {spent_s:.1f} s, first bytes in {first_s:.2f} s, server grew {grown_mb:.0f} MB"


async def exit_to_page_ms(site: RunningSite, session: aiohttp.ClientSession, token: str) -> float:
    """From a box's sending the crossing until a page that rereads on news, as a browser does, holds the alert."""
    boot, origin = uuid4(), site.address.rstrip("/")
    async with (
        new_session(site.address) as own,
        own.ws_connect("/ingest/", headers={"Authorization": f"Bearer {token}"}) as box,
        session.ws_connect("/live/", origin=origin) as live,
    ):
        await box.send_bytes(encode(Hello(PROTOCOL, boot, {boot: time.time()})))
        await box.receive()
        crossing = Envelope(boot, 1, began_s := time.time(), encode(ExitCrossed(uuid4(), 1, True)))
        await box.send_bytes(encode(Batch([crossing])))
        async for news in live:
            if news.json()["changed"] and "Someone left" in await (await session.get("/")).text():
                break
    spent_s = time.time() - began_s
    site.query("UPDATE care_alert SET resolved_at = now()")
    return 1000 * spent_s


async def visit(site: RunningSite, api_token: str, camera_token: str) -> dict[str, float]:
    async with new_session(site.address) as session:
        await log_in(session)
        session.headers["Authorization"] = f"Bearer {api_token}"
        times_ms = {path: await page_ms(session, path) for path in PAGES}
        times_ms["an exit, from box to page"] = await exit_to_page_ms(site, session, camera_token)
        print("The whole history as CSV:", await export(site, session))
    return times_ms


def jobs(site: RunningSite) -> dict[str, Callable[[], object]]:
    from care.alerts.unseen import check_unseen
    from care.health.answers import site_status
    from care.models import Resident, User
    from care.naming import learning
    from care.records import retention
    from care.residents.subject_export import write_export

    def export_one() -> None:
        with tempfile.TemporaryFile() as file:
            write_export(Resident.objects.get(pk=7), "a benchmark", User.objects.get(), file)

    def backup_and_restore() -> None:
        with tempfile.TemporaryDirectory() as folder:
            site.run("restore", site.run("backup", folder))

    chores = retention.clean_up, learning.learn, check_unseen, site_status, export_one, backup_and_restore
    return {chore.__name__: chore for chore in chores}


def main() -> None:
    columns: list[dict[str, float]] = []
    with tempfile.TemporaryDirectory() as data, running(Path(data), "up") as site:
        crowd.join(site)
        from django.utils import timezone

        from care.access import issue_api_token
        from care.models import ApiToken

        tokens, now = crowd.furnish(CAMERAS, crowd.crowd(2)[:1] * RESIDENTS), timezone.now()
        api_token = issue_api_token(ApiToken(name="benchmark"))
        for had, size in zip((0, *SIZES), SIZES, strict=False):
            site.query(SIGHTINGS, had, size, now)
            site.query("VACUUM ANALYZE")
            columns.append(asyncio.run(visit(site, api_token, tokens[0])))
            for name, job in jobs(site).items():
                began_s = time.perf_counter()
                job()
                columns[-1][name] = 1000 * (time.perf_counter() - began_s)
    print(f"{'ms':45}", *(f"{size:>10,}" for size in SIZES), "  ratio")
    for name in columns[0]:
        print(f"{name:45}", *(f"{each[name]:10.0f}" for each in columns), f"{columns[1][name] / columns[0][name]:7.1f}")


if __name__ == "__main__":
    main()
