"""Backups, upgrades and erasure, on a running site."""

import json
import shutil
import threading
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
from websockets.exceptions import WebSocketException

from benchmarks.sites import running
from capture.messages import ExitCrossed, LookTaken, decode_event
from capture.spool import Spool
from tests.support import ROOT, error_line, eventually, reidweb
from tests.system.driving import add_camera, box, deliver, enrol, visit

CHANGING = ("care_site", "care_auditentry", "django_session")
RENAMED = {"care_exit": "care_door", "care_crossing": "care_passage"}
STORED = sorted((ROOT / "tests" / "stored").glob("*.zip"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Of its own, since these tests replace all that it holds."""
    with running(tmp_path_factory.mktemp("data"), "up", env={"REIDWEB_WORKERS": "1"}) as site:
        yield site


def contents(site):
    tables = [name for (name,) in site.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    query = "SELECT md5((to_jsonb(t) - 'listed_in')::text) FROM {} t ORDER BY 1"  # A transaction's id is one server's.
    return {name: site.query(query.format(name)) for name in tables if name not in CHANGING}


def stop(site):
    site.process.terminate()
    site.process.communicate()


def name_given(site, *person):
    with box(site) as link:
        deliver(link, visit(link, track := uuid4(), *person))
    return site.query(
        "SELECT name FROM care_resident r, care_track t WHERE t.id = %s AND r.id = (ranking->0->>0)::int", track
    )


def test_a_backup_of_a_running_site_is_restored_whole_and_the_site_goes_on(site, tmp_path):
    enrol(site, "Ada", 4, 1.45)
    eventually(lambda: not site.query("SELECT 1 FROM care_track WHERE needs_judging"))
    before = contents(site)
    backup = site.run("backup", tmp_path)
    enrol(site, "Cyril", 3, 1.88)
    assert contents(site) != before

    site.run("restore", backup)

    after = contents(site)
    changed = {name for name in before if before[name] != after[name]}
    assert changed <= {"care_alert"}  # The alarm may have raised one.
    assert name_given(site, 3, 1.88) == [("Ada",)]
    assert len(list(site.folder.backups.glob("before-restore-*.zip"))) == 1
    assert next(tmp_path.glob("*.zip")).stat().st_mode & 0o077 == 0


def test_no_exit_that_arrives_during_a_restore_is_lost_and_each_still_rings(site, tmp_path):
    token, sent, over = add_camera(site), [], threading.Event()
    backup = site.run("backup", tmp_path)

    def keep_leaving():
        while not over.is_set():
            with suppress(OSError, WebSocketException), box(site, token) as link:
                while not over.wait(0.2):
                    deliver(link, [link.wrap(ExitCrossed(track := uuid4(), 1, True))])
                    sent.append(track)
            over.wait(0.2)

    with ThreadPoolExecutor(1) as thread:
        leaving = thread.submit(keep_leaving)
        try:
            eventually(lambda: sent)
            site.run("restore", backup)
            so_far = len(sent)
            eventually(lambda: len(sent) > so_far)
        finally:
            over.set()
        leaving.result()

    ringing = "SELECT track_id FROM care_passage JOIN care_alert a ON a.id = alert_id WHERE announced <> ''"
    eventually(lambda: set(sent) <= {track for (track,) in site.query(ringing)})
    site.query("UPDATE care_alert SET resolved_at = now()")


def test_a_good_backup_is_restored_over_a_damaged_database_which_is_set_aside(site, tmp_path):
    add_camera(site, "Kept")
    backup = site.run("backup", tmp_path)
    ((table,),) = site.query("SELECT pg_relation_filepath('care_alert')")

    for number, file in enumerate((table, "global/pg_control"), 1):
        stop(site)
        (site.folder.postgres / file).write_bytes(b"\xff" * 8192)
        with ThreadPoolExecutor(1) as thread:
            starting = thread.submit(site.start)  # as systemd would, whether or not it can
            eventually((site.folder.run / "servers.json").exists)
            restored = reidweb("restore", backup, env=site.env)
            starting.result()

        assert (restored.returncode, "Set aside" in restored.stderr) == (0, True), restored.stderr
        assert len(list(site.folder.backups.glob("*.postgres"))) == number
        eventually(site.folder.is_running)
        assert site.query("SELECT 1 FROM care_camera WHERE name = 'Kept'")
        assert site.query("SELECT 1 FROM care_alert WHERE subject LIKE '%alerts are lost%' AND resolved_at IS NULL")
    site.query("UPDATE care_alert SET resolved_at = now()")


def test_it_starts_whatever_a_power_cut_left_of_its_scratch_files(site, tmp_path, capfd):
    add_camera(site, "Still here")
    stop(site)
    site.run("backup", tmp_path)  # of a site that is not running
    folder = site.folder
    for file in [*folder.run.iterdir(), *(folder.run / name for name in ("dump.rdb", "site.json", "sockets"))]:
        file.write_bytes(bytes(100))
    (folder.path / "secret_key").write_text("")
    (folder.postgres / "postmaster.pid").write_bytes(bytes(100))
    folder.restoring.mkdir()
    folder.postgres.rename(folder.restored)

    site.start()

    said = [line for line in capfd.readouterr().err.splitlines() if line.startswith("Set aside")]
    names = {Path(line.split(": ")[0]).name for line in said}
    assert names == {
        "dump.rdb",
        "restoring",
        "secret_key",
        "postmaster.pid",
    }
    assert site.query("SELECT 1 FROM care_camera WHERE name = 'Still here'")
    assert site.query("SHOW dynamic_shared_memory_type") == [("mmap",)]
    with urllib.request.urlopen(site.address) as login:
        assert b"csrfmiddlewaretoken" in login.read()


def test_an_exit_is_taken_while_slow_pages_hold_every_connection_that_pages_may_have(site):
    request = urllib.request.Request(f"{site.address}api/v1/residents/", headers={"Authorization": "Bearer none"})
    held_up = "SELECT count(*) FROM pg_locks WHERE relation = 'care_apitoken'::regclass AND NOT granted"
    with ThreadPoolExecutor(10) as threads, psycopg.connect(site.folder.database_url) as slow:
        slow.execute("LOCK care_apitoken")
        for _ in range(10):
            threads.submit(urllib.request.urlopen, request)
        eventually(lambda: site.query(held_up) == [(8,)])
        with box(site) as link:
            deliver(link, [link.wrap(ExitCrossed(uuid4(), 1, True))])
        assert site.query(held_up) == [(8,)]
    site.query("UPDATE care_alert SET resolved_at = now()")


def test_a_damaged_or_newer_backup_changes_nothing(site, tmp_path):
    site.run("backup", whole := tmp_path / "whole.zip")
    (damaged := tmp_path / "damaged.zip").write_bytes(whole.read_bytes().replace(b"care_track", b"care_trick"))
    with zipfile.ZipFile(newer := tmp_path / "newer.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": 99, "version": "9"}))
    before = site.query("SELECT * FROM care_camera")

    assert "damaged" in error_line(reidweb("restore", damaged, env=site.env))
    assert "newer" in error_line(reidweb("restore", newer, env=site.env))
    assert site.query("SELECT * FROM care_camera") == before


def test_after_an_erasure_no_file_holds_their_measurements_or_name(site):
    def files_with(traces):
        def holds(path):
            try:
                return path.is_file() and any(trace in data for data in [path.read_bytes()] for trace in traces)
            except FileNotFoundError:
                return False

        return [path for path in site.folder.path.rglob("*") if holds(path) and "backups" not in path.parts]

    track = enrol(site, "Quillfeather", 5, 1.6)
    query = "SELECT packed, descriptor, silhouette FROM care_look WHERE track_id = %s AND descriptor IS NOT NULL"
    traces = [blob[start : start + 24] for row in site.query(query, track) for blob in row for start in (200, 230)]
    traces = [trace for trace in traces if len(set(trace)) > 15] + [b"Quillfeather"]
    site.query("ANALYZE")  # which keeps samples
    assert files_with(traces)

    erase = "erasure.erase(Resident.objects.get(name='Quillfeather'), 'test')"
    site.run("shell", "--command", f"from care.residents import erasure; {erase}")

    eventually(lambda: site.query("SELECT 1 FROM care_erasure WHERE finished_at IS NOT NULL"), 150)
    assert not files_with(traces)


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.stem)
def test_what_an_earlier_version_stored_opens_whole(site, stored, tmp_path):
    facts = json.loads(stored.with_suffix(".json").read_text())
    site.run("restore", stored)

    rows = {table: site.query(f"SELECT count(*) FROM {RENAMED.get(table, table)}")[0][0] for table in facts["rows"]}
    assert rows == facts["rows"]
    assert name_given(site, 4, 1.45) == [(facts["resident"],)]
    spool = Spool(tmp_path / shutil.copy(stored.with_suffix(".spool"), tmp_path))
    events = [decode_event(envelope.event) for envelope in spool.next_batch((), 64, 1 << 20)]
    assert sum(not isinstance(event, LookTaken) for event in events) == facts["spooled"]  # Looks expire.
    assert spool.settings.exits


def test_a_backup_is_restored_where_nothing_has_run_and_the_demo_has_backups_of_its_own(tmp_path):
    env = {"REIDWEB_DATA": str(tmp_path / "new")}
    assert reidweb("restore", "--demo", STORED[0], env=env).returncode == 0

    assert "no site here" in error_line(reidweb("backup", tmp_path, env=env))
    assert zipfile.is_zipfile(reidweb("backup", "--demo", tmp_path, env=env).stdout.strip())


def test_migrations_run_at_start_after_a_backup(site):
    site.run("migrate", "sessions", "zero")
    stop(site)
    site.start()

    assert site.query("SELECT count(*) FROM django_session") == [(0,)]
    assert len(list(site.folder.backups.glob("before-upgrade-*.zip"))) == 1
