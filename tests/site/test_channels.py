"""Each way out, against a real local server."""

import base64
import email
import email.policy
import hmac
import json
import logging
import queue
import re
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from uuid import uuid4

import pytest
from aiosmtpd.controller import Controller
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse
from django.utils import timezone
from paho.mqtt.client import CallbackAPIVersion, Client

from care.alerts import actions, outcomes, sending
from care.alerts.announcing import announce
from care.alerts.reach import routes
from care.alerts.sending import Senders
from care.alerts.transports import TRANSPORTS, mqtt_availability, webhook
from care.models import AuditEntry, Channel, Delivery, Resident, Site
from reidweb.logs import Discreet
from reidweb.services.site import free_port
from tests.local_servers import mosquitto, own_authority, web_server
from tests.site.browsing import opened
from tests.site.conftest import later, send_all, sighting, somebody
from tests.support import eventually

NAME = "Zoë <b>O'Neil</b>"


def route(key):
    return next(each for each in routes() if each.key.startswith(key))


@pytest.fixture
def server():
    with web_server() as server:
        yield server


@pytest.fixture
def add(client, manager):
    def add_channel(kind, url, **more):
        facts = {"name": kind, "kind": kind, "url": url} | more
        assert client.post("/manage/channels/", facts).status_code == 302
        send_all()
        return Channel.objects.get(name=facts["name"])

    return add_channel


@pytest.fixture
def leave(box):
    def raise_exit():
        alert = box.sees_leave(sighting(resident=Resident.objects.create(name=NAME), camera=box.camera), worker=False)
        send_all()
        return alert

    return raise_exit


def test_a_webhook_is_signed_and_hears_of_the_test_the_alert_and_its_end(client, manager, server, add, leave):
    add("webhook", f"http://{server.host}/hook")
    outcomes.resolve(leave(), "safe", "", manager)
    send_all()

    page = client.get("/manage/channels/").text
    secret = base64.b64decode(re.search(r"whsec_([^<]+)", page)[1])
    for _, headers, body in server.got:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        assert headers["webhook-signature"] == f"v1,{base64.b64encode(hmac.digest(secret, signed, 'sha256')).decode()}"
    assert [json.loads(body)["event"] for *_, body in server.got] == ["test", "raised", "resolved"]
    assert NAME in json.loads(server.got[1][2])["detail"]
    assert page.count("Delivered") == 3


def test_a_service_that_is_down_is_shown_and_retried_until_it_is_back(client, server, add, leave):
    add("webhook", f"http://{server.host}/hook")
    server.status = 503
    leave()
    assert "It answered 503. Trying again." in client.get("/manage/channels/").text
    assert route("channel").broken

    server.status = 200
    with later(seconds=10):
        send_all()

    assert server.got[-1][1]["webhook-id"] == server.got[-2][1]["webhook-id"]
    assert not Delivery.objects.filter(delivered_at=None).exists()
    assert "FAILING" not in client.get("/manage/channels/").text


def test_ntfy_is_reached_through_apprise(server, add, leave):
    add("apprise", f"ntfy://{server.host}/home?priority=max")
    leave()
    _, headers, body = server.got[-1]
    assert (json.loads(body)["title"], headers["X-Priority"]) == ("Someone left by the front door", "max")


def test_an_e_mail_keeps_a_name_as_text(add, leave):
    class Mailbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    smtp = Controller(mailbox := Mailbox(), "127.0.0.1", port := free_port("127.0.0.1", 0), ready_timeout=60)
    smtp.start()
    try:
        add("apprise", f"mailto://127.0.0.1:{port}?from=server@example.org&to=nurse@example.org&mode=insecure")
        leave()
    finally:
        smtp.stop()

    assert [mail["Subject"] for mail in mailbox] == ["Test alert", "Someone left by the front door"]
    assert (mailbox[1].get_content_type(), NAME in mailbox[1].get_content()) == ("text/plain", True)


@contextmanager
def subscriber(port, topic, authority=None):
    """Yields a function that waits for the next payload."""
    heard, listener = queue.Queue(), Client(CallbackAPIVersion.VERSION2)
    listener.on_subscribe = lambda *_: heard.put(None)
    listener.on_message = lambda _, __, message: heard.put(message.payload)
    if authority:
        listener.tls_set(str(authority))
    listener.connect("localhost", port)
    listener.subscribe(topic, 1)
    listener.loop_start()
    try:
        heard.get(timeout=60)
        yield lambda: heard.get(timeout=60)
    finally:
        listener.disconnect()
        listener.loop_stop()


