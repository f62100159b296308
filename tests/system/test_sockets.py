"""Who may use each socket, and what a running site refuses."""

import http.client
import stat
import time
from uuid import uuid4

import pytest
import requests
from websockets.exceptions import ConnectionClosed, InvalidStatus

from capture.messages import MAX_FRAME_BYTES, Batch, Envelope, Heartbeat, TrackStart, decode_downward, encode
from tests.support import eventually
from tests.system.driving import PASSWORD, add_camera, box, deliver, socket

SOCKETS = {
    "live/": {"carer", "manager", "installer"},
    "live/cameras/<int:camera>/": {"manager", "installer"},
    "ingest/": {"camera"},
    "": set(),
}


def session(site, name):
    (browser := requests.Session()).trust_env = False
    browser.get(f"{site.address}login/")
    form = {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": browser.cookies["reidweb-site-csrf"]}
    browser.post(f"{site.address}login/", form)
    cookie = "; ".join(f"{name}={value}" for name, value in browser.cookies.items())
    browser.as_page = {"Cookie": cookie, "Origin": site.address.rstrip("/")}
    return browser


@pytest.fixture(scope="module")
def users(site):
    for role in ("carer", "manager", "installer"):
        site.run("add-user", role, "--role", role, stdin=PASSWORD)


def opens(site, path, headers):
    try:
        with socket(site, path.replace("<int:camera>", "1"), **headers):
            return True
    except InvalidStatus:
        return False


def test_each_socket_is_open_to_those_it_is_for_and_to_no_others(site, users):
    callers = {role: session(site, role).as_page for role in ("carer", "manager", "installer")}
    callers["camera"] = {"Authorization": f"Bearer {add_camera(site)}"}
    callers["a guess"] = {"Authorization": "Bearer guess", "Origin": site.address.rstrip("/")}
    callers["another site"] = callers["manager"] | {"Origin": "http://127.0.0.1:1"}
    callers["no origin"] = {"Cookie": callers["manager"]["Cookie"]}

    assert {path: {who for who in callers if opens(site, path, callers[who])} for path in SOCKETS} == SOCKETS


def test_logging_out_and_disabling_an_account_close_its_socket(site, users):
    carer, installer = session(site, "carer"), session(site, "installer")
    with socket(site, "live/", **carer.as_page) as first, socket(site, "live/", **installer.as_page) as second:
        carer.post(f"{site.address}logout/", {"csrfmiddlewaretoken": carer.cookies["reidweb-site-csrf"]})
        eventually(lambda: first.close_code)
        assert second.close_code is None
        site.query("UPDATE care_user SET is_active = false WHERE username = 'installer'")
        eventually(lambda: second.close_code)
        site.query("UPDATE care_user SET is_active = true")


def test_a_revoked_token_closes_its_socket(site):
    token = site.run("add-camera", "revoked")
    with box(site, token) as link:
        assert token.partition(".")[2] not in str(site.query("SELECT * FROM care_camera"))
        site.run("add-camera", "revoked", "--new-token")
        with pytest.raises(ConnectionClosed, match="revoked"):
            link.recv(60)


@pytest.mark.parametrize(
    ("data", "times", "why"),
    [
        (encode(Heartbeat(1000, "nul\0", 1, None, None, 0)), 1, "1008.*fault"),
        (bytes(MAX_FRAME_BYTES + 1), 1, "1009|no close frame"),
        (encode(Batch([])), 100_000, "messages or 50 MB a second|no close frame"),
    ],
    ids=["junk", "too large", "too fast"],
)
def test_what_is_past_a_limit_closes_the_socket(site, data, times, why):
    def send():
        for number in range(times):
            link.send(data)
            time.sleep(0.01 * (number % 10 == 0))
        link.recv(60)

    with box(site) as link, pytest.raises(ConnectionClosed, match=why):
        send()


def test_one_bad_event_is_refused_and_blocks_nothing(site):
    with box(site) as link:
        good = link.wrap(TrackStart(uuid4()))
        link.send(encode(Batch([bad := Envelope(good.boot, 999, 1000, b"\xc1")])))
        assert decode_downward(link.recv(60)).refused[0][0] == bad.key
        deliver(link, [good])


def test_a_huge_upload_is_refused_before_it_is_read(site):
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.request("POST", "/login/", headers={"Content-Length": str(1 << 30)})
    assert b"limit of 20 MB" in connection.getresponse().read()


def test_the_data_is_closed_to_other_users_and_only_the_web_server_listens(site):
    data = site.folder.config.data_folder
    assert stat.S_IMODE(data.parent.stat().st_mode) == 0o700, "a folder that the product did not make was loosened"
    for folder in (site.folder.path, site.folder.postgres, *site.folder.sockets.iterdir()):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    listening = [
        link.laddr.ip for process in site.processes() for link in process.net_connections() if link.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]


@pytest.mark.parametrize("network", ["", "reidweb.local"])
def test_djangos_deployment_check_is_clean(site, monkeypatch, network):
    monkeypatch.setenv("REIDWEB_NETWORK", network)
    assert "no issues" in site.run("check", "--deploy", "--fail-level=WARNING")
