"""A resident who waits at a door gives a quiet notice and a chime, and no alert."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest
from django.urls import reverse
from django.utils import timezone

from capture.messages import PROTOCOL, Batch, Envelope, Hello, Lingered, encode
from care.doors import outings
from care.doors.lingering import check_lingering
from care.intake.ingest import Link
from care.models import Alert, Channel, Delivery, Resident, Track
from care.naming import corrections
from tests.local_servers import web_server
from tests.site.conftest import later, send_all, sighting


@pytest.fixture
def ada():
    Channel.objects.create(name="chime", kind="webhook", chime=True, worked_at=timezone.now())
    return Resident.objects.create(name="Ada")


@pytest.fixture
def lingers(box):
    """Through ingest, with no worker. Each message is sent twice."""

    def report(resident, ago_s=0):
        track, link, boot = sighting(camera=box.camera, resident=resident), Link(box.camera), uuid4()
        link.receive(encode(Hello(PROTOCOL, boot, {boot: 1000})))
        for _ in range(2):
            link.receive(encode(Batch([Envelope(boot, 1, 1000 - ago_s, encode(Lingered(track.id, box.door().pk)))])))
        return track

    return report


@pytest.fixture
def notices(client, carer):
    def count():
        check_lingering()
        return client.get("/").text.count("Someone is waiting at the front door")

    return count


def test_one_episode_gives_one_notice_and_one_chime_and_goes_by_itself(client, ada, lingers, notices):
    lingers(ada)
    lingers(ada)
    assert (notices(), notices(), Delivery.objects.count(), Alert.objects.count()) == (1, 1, 1, 0)
    assert 'data-rings=""' in client.get("/").text
    with later(minutes=3):
        assert notices() == 0
    with later(minutes=10):
        lingers(ada)
        assert (notices(), Delivery.objects.count()) == (1, 2)


def test_it_comes_with_a_later_name_and_goes_with_a_correction(carer, ada, lingers, notices):
    track = lingers(None)
    assert notices() == 0
    Track.objects.update(resident=ada, certainty="probably")
    assert notices() == 1
    corrections.deny(track, ada, carer)
    assert notices() == 0


def test_it_goes_once_she_has_gone_out(box, ada, lingers, notices):
    lingers(ada)
    assert notices() == 1
    box.sees_leave(sighting(camera=box.camera, resident=ada), ago_s=-60, worker=False)
    assert notices() == 0


def test_there_is_none_for_old_news_or_for_someone_who_is_free_to_go(carer, ada, lingers, notices):
    lingers(ada, ago_s=600)
    lingers(Resident.objects.create(name="Bert", may_leave_alone=True))
    outings.sign_out(ada, outings.Plan(timezone.now() + timedelta(hours=1)), carer)
    lingers(ada)
    assert (notices(), Delivery.objects.count()) == (0, 0)


def test_only_a_channel_that_asks_is_told(client, manager, lingers):
    with web_server() as server:
        for name in ("chime", "nurse-call"):
            Channel.objects.create(
                name=name, kind="webhook", url=f"http://{server.host}/{name}", worked_at=timezone.now()
            )
        client.post(
            reverse("edit_channel", args=[Channel.objects.get(name="chime").pk]), {"name": "chime", "chime": "on"}
        )
        lingers(ada := Resident.objects.create(name="Ada"))
        check_lingering()
        send_all()

    ((path, _, body),) = server.got
    told = [json.loads(body)[field] for field in ("event", "kind", "alert", "residents")]
    assert (path, told) == ("/chime", ["lingering", "lingering", None, [ada.pk]])


def test_a_chime_that_is_a_minute_late_is_dropped(ada, lingers):
    lingers(ada)
    check_lingering()
    with later(minutes=2):
        send_all()
    assert Delivery.objects.get().state == "Not sent"