@pytest.fixture
def authority(tmp_path, monkeypatch):
    """A home's own authority. `trust` adds it to what OpenSSL takes for the system's."""
    file, certificate = own_authority(tmp_path)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "")  # So that it is put back.
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)

    def trust():
        monkeypatch.delenv("REQUESTS_CA_BUNDLE")
        monkeypatch.setenv("SSL_CERT_FILE", str(file))

    return file, certificate, trust


def test_mqtt_reaches_a_subscriber_and_a_dead_broker_is_shown(client, add, leave, tmp_path):
    with mosquitto(tmp_path) as port, subscriber(port, "home/alerts") as hear:
        channel = add("mqtt", f"mqtt://127.0.0.1:{port}/home/alerts")
        leave()
        assert [json.loads(hear())["kind"] for _ in range(2)] == ["test", "exit"]
        assert route("channel").good

    client.post(reverse("channel", args=[channel.pk]))
    send_all()
    assert "Nothing is listening" in client.get("/manage/channels/").text


def test_a_broker_that_denies_a_message_or_has_no_subscriber_has_told_nobody(add, tmp_path):
    (rights := tmp_path / "rights").write_text("topic readwrite open\ntopic read closed\n")
    with mosquitto(tmp_path, f"acl_file {rights}") as port, subscriber(port, "closed"):
        errors = [add("mqtt", f"mqtt://127.0.0.1:{port}/{topic}", name=topic).error for topic in ("closed", "open")]
    assert errors == [
        "The broker refused the message: Not authorized.",
        "The broker took it, but nothing subscribes to that topic.",
    ]
    assert not Delivery.objects.exclude(delivered_at=None).exists()


def test_a_broker_that_knows_no_mqtt_5_is_still_told(add):
    class OldBroker(socketserver.StreamRequestHandler):
        def packet(self):
            kind, length, shift = self.rfile.read(1), 0, 0
            while kind and (byte := self.rfile.read(1)[0]) >= 0:
                length, shift = length | (byte & 127) << shift, shift + 7
                if byte < 128:
                    return self.rfile.read(length)

        def handle(self):
            too_new = self.packet()[6] == 5
            self.wfile.write(bytes([0x20, 2, 0, too_new]))
            if not too_new and (published := self.packet()):
                got.append(published)
                self.wfile.write(b"\x40\x02" + published[2 + published[1] :][:2])

    got = []
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), OldBroker) as broker:
        threading.Thread(target=broker.serve_forever, args=[0.02], daemon=True).start()
        add("mqtt", f"mqtt://127.0.0.1:{broker.server_address[1]}/home")
        broker.shutdown()
    assert (route("channel").good, any(b"Test alert" in each for each in got)) == (True, True)


def test_mqtt_says_that_it_is_online_only_while_the_alarm_goes_round(tmp_path, monkeypatch):
    monkeypatch.setattr(mqtt_availability, "VOUCHED_FOR_S", 1)
    monkeypatch.setattr(mqtt_availability, "RECONNECT_S", 0)
    monkeypatch.setattr(sending, "REVIEW_S", 0)
    with mosquitto(tmp_path) as port, subscriber(port, "home/availability") as hear, ThreadPoolExecutor(1) as ear:
        Channel.objects.create(name="x", kind="mqtt", url=f"mqtt://127.0.0.1:{port}/home", worked_at=timezone.now())
        senders, first = Senders(), ear.submit(hear)
        eventually(lambda: senders.send_due() or first.done())
        assert (first.result(), hear()) == (b"online", b"offline")
        with subscriber(port, "home/availability") as hear_later:
            assert hear_later() == b"offline"


def test_mqtts_trusts_a_homes_own_authority_once_the_system_does(add, authority, tmp_path):
    file, certificate, trust = authority
    tls = f"certfile {certificate}", f"keyfile {certificate}"
    with mosquitto(tmp_path, *tls) as port, subscriber(port, "home", file) as hear:
        assert "certificate is not trusted" in add("mqtt", f"mqtts://localhost:{port}/home").error
        trust()
        with later(seconds=5):
            send_all()
        assert (json.loads(hear())["event"], route("channel").good) == ("test", True)


def test_https_trusts_a_homes_own_authority_once_the_system_does(add, authority):
    _, certificate, trust = authority
    with web_server(certificate) as server:
        assert "certificate is not trusted" in add("webhook", f"https://{server.host}/hook").error
        assert add("apprise", f"ntfys://{server.host}/home").error
        trust()
        with later(seconds=30):
            send_all()
    assert sorted(path for path, *_ in server.got) == ["/", "/hook"]
    assert not Channel.objects.exclude(error="").exists()


