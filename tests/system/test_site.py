"""A real site with two workers, spoken to over its sockets."""

import itertools
import os
import random
import stat
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from uuid import uuid4

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from capture.messages import (
    PROTOCOL,
    Batch,
    Envelope,
    ExitCrossed,
    Heartbeat,
    Hello,
    LookTaken,
    PackedLook,
    Position,
    Receipt,
    TrackEnd,
    TrackStart,
    decode_downward,
    encode,
)
from capture.spool import Spool
from tests.scenery import looks_of
from tests.support import ROOT, eventually, reidweb
from tests.system.conftest import RunningSite, gone, running

names = (f"camera {number}" for number in itertools.count())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("closed") / "50% data; é", "up", env={"REIDWEB_WORKERS": "2"}) as site:
        yield site


def socket(site, path, **headers):
    return connect(site.address.replace("http", "ws") + path, additional_headers=headers, proxy=None)


@contextmanager
def box(site, token=None, now_s=1000):
    boot, numbers = uuid4(), itertools.count()
    with socket(site, "ingest/", Authorization=f"Bearer {token or site.run('add-camera', next(names))}") as link:
        link.send(encode(Hello(PROTOCOL, boot, {boot: now_s})))
        link.wrap = lambda event, time_s=now_s: Envelope(boot, next(numbers), time_s, encode(event))
        yield link


def deliver(link, envelopes, size):
    """As a box does: send again whatever is not acknowledged."""
    while envelopes:
        for start in range(0, len(envelopes), size):
            link.send(encode(Batch(envelopes[start : start + size])))
        with suppress(TimeoutError):
            while envelopes:
                if isinstance(receipt := decode_downward(link.recv(10)), Receipt):
                    assert not receipt.refused
                    envelopes = [envelope for envelope in envelopes if envelope.key not in receipt.committed]


def visit(link, track, seed):
    looks = [LookTaken(track, PackedLook.of(look)) for look in looks_of(seed)]
    events = [TrackStart(track), *looks, *(Position(track, (0, n)) for n in range(4)), TrackEnd(track)]
    return [link.wrap(event, 900 + number) for number, event in enumerate(events)]


def stored(site, track):
    counts = ", ".join(f"(SELECT count(*) FROM care_{table} WHERE track_id = t.id)" for table in ("look", "position"))
    return site.query(
        f"SELECT started_at, seen_at, ended, template, silhouette, {counts} FROM care_track t WHERE id = %s", track
    )


def test_two_workers_make_the_same_of_shuffled_and_repeated_messages(site):
    with box(site) as link:
        tidy, jumbled = ([uuid4() for _ in range(3)] for _ in range(2))
        for seed, track in enumerate(tidy, 1):
            deliver(link, visit(link, track, seed), 64)
        envelopes = [envelope for seed, track in enumerate(jumbled, 1) for envelope in visit(link, track, seed)] * 3
        random.Random(0).shuffle(envelopes)
        deliver(link, envelopes, 2)

    assert len(site.processes("worker")) == 2
    assert [stored(site, track) for track in jumbled] == [stored(site, track) for track in tidy]
    assert stored(site, tidy[0])[0][-2:] == (len(looks_of(1)), 4)


def test_a_box_with_any_clock_is_put_on_the_servers(site):
    with box(site, now_s=5e8) as link:
        deliver(link, [link.wrap(TrackStart(track := uuid4()), 5e8 - 3600)], 1)
    assert time.time() - stored(site, track)[0][0].timestamp() == pytest.approx(3600, abs=60)


def test_an_exit_is_committed_once_with_every_worker_dead(site):
    with box(site) as link, stopped(site.processes("worker")):
        crossing = link.wrap(ExitCrossed(track := uuid4(), 1, True))
        for _ in range(2):
            deliver(link, [crossing], 1)
        assert site.query("SELECT count(*) FROM care_alert WHERE track_id = %s", track) == [(1,)]


