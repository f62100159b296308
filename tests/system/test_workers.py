"""The message protocol, on a real site with two workers."""

import json
import random
import shutil
import time
from uuid import uuid4

import pytest
import redis

from benchmarks.sites import running
from capture.messages import Batch, ExitCrossed, Receipt, TrackStart, decode_downward, encode
from tests.local_servers import web_server
from tests.scenery import looks_of
from tests.support import eventually
from tests.system.driving import WORKER, box, deliver, stopped, visit


def stored(site, track):
    counts = ", ".join(f"(SELECT count(*) FROM care_{table} WHERE track_id = t.id)" for table in ("look", "position"))
    return site.query(
        f"SELECT started_at, seen_at, ended, template, silhouette, {counts} FROM care_track t WHERE id = %s", track
    )


def test_two_workers_make_the_same_of_shuffled_and_repeated_messages(site):
    with box(site) as link:
        tidy, jumbled = ([uuid4() for _ in range(3)] for _ in range(2))
        for seed, track in enumerate(tidy, 1):
            deliver(link, visit(link, track, seed))
        envelopes = [envelope for seed, track in enumerate(jumbled, 1) for envelope in visit(link, track, seed)] * 3
        random.Random(0).shuffle(envelopes)
        deliver(link, envelopes, 2)

    assert len(site.processes(WORKER)) == 2
    for one, other in zip(jumbled, tidy, strict=True):
        (ours,), (theirs,) = stored(site, one), stored(site, other)
        assert ours[2:] == theirs[2:]
        assert [each.timestamp() for each in ours[:2]] == pytest.approx(
            [each.timestamp() for each in theirs[:2]], abs=0.2
        )
    assert stored(site, tidy[0])[0][-2:] == (len(looks_of(1)), 4)


def test_a_box_with_any_clock_is_put_on_the_servers(site):
    with box(site, now_s=5e8) as link:
        deliver(link, [link.wrap(TrackStart(track := uuid4()), 5e8 - 3600)])
    assert time.time() - stored(site, track)[0][0].timestamp() == pytest.approx(3600, abs=60)


def test_an_exit_is_raised_once_and_sent_out_with_every_worker_dead(site):
    with web_server() as hook, box(site) as link, stopped(site.processes(WORKER) + site.processes("beat")):
        columns = "name, kind, url, secret, escalation, error"
        site.query(
            f"INSERT INTO care_channel ({columns}) VALUES ('x', 'webhook', %s, 'x', false, '')", f"http://{hook.host}"
        )
        passage = link.wrap(ExitCrossed(track := uuid4(), 1, True))
        for _ in range(2):
            deliver(link, [passage])
        ((alert,),) = site.query("SELECT alert_id FROM care_passage WHERE track_id = %s", track)
        eventually(lambda: any(json.loads(body)["alert"] == alert for *_, body in hook.got))
        site.query("WITH gone AS (DELETE FROM care_delivery) DELETE FROM care_channel")


def test_an_exit_is_committed_with_the_broker_hung_and_the_rest_follows(site):
    with stopped(site.processes("valkey-server")), box(site) as link:
        link.send(encode(Batch([link.wrap(TrackStart(track := uuid4()))])))
        deliver(link, [link.wrap(ExitCrossed(track, 1, True))])
    assert site.query("SELECT 1 FROM care_passage WHERE track_id = %s", track)
    with box(site) as link:
        deliver(link, visit(link, uuid4(), 1))


def test_what_was_only_queued_is_not_acknowledged_so_a_wiped_broker_loses_nothing(site):
    with box(site) as link, redis.Redis.from_url(site.folder.broker_url) as broker:
        with stopped(site.processes(WORKER)):
            for envelope in (envelopes := visit(link, track := uuid4(), 1)):
                link.send(encode(Batch([envelope])))
            eventually(lambda: sum(map(broker.llen, broker.keys("celery*"))) >= len(envelopes) - 2)
            broker.flushall()
            with pytest.raises(TimeoutError):
                link.recv(0.5)
        deliver(link, envelopes)
    assert stored(site, track)[0][-2:] == (len(looks_of(1)), 4)


def test_live_work_goes_ahead_of_a_backlog(site):
    with box(site) as link, redis.Redis.from_url(site.folder.broker_url) as broker:
        with stopped(site.processes(WORKER)):
            for _ in range(40):
                link.send(encode(Batch([link.wrap(TrackStart(uuid4()), 0)])))
            link.send(encode(Batch([live := link.wrap(TrackStart(uuid4()), 1060)])))
            link.send(encode(Batch([link.wrap(TrackStart(uuid4()), 0) for _ in range(2)])))
            eventually(lambda: sum(map(broker.llen, broker.keys("celery*9"))) >= 39)
            time.sleep(0.5)
        receipts = [decode_downward(link.recv(60)) for _ in range(20)]
    assert Receipt([live.key], []) in receipts


def test_a_worker_enrols_from_an_uploaded_recording(site, walk_recording, tmp_path):
    archive = shutil.make_archive(tmp_path / "walk", "zip", walk_recording)
    site.run(
        "shell",
        "--command",
        "from care import demo; from care.residents import uploads; (someone := demo.consenting('Uploaded')).save();"
        f"uploads.take_recording(someone, open({archive!r}, 'rb'), True, 'a test')",
    )
    eventually(lambda: site.query("SELECT 1 FROM care_upload WHERE result LIKE 'Enrolled%'"))


def test_a_second_site_can_use_outside_servers(site, tmp_path):
    site.query("CREATE DATABASE outside")
    outside = {"DATABASE_URL": site.folder.database_url.rpartition("/")[0] + "/outside", "REIDWEB_WORKERS": "1"}
    with running(tmp_path, "up", env=outside) as second:
        with box(second) as link:
            deliver(link, [link.wrap(TrackStart(uuid4()))])
        assert second.status()["tracks"] == 1
        assert not second.folder.postgres.exists()
        backup = second.run("backup", tmp_path)
        with box(second) as link:
            deliver(link, [link.wrap(TrackStart(uuid4())), link.wrap(ExitCrossed(left := uuid4(), 1, True))])
        second.run("restore", backup)
        assert (second.status()["tracks"], second.query("SELECT track_id FROM care_passage")) == (2, [(left,)])
        assert (second.folder.path / "secret_key").read_text() != (site.folder.path / "secret_key").read_text()
