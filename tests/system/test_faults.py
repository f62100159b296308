"""Kill each part in turn while a simulated home plays. With --long, the outages are of full length."""

import json
import select
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from socketserver import BaseRequestHandler, ThreadingTCPServer
from uuid import uuid4

import psutil
import psycopg
import pytest
import time_machine

from benchmarks.sites import gone, running
from capture.daemon import Daemon
from capture.health import Health
from capture.messages import ExitCrossed, LookTaken, decode_event
from capture.server import Server
from capture.spool import Spool
from simulation.home.day import Home
from simulation.home.layout import exit_threshold
from simulation.home.rooms import Room
from tests.support import eventually, reidweb
from tests.system.driving import WORKER, add_camera, box, daemon, deliver, stopped, visit

HISTORY = """
SELECT ended, md5(template), md5(silhouette), (SELECT count(*) FROM care_look WHERE track_id = t.id),
    (SELECT count(*) FROM care_position WHERE track_id = t.id),
    (SELECT count(*) FROM care_passage WHERE track_id = t.id)
FROM care_track t WHERE room = %s ORDER BY 2, 3, 4, 5, 6
"""


class Cable(ThreadingTCPServer):
    """A box's link to the server. While it is cut, nothing passes, and neither end is told."""

    daemon_threads, cut = True, False

    def __init__(self, port):
        class Carry(BaseRequestHandler):
            def handle(handler):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
                    ends, spoilt = {handler.request: far, far: handler.request}, False
                    while data := (end := select.select(list(ends), [], [])[0][0]).recv(1 << 16):
                        if not (spoilt := spoilt or self.cut):
                            ends[end].sendall(data)

        super().__init__(("127.0.0.1", 0), Carry)
        self.address = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


@cache
def hall(seconds):
    return list(Home(seconds=seconds, residents=4, visitors=3, shrink=2).film(Room.HALL, fps=5).frames())


def watch(site, name, frames, spool, address=None):
    """Play frames through a daemon, to a camera that has the front door drawn."""
    token = add_camera(site, name)
    door = "INSERT INTO care_door (camera_id, name, threshold, for_anyone) SELECT id, 'door', %s, 'always'"
    site.query(f"{door} FROM care_camera WHERE name = %s", json.dumps(exit_threshold()), name)

    def once_connected():
        eventually(lambda: spool.settings.exits)
        yield from frames

    Daemon(Server(address or site.address, token), spool, Health()).run(once_connected())


def kill(site, word):
    (process, *_) = eventually(lambda: site.processes(word))
    process.kill()
    eventually(lambda: gone(process))


def power_cut(site):
    left = site.processes()
    for process in (psutil.Process(site.process.pid), *site.processes("site.conf")):
        process.kill()
    site.process.communicate()
    assert reidweb("status", env=site.env).returncode != 0
    site.start()
    assert all(map(gone, left))


def alive(site):
    with suppress(psycopg.OperationalError):
        return site.query("SELECT 1 FROM care_camera WHERE room = 'disturbed' AND heard_at > now() - interval '3 s'")


def test_a_killed_daemon_leaves_a_gap_and_a_fault_and_its_spool_arrives_once(site, walk_recording, tmp_path):
    token, spool = add_camera(site, "Porch"), tmp_path / "spool"
    options = walk_recording, "--server", site.address, "--spool", spool
    lasting = "SELECT 1 FROM care_alert WHERE subject LIKE 'Porch is NOT WATCHED%' AND resolved_at IS NULL"
    with daemon(token, *options, "--loop") as process:
        eventually(lambda: site.query("SELECT 1 FROM care_camera WHERE room = 'Porch' AND watched_at IS NOT NULL"))
        with stopped(site.processes(WORKER)):
            time.sleep(3)
            process.kill()
            process.wait()
            kill(site, "valkey-server")
    waiting = Spool(spool)
    events = [(each.sequence, decode_event(each.event)) for each in waiting.next_batch((), 64, 1 << 30)]
    waiting.close()
    eventually(lambda: site.query(lasting), 120)

    with daemon(token, *options, "--loop"):
        eventually(lambda: site.query("SELECT 1 FROM care_gap WHERE reason LIKE '%was not running%'"))
        eventually(lambda: not site.query(lasting))
        looks = [(event.track, sequence) for sequence, event in events if isinstance(event, LookTaken)]
        assert looks
        eventually(lambda: set(looks) <= set(site.query("SELECT track_id, sequence FROM care_look")))


@pytest.mark.timeout(2400)
def test_the_history_equals_an_undisturbed_runs_whatever_dies(site, tmp_path, pytestconfig):
    frames, cut_s = (hall(900), 600) if pytestconfig.getoption("--long") else (hall(110), 6)
    cable, over = Cable(site.port), threading.Event()

    def cut_the_link():
        cable.cut = True
        time.sleep(cut_s)
        cable.cut = False

    def paced():
        for frame in frames:
            yield frame
            over.wait(0.2 if cut_s > 60 else 0.1)
        over.wait()

    faults = [lambda word=word: kill(site, word) for word in ("uvicorn", WORKER, "beat", "reidweb.alarm")]
    faults += [lambda word=word: kill(site, word) for word in ("valkey-server", "bin/postgres", "servers.conf")]
    faults += [cut_the_link, lambda: power_cut(site)]
    watch(site, "calm", frames, Spool(tmp_path / "calm"))
    began = datetime.now(UTC)
    # Only this process's clock is wrong, and so only the box's.
    with ThreadPoolExecutor(1) as thread, time_machine.travel(began - timedelta(hours=1)):
        playing = thread.submit(watch, site, "disturbed", paced(), spool := Spool(tmp_path / "spool"), cable.address)
        try:
            for fault in faults:
                eventually(lambda: alive(site), 120)
                time.sleep(2)
                fault()
        finally:
            over.set()
        playing.result()
    cable.shutdown()

    calm = site.query(HISTORY, "calm")
    assert site.query(HISTORY, "disturbed") == calm
    assert (len(calm) >= 3, sum(row[-1] for row in calm) >= 1, spool.dropped) == (True, True, 0)
    assert site.query("SELECT min(started_at) FROM care_track WHERE room = 'disturbed'")[0][0] > began
    raised = "SELECT count(*) FROM care_passage JOIN care_alert a ON a.id = alert_id WHERE announced = '' OR cancelled"
    eventually(lambda: site.query(raised) == [(0,)])


@pytest.mark.long
def test_a_full_disk_still_takes_an_exit_and_says_that_it_is_full(tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=700m", "tmpfs", tmp_path], check=True)
    try:
        with running(tmp_path / "data", "up") as site:
            token = add_camera(site)
            eventually((site.folder.path / "reserve").exists)
            subprocess.run(["dd", "if=/dev/zero", f"of={tmp_path / 'filler'}", "bs=1M"], stderr=subprocess.DEVNULL)
            eventually(lambda: not (site.folder.path / "reserve").exists())
            with box(site, token) as link:
                deliver(link, visit(link, track := uuid4(), 1))
                deliver(link, [link.wrap(ExitCrossed(track, 1, False))])
            eventually(lambda: site.query("SELECT 1 FROM care_alert WHERE kind = 'exit' AND announced <> ''"))
            eventually(lambda: site.query("SELECT 1 FROM care_alert WHERE subject LIKE '%disk%'"), 120)
    finally:
        subprocess.run(["umount", tmp_path], check=True)