@contextmanager
def stopped(processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def test_a_wiped_broker_loses_nothing(site, walk_recording, tmp_path):
    def start_daemon(name):
        command = [
            sys.executable,
            ROOT / "manage.py",
            "capture",
            walk_recording,
            "--server",
            site.address,
            "--spool",
            tmp_path / name,
        ]
        return subprocess.Popen(command, env=os.environ | {"REIDWEB_TOKEN": site.run("add-camera", name)})

    def history(name):
        query = "SELECT ended, template FROM care_track t JOIN care_camera c ON c.id = camera_id WHERE name = %s"
        return site.query(query, name)

    assert start_daemon("calm").wait() == 0
    with stopped(site.processes("worker")):
        daemon = start_daemon("wiped")
        import redis

        with redis.Redis.from_url(site.folder.broker_url) as broker:
            eventually(lambda: sum(b"record_batch" in task for task in broker.lrange("celery", 0, -1)) > 3)
        assert history("wiped") == []
        site.processes("valkey-server")[0].kill()

    assert daemon.wait() == 0
    assert history("wiped") == history("calm") != []
    assert Spool(tmp_path / "wiped").is_empty()


@pytest.mark.parametrize("path", ["ingest/", "live/", "live/cameras/1/", "elsewhere/"])
def test_every_socket_is_closed_to_strangers(site, path):
    with pytest.raises(InvalidStatus, match="403"):
        socket(site, path, Origin=site.address.rstrip("/"), Authorization="Bearer guess")


def test_a_revoked_token_closes_its_socket(site):
    token = site.run("add-camera", "revoked")
    with box(site, token) as link:
        link.recv(30)
        site.run("add-camera", "revoked", "--new-token")
        with pytest.raises(ConnectionClosed, match="revoked"):
            link.recv(30)
    assert token.partition(".")[2] not in str(site.query("SELECT * FROM care_camera"))


def test_junk_closes_the_socket_with_a_reason(site):
    with box(site) as link:
        link.recv(30)
        link.send(encode(Heartbeat(1000, "nul\0", 1, None, 0, 0)))
        with pytest.raises(ConnectionClosed, match="1008"):
            link.recv(30)


def test_a_pages_socket_needs_its_role_its_origin_and_a_living_session(site, page):
    site.username, site.password = "carer", "a long test phrase"
    site.run("add-user", site.username, stdin=site.password)
    site.log_in(page)
    page.get_by_role("heading", name="Last seen").wait_for()
    cookie, origin = "; ".join(f"{c['name']}={c['value']}" for c in page.context.cookies()), site.address.rstrip("/")

    for path, from_where in (("live/cameras/1/", origin), ("live/", "http://127.0.0.1:1")):
        with pytest.raises(InvalidStatus, match="403"):
            socket(site, path, Cookie=cookie, Origin=from_where)
    with socket(site, "live/", Cookie=cookie, Origin=origin) as live:
        assert "changed" in live.recv(30)
        page.get_by_role("button", name="Log out").click()
        eventually(lambda: live.close_code is not None, 30)


def test_the_data_is_closed_to_other_users_and_only_the_web_server_listens(site):
    data = site.folder.config.data_folder
    assert stat.S_IMODE(data.parent.stat().st_mode) == 0o700, "a folder that the product did not make was loosened"
    for folder in (site.folder.path, site.folder.postgres, *site.folder.sockets.iterdir()):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    listening = [
        link.laddr.ip for process in site.processes() for link in process.net_connections() if link.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]


def test_a_second_site_can_use_outside_servers(site, tmp_path):
    import psycopg

    with psycopg.connect(site.folder.database_url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE outside")
    outside = {"DATABASE_URL": site.folder.database_url.rpartition("/")[0] + "/outside", "REIDWEB_WORKERS": "1"}
    with running(tmp_path, "up", env=outside) as second:
        eventually(lambda: second.status()["workers_working"])
        assert second.status()["cameras"] == 0
        assert not second.folder.postgres.exists()
        assert (second.folder.path / "secret_key").read_text() != (site.folder.path / "secret_key").read_text()


def test_a_start_after_kill_9_replaces_what_was_left_and_keeps_the_data(tmp_path):
    first = RunningSite(tmp_path, ["up"], {"REIDWEB_WORKERS": "1"}, [sys.executable, ROOT / "manage.py"])
    first.wait_for_address()
    first.run("add-camera", "kept")
    eventually(lambda: first.status()["workers_working"])
    left = first.processes()
    for process in (psutil.Process(first.process.pid), *first.processes("site.conf")):
        process.kill()
    first.process.communicate()
    assert reidweb("status", env=first.env).returncode != 0

    with running(tmp_path, "up", env=first.env) as second:
        assert second.status()["cameras"] == 1
        assert all(gone(process) for process in left)