@pytest.mark.parametrize(
    ("kind", "url", "why"),
    [
        ("apprise", "nonsense", "Apprise does not know"),
        ("apprise", "ntfy://localhost", "public server"),
        ("apprise", "ntfy://localhost:8080?priority=max", "public server"),
        ("apprise", "ntfy://user:word@localhost", "public server"),
        ("apprise", "ntfy://127.0.0..1/home", "public server"),
        ("apprise", "ntfy://user:5€@localhost/home", "cannot hold “€”"),
        ("webhook", "file:///x", "looks like https://"),
        ("webhook", "http://[::1/", "looks like https://"),
        ("webhook", "http://127.0.0..1:8131/hook", "not a server"),
        ("webhook", "http://127.0.0.1000/hook", "not a server"),
        ("webhook", "http://local host/hook", "not a server"),
        ("webhook", "http://user:5€@localhost/hook", "cannot hold “€”"),
        ("webhook", "http://user:5%E2%82%AC@localhost/hook", "cannot hold “€”"),
        ("webhook", "http://localhost:99999/hook", "from 1 to 65535"),
        ("webhook", "http://localhost:0/hook", "from 1 to 65535"),
        ("mqtt", "mqtt://localhost:b/home", "from 1 to 65535"),
        ("mqtt", "mqtt://127.0.0..1/home", "not a server"),
        ("mqtt", "mqtt://localhost/room#3", "after #"),
        ("mqtt", "mqtt://localhost/room%233", "topic cannot hold"),
        ("mqtt", "mqtt://localhost/room?3", "topic cannot hold"),
        ("mqtt", "mqtt://localhost/room%00", "looks like mqtt://"),
        ("mqtt", "mqtt://localhost", "Add a topic"),
    ],
)
def test_an_address_that_can_never_work_is_refused(client, manager, kind, url, why):
    assert why in client.post("/manage/channels/", {"name": "x", "kind": kind, "url": url}).text
    assert not Channel.objects.exists()


def test_unusual_addresses_that_can_work_are_taken():
    for kind, urls in {
        "apprise": ["ntfys://ntfy.sh/topic", "https://ntfy.sh/topic", "ntfy://tk_1@nas/a", "mailtos://a:b@example.org"],
        "webhook": ["http://[::1]:8080/x?y=1", "https://nurse_call.local./", "https://zoë:£5@bücher.example/"],
        "mqtt": ["mqtts://user:5€%23@10.0.0.2/first floor/café"],
    }.items():
        assert [TRANSPORTS[kind].check(url) for url in urls] == [None] * len(urls)


def test_a_stored_ntfy_address_with_no_topic_sends_nothing_to_the_public_server(server, leave, monkeypatch):
    monkeypatch.setattr("apprise.plugins.ntfy.NotifyNtfy.cloud_notify_url", f"http://{server.host}")
    Channel.objects.create(name="ntfy", url="ntfy://localhost")
    leave()
    assert (server.got, "Its address cannot work" in route("channel").words) == ([], True)


def test_an_error_that_nobody_expected_is_a_failure(server, add, monkeypatch):
    monkeypatch.setattr(webhook.requests, "post", lambda *_, **__: int("a password"))
    assert add("webhook", f"http://{server.host}/").error == "It could not be sent (ValueError)."
    assert route("channel").broken


def test_a_channel_is_good_only_with_proof_and_while_nothing_is_overdue(client, manager, server, box):
    client.post("/manage/channels/", {"name": "x", "kind": "webhook", "url": f"http://{server.host}/"})
    assert (route("channel").good, route("channel").broken) == (False, False)
    send_all()
    assert route("channel").good

    box.sees_leave(worker=False)
    announce()
    with later(seconds=31):
        assert (route("channel").good, route("channel").broken) == (False, True)
        assert "Failed: it is overdue." in client.get("/manage/channels/").text


def test_a_failed_test_is_tried_until_the_service_is_back(server, add):
    server.status = 500
    add("webhook", f"http://{server.host}/")
    for hours in (1, 2, 3, 4, 13):
        with later(hours=hours):
            send_all()
            assert route("channel").broken
    server.status = 200
    with later(hours=14):
        send_all()
        assert route("channel").good


def test_a_hanging_apprise_service_holds_up_nobody_and_is_given_up(server, add, box, monkeypatch):
    with web_server() as slow:
        hanging = add("apprise", f"json://{slow.host}/")
        add("webhook", f"http://{server.host}/")
        slow.hangs, senders = True, Senders()
        monkeypatch.setattr(sending, "PATIENCE_S", 600)
        for number in range(15):
            box.sees_leave(ago_s=10 * number, worker=False)
        announce()
        told = Delivery.objects.filter(event="raised").exclude(delivered_at=None)
        eventually(lambda: [senders.send_due()] and told.count() == 15)
        assert {each.to for each in told.all()} == {"webhook"}

        eventually(lambda: len(slow.got) == 1 + sending.AT_ONCE)
        slow.hangs = False
        monkeypatch.setattr(sending, "PATIENCE_S", 0)
        senders.send_due()
        assert Channel.objects.get(pk=hanging.pk).error == "It did not answer in time."
        monkeypatch.setattr(sending, "PATIENCE_S", 600)
        send_all(senders)
        assert told.count() == 30


