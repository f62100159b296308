"""Each way out, against a real local server."""

import base64
import email
import email.policy
import hmac
import json
import logging
import queue
import re
from uuid import uuid4

import pytest
from aiosmtpd.controller import Controller
from django.urls import reverse
from django.utils import timezone
from paho.mqtt.client import CallbackAPIVersion, Client

from care import UserError
from care.alerts import duty, outcomes
from care.alerts.alarm import Alarm
from care.alerts.announcing import announce
from care.alerts.delivering import deliver, take_due
from care.alerts.faults import current_faults
from care.alerts.transports.web_push import read_subscription
from care.models import Channel, Delivery, Resident, Site
from reidweb.logs import Discreet
from reidweb.services.site import free_port
from tests.local_servers import Phone, mosquitto, web_server
from tests.site.conftest import later, sighting

NAME = "Zoë <b>O'Neil</b>"


def send_all():
    announce()
    for id in take_due(100):
        deliver(id)


@pytest.fixture
def server():
    with web_server() as server:
        yield server


@pytest.fixture
def add(client, manager):
    def add_channel(kind, url):
        assert client.post("/manage/channels/", {"name": kind, "kind": kind, "url": url}).status_code == 302
        send_all()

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
    assert any("not getting through" in fault.words for fault in current_faults())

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


def test_mqtt_reaches_a_subscriber_and_a_dead_broker_is_shown(client, add, leave):
    heard, listener = queue.Queue(), Client(CallbackAPIVersion.VERSION2)
    listener.on_subscribe = lambda *_: heard.put(None)
    listener.on_message = lambda _, __, message: heard.put(json.loads(message.payload))
    with mosquitto() as port:
        listener.connect("127.0.0.1", port)
        listener.subscribe("home/alerts", 1)
        listener.loop_start()
        heard.get(timeout=60)
        add("mqtt", f"mqtt://127.0.0.1:{port}/home/alerts")
        leave()
        assert [heard.get(timeout=60)["kind"] for _ in range(2)] == ["test", "exit"]
        listener.disconnect()
        listener.loop_stop()

    client.post(reverse("channel", args=[Channel.objects.get().pk]))
    send_all()
    assert "could not be reached" in client.get("/manage/channels/").text


@pytest.mark.parametrize(("kind", "url"), [("apprise", "nonsense"), ("webhook", "file:///x"), ("mqtt", "mqtt://a:b/#")])
def test_an_address_that_can_never_work_is_refused(client, manager, kind, url):
    assert "errorlist" in client.post("/manage/channels/", {"name": "x", "kind": kind, "url": url}).text


def test_a_phone_counts_only_once_it_acknowledges(client, carer, server, leave):
    phone = Phone(f"http://{server.host}/push")
    duty.go_on_duty(uuid4(), carer, phone.subscription)
    send_all()
    _, headers, body = server.got[0]
    assert (headers["Urgency"], headers["TTL"], headers["Authorization"][:5]) == ("high", "600", "vapid")
    assert not duty.anyone_reachable()

    client.logout()
    assert client.post(f"/acknowledge/{json.loads(phone.read(body))['delivery']}/").status_code == 204
    assert duty.anyone_reachable()

    alert = leave()
    assert NAME in json.loads(phone.read(server.got[1][2]))["detail"]
    assert alert.deliveries.get().state == "Sent, but the phone has not acknowledged it"
    with later(seconds=61):
        assert not duty.anyone_reachable()


def test_a_phone_that_has_unsubscribed_goes_off_duty(carer, server):
    server.status = 410
    duty.go_on_duty(uuid4(), carer, Phone(f"http://{server.host}/push").subscription)
    send_all()
    assert duty.devices_on_duty() == []


def test_the_outside_heartbeat_stops_when_the_workers_do(server):
    for pulse_at, beats in ((timezone.now(), 1), (None, 1)):
        Site.set(heartbeat_url=f"http://{server.host}/alive", pulse_at=pulse_at)
        (alarm := Alarm()).go_round()
        alarm._senders.shutdown()
        assert [path for path, *_ in server.got] == ["/alive"] * beats


def test_a_failure_is_logged_without_its_words():
    with pytest.raises(ValueError, match="Zoë") as raised:
        int(NAME)
    record = logging.LogRecord("django", logging.ERROR, "", 0, "failed", (), (raised.type, raised.value, raised.tb))
    assert ("ValueError" in (line := Discreet().format(record)), "Zoë" in line) == (True, False)


def test_only_a_browsers_own_push_service_is_accepted():
    assert read_subscription(json.dumps(Phone("https://fcm.googleapis.com/fcm/send/x").subscription))
    for endpoint in ("https://fcm.googleapis.com.example.org/x", "https://localhost/x", "http://fcm.googleapis.com/x"):
        with pytest.raises(UserError):
            read_subscription(json.dumps(Phone(endpoint).subscription))
