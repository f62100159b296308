"""Parts that hang, and so never say that they have failed."""

import json
import time

import pytest
import requests

from benchmarks.sites import running
from tests.local_servers import web_server
from tests.support import eventually, reidweb
from tests.system.driving import add_camera, daemon, stopped

FAULTS = "SELECT subject FROM care_alert WHERE kind = 'fault' AND resolved_at IS NULL"
PROMPT_S = 30  # far more than it takes; before, it was for ever


def health(site):
    with requests.Session() as monitor:
        monitor.trust_env = False
        return monitor.get(f"{site.address}health/", timeout=PROMPT_S).json()


def camera_says(site):
    return site.query("SELECT reported_fault FROM care_camera")[0][0]


@pytest.mark.timeout(900)
def test_what_hangs_is_blamed_and_the_outside_heartbeat_waits_for_it(walk_recording, tmp_path):
    with running(tmp_path / "data", "up", env={"REIDWEB_WORKERS": "1"}) as site, web_server() as outside:
        token, options = add_camera(site, "Hall"), [walk_recording, "--loop", "--server", site.address, "--spool"]
        with daemon(token, *options, tmp_path / "first"):
            eventually(lambda: health(site)["ok"], 300)

            with daemon(token, *options, tmp_path / "second"):
                eventually(lambda: "Two boxes" in camera_says(site), 300)
                assert not health(site)["cameras"]
            eventually(lambda: health(site)["ok"] and not site.query(FAULTS))

            (postmaster,) = site.processes("bin/postgres")
            with stopped([postmaster]), stopped(postmaster.children()):
                assert health(site) == {"ok": False, "database": False}
                status = reidweb("status", env=site.env)
                said = json.loads(status.stdout)
                assert (said["ok"], said["cameras_watching"], status.returncode) == (False, 0, 1)
                assert "database is not answering" in status.stderr
            eventually(lambda: health(site)["ok"] and not site.query(FAULTS))

            with stopped(site.processes("uvicorn")):
                eventually(lambda: site.query(FAULTS), 120)
                site.query("UPDATE care_site SET heartbeat_url = %s", f"http://{outside.host}/alive")
                time.sleep(7)
                ((fault,),), said = site.query(FAULTS), site.status()
                assert "The server is not taking what the cameras send" in fault
                assert (said["ok"], said["cameras_watching"], outside.got) == (False, 0, [])
            eventually(lambda: outside.got and site.status()["ok"] and not site.query(FAULTS))