def test_an_escalation_says_who_was_really_told(client, manager, server, add, leave):
    def escalated():
        client.post(reverse("act_on_alert", args=[(alert := leave()).pk]), {"action": "escalate"})
        send_all()
        page = client.get(reverse("alert", args=[alert.pk])).text
        outcomes.resolve(alert, "nobody", "", manager)
        return page

    Site.set(contact="Sam, 555 0100")
    add("webhook", f"http://{server.host}/", name="Lounge")
    assert "NOT been told</strong>: no channel reaches them. <strong>Ring Sam, 555 0100" in escalated()
    assert not route("escalation").good

    add("webhook", f"http://{server.host}/", name="Pager", escalation="on")
    assert ("and delivered to Pager." in escalated(), route("escalation").good) == (True, True)

    server.status = 500
    assert "it has not got through to Pager. <strong>Ring Sam" in escalated()
    assert not route("escalation").good
    assert client.get("/alerts/").text.count("but the contact was not told") == 2


def test_the_record_of_an_alert_outlasts_its_channels(client, manager, server, add, leave):
    channel = add("webhook", f"http://{server.host}/", name="Pager", escalation="on")
    actions.claim(alert := leave(), somebody("carer"))
    actions.escalate(alert, manager)
    send_all()
    outcomes.resolve(alert, "nobody", "", manager)
    client.post(reverse("edit_channel", args=[channel.pk]), {"name": "Bleep", "escalation": "on"})
    removal = reverse("remove_channel", args=[channel.pk])
    assert "will NOT reach them" in client.post(removal).text
    client.post(removal, {"sure": ""})

    page = client.get(reverse("alert", args=[alert.pk])).text
    assert all(words in page for words in ("Claimed by carer", "and delivered to Pager.", "<td>Pager</td>"))
    assert not Channel.objects.exists()


def test_a_new_address_gets_what_was_waiting_and_no_password_is_shown(client, server, add, leave):
    server.status = 404
    channel = add("webhook", f"http://user:hunter2@{server.host}/wrong")
    leave()
    server.status, page = 200, reverse("edit_channel", args=[channel.pk])
    assert "from 1 to 65535" in client.post(page, {"name": "webhook", "address": "http://localhost:x/"}).text
    old_page = opened(client, page).button("Save")
    client.post(page, {"name": "webhook", "address": f"http://user:hunter2@{server.host}/right"})
    assert "Someone changed this" in old_page.tap(client, address=f"http://{server.host}/other").text
    send_all()

    assert sorted(json.loads(body)["event"] for path, _, body in server.got if path == "/right") == ["raised", "test"]
    assert (route("channel").good, Channel.objects.get().secret) == (True, channel.secret)
    assert (
        "hunter2"
        not in f"{client.get(page).text}{client.get('/manage/channels/').text}{[*AuditEntry.objects.values()]}"
    )


def test_an_installer_uses_channels_and_sees_no_name(client, server, add, leave):
    client.force_login(somebody("installer"))
    add("webhook", f"http://{server.host}/")
    leave()
    assert "Zoë" not in (page := client.get("/manage/channels/").text)
    assert page.count("Delivered") == 2


def test_a_failure_is_logged_without_its_words():
    with pytest.raises(ValueError, match="Zoë") as raised:
        int(NAME)
    record = logging.LogRecord("django", logging.ERROR, "", 0, "failed", (), (raised.type, raised.value, raised.tb))
    assert ("ValueError" in (line := Discreet().format(record)), "Zoë" in line) == (True, False)


def test_stored_deliveries_get_their_names():
    def migrate(name):
        return MigrationExecutor(connection).migrate([("care", name)]).apps

    make, at = migrate("0007_word_revision").get_model, timezone.now()
    pager = make("care", "Channel").objects.create(name="Pager", escalation=True)
    user = make("care", "User").objects.create(username="sam")
    phone = make("care", "Device").objects.create(key=uuid4(), user=user, subscription={})
    for to in ({"channel": pager}, {"device": phone}):
        make("care", "Delivery").objects.create(event="test", delivered_at=at, **to)
    connection.check_constraints()
    make = migrate("0008_deliveries").get_model

    named = make("care", "Delivery").objects.order_by("pk").values_list("to", "to_contact")
    assert list(named) == [("Pager", True), ("sam's phone", False)]
    assert make("care", "Channel").objects.get().worked_at == at
