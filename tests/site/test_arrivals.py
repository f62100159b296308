"""Where the cameras cannot tell a visitor from a resident, a carer is asked once."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from care.doors import outings
from care.doors.arrivals import weigh_arrivals
from care.models import Alert, Outing, Resident, Track
from care.records import retention
from tests.site.conftest import STRANGER, later, sighting, somebody


@pytest.fixture
def bert():
    return Resident.objects.create(name="Bert")


@pytest.fixture
def asked(client, carer, bert):
    def is_asked(in_doubt=lambda track, roll: [bert.pk]):
        weigh_arrivals(in_doubt)
        return "Who came in?" in client.get("/").text

    return is_asked


@pytest.fixture
def arrival(box):
    return box.sees_arrive(sighting(camera=box.camera, ended=True))


def test_someone_who_may_be_an_unenrolled_resident_on_an_outing_is_asked_about(client, box, bert, asked):
    with later(hours=-1):
        outings.sign_out(bert, outings.Plan(timezone.now() + timedelta(hours=4)), somebody("carer"))
    arrival = box.sees_arrive(box.sees(*STRANGER), ago_s=60)
    box.matcher.refresh()
    assert asked(box.matcher.in_doubt)
    assert not Alert.objects.exists()

    for _ in range(2):
        page = client.post(reverse("who_came_in", args=[arrival.pk]), {"resident": bert.pk}, follow=True).text
    assert "already closed" not in page
    assert (Track.objects.get(id=arrival.track_id).resident, Outing.objects.open().count()) == (bert, 0)
    assert not asked()


def test_nothing_is_asked_where_there_is_no_doubt(arrival, asked):
    assert not asked(lambda track, roll: [])
    assert not asked()


def test_a_visitor_is_taught_to_the_register_and_a_second_answer_changes_nothing(client, bert, arrival, asked):
    assert asked()
    client.post(url := reverse("who_came_in", args=[arrival.pk]), {"visitor": ""})
    assert "already closed" in client.post(url, {"resident": bert.pk}, follow=True).text
    assert Track.objects.values_list("visitor", "word_on_all").get() == (True, True)


def test_not_sure_closes_it_and_teaches_nothing(client, arrival, asked):
    assert asked()
    client.post(reverse("who_came_in", args=[arrival.pk]), {"unsure": ""})
    assert (asked(), Track.objects.get().confirmed_by) == (False, None)


def test_unanswered_it_goes_after_an_hour_and_its_sighting_after_a_month(arrival, asked):
    assert asked()
    with later(minutes=61):
        assert not asked()
    with later(days=31):
        retention.clean_up()
    assert not Track.objects.exists()
