"""Web Push, against a local push service."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from care import UserError
from care.alerts import actions, duty, outcomes
from care.alerts.sending import Senders
from care.alerts.transports import web_push
from care.alerts.transports.message import Message
from care.models import Delivery, Device, Resident
from tests.local_servers import Phone, web_server
from tests.site.conftest import later, send_all, sighting, somebody


@pytest.fixture
def service():
    with web_server() as server:
        yield server


@pytest.fixture
def phone(client, carer, service):
    """On duty, with its test on the way. `news` is what it has been sent."""
    phone = Phone(f"http://{service.host}/push")
    client.post("/duty/", {"as": "off"})
    duty.go_on_duty(client.session["device"], carer, phone.subscription)
    phone.news = lambda: [json.loads(phone.read(body)) for *_, body in service.got]
    phone.shows_latest = lambda: type(client)().post(f"/acknowledge/{phone.news()[-1]['delivery']}/")
    return phone


def reachable():
    return any(device.reachable for device in duty.devices_on_duty())


def test_a_phone_counts_only_once_its_carer_has_heard_the_test(client, box, service, phone):
    send_all()
    headers = service.got[0][1]
    assert (headers["Urgency"], headers["TTL"], headers["Authorization"][:5]) == ("high", "600", "vapid")
    assert "has not shown its latest test" in client.post("/duty/", {"as": "heard"}, follow=True).text

    assert phone.shows_latest().status_code == 204
    assert ("Did you hear the test?" in client.get("/duty/").text, reachable()) == (True, False)
    client.post("/duty/", {"as": "heard"})
    assert reachable()

    alert = box.sees_leave(sighting(resident=Resident.objects.create(name="Zoë"), camera=box.camera), worker=False)
    send_all()
    assert "Zoë" in phone.news()[-1]["detail"]
    assert alert.deliveries.get().state == "Sent, but the phone has not acknowledged it"
    with later(seconds=61):
        assert not reachable()


def test_an_installers_phone_gets_its_test_and_no_alert(client, box, phone):
    Device.objects.update(user=(installer := somebody("installer")))
    key, _ = client.session["device"], client.force_login(installer)
    (session := client.session)["device"] = key
    session.save()
    send_all()
    phone.shows_latest()
    assert "passed its test" in client.post("/duty/", {"as": "heard"}, follow=True).text
    box.sees_leave(worker=False)
    send_all()
    assert ([each["event"] for each in phone.news()], reachable()) == (["test"], False)


def test_a_phone_hears_of_the_claim_and_the_end_under_one_topic(carer, box, service, phone):
    send_all()
    alert = box.sees_leave(worker=False)
    send_all()
    actions.claim(alert, carer)
    send_all()
    outcomes.resolve(alert, "nobody", "", carer)
    send_all()

    left = "Someone left by the front door"
    assert [each["title"] for each in phone.news()[1:]] == [left, f"carer has it: {left}", f"Resolved: {left}"]
    (topic,) = {headers["Topic"] for _, headers, _ in service.got[1:]}
    assert (topic.isalnum(), len(topic) <= 32, len(topic) % 4) == (True, True, 0)


def test_no_topic_goes_to_the_service_that_would_ration_it():
    message = Message("", "raised", "", "", "", timezone.now(), 1)
    assert "Topic" not in web_push.headers("https://fcm.googleapis.com/fcm/send/x", message)


@pytest.mark.parametrize(("status", "on_duty"), [(400, True), (403, True), (413, True), (404, False), (410, False)])
def test_a_refusal_is_final_and_shown(client, service, phone, status, on_duty):
    service.status = status
    send_all()
    with later(minutes=5):
        send_all()
    assert (len(service.got), bool(duty.devices_on_duty()), reachable()) == (1, on_duty, False)
    assert "Go on duty on" in Delivery.objects.get().error in client.get("/duty/").text


def test_nothing_is_sent_until_retry_after(box, service, phone):
    service.status, service.headers = 429, {"Retry-After": "90"}
    began = timezone.now()
    send_all(senders := Senders())
    box.sees_leave(worker=False)
    send_all(senders)
    assert len(service.got) == 1
    assert Delivery.objects.get(event="test").try_at >= began + timedelta(seconds=90)


def test_a_phone_that_has_gone_home_is_sent_no_retry(client, service, phone):
    service.status = 500
    send_all()
    client.post("/duty/", {"as": "off"})
    with later(minutes=1):
        send_all()
    assert len(service.got) == 1


def test_the_longest_message_fits_in_a_push(service):
    message = Message(
        str(uuid4()), "raised", "🏠" * 80, "🚪" * 260, "👤" * 3000, timezone.now(), 1, "exit", [*range(40)]
    )
    web_push.send(Phone(f"http://{service.host}/").subscription, web_push.signer(), message)
    assert len(service.got[0][2]) <= 4096


def test_only_a_browsers_own_push_service_is_accepted():
    assert web_push.read_subscription(json.dumps(Phone("https://fcm.googleapis.com/fcm/send/x").subscription))
    for endpoint in ("https://fcm.googleapis.com.example.org/x", "https://localhost/x", "http://fcm.googleapis.com/x"):
        with pytest.raises(UserError):
            web_push.read_subscription(json.dumps(Phone(endpoint).subscription))
