"""Where the cameras cannot tell a visitor from a resident, a carer is asked once."""

import math
from datetime import timedelta
from uuid import uuid4

import pytest
from django.urls import reverse
from django.utils import timezone

from capture.messages import CameIn
from care.doors import outings
from care.doors.arrivals import weigh_arrivals
from care.doors.roll import read_roll
from care.models import Alert, Outing, Resident, Track
from care.naming import corrections
from care.records import retention
from tests.scenery import looks_of
from tests.site.conftest import ADA, NOW, STRANGER, later, sighting, somebody


@pytest.fixture
def bert(box):
    box.door()  # Before the register first looks for a watched door.
    return Resident.objects.create(name="Bert")


@pytest.fixture
def asked(client, carer, bert):
    def is_asked(in_doubt=lambda track, roll: [bert.pk]):
        weigh_arrivals(in_doubt)
        return "Who came in?" in client.get("/").text

    return is_asked


@pytest.fixture
def arrival(box):
    return box.sees_arrive(sighting(camera=box.camera, ended=True, listed_in=1))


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


@pytest.mark.parametrize("answer", ["visitor", "resident"])
def test_undo_asks_it_again(client, bert, arrival, asked, answer):
    assert asked()
    page = client.post(reverse("who_came_in", args=[arrival.pk]), {answer: bert.pk}, follow=True).text
    assert ('name="undo"' in page, asked()) == (True, False)
    client.post(reverse("correct", args=[arrival.track_id]), {"undo": ""})
    assert asked()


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


def test_it_waits_for_looks_that_are_stored_after_it(box, asked):
    box.send([box.envelope(CameIn(track := uuid4(), box.door().pk), 60)])
    assert not asked(box.matcher.in_doubt)
    box.send(box.track_envelopes(track, looks_of(*STRANGER), 60))
    assert asked(box.matcher.in_doubt)


@pytest.mark.parametrize(("added_h", "rings"), [(0, True), (23, True), (25, False), (None, False)])
def test_someone_who_comes_in_on_the_day_a_resident_is_added_may_be_him(box, bert, asked, added_h, rings):
    Resident.objects.update(added_at=None if added_h is None else timezone.now() - timedelta(hours=added_h))
    leaver = box.sees_visitor()
    assert (asked(box.matcher.in_doubt), bool(box.sees_leave(leaver))) == (rings, rings)


def test_once_he_is_seen_indoors_the_very_next_visitor_is_quiet(carer, box, bert, asked):
    with later(seconds=-630):
        corrections.seen_just_now(bert, "Lounge", carer)
    leaver = box.sees_visitor()
    assert (asked(box.matcher.in_doubt), box.sees_leave(leaver)) == (False, None)


def test_seeing_him_does_not_vouch_for_whoever_came_in_before(carer, box, bert):
    leaver = box.sees_visitor()
    with later(seconds=-300):
        corrections.seen_just_now(bert, "Lounge", carer)
    assert box.sees_leave(leaver)


def test_an_enrolment_shows_that_someone_new_is_indoors(box):
    box.enrols("Ada", ADA)
    Track.objects.all().delete()  # As after enrolling from a recording.
    assert read_roll().absences[0].until_s < math.inf
    box.sees_arrive(box.sees(*STRANGER, ago_s=-1), ago_s=NOW)
    with later(seconds=50):
        assert box.sees_leave(box.sees(*STRANGER, ago_s=-45), ago_s=NOW) is None


def test_after_nobody_left_it_is_asked_until_he_is_seen_and_says_so(client, carer, box, bert, asked):
    Resident.objects.update(added_at=None)
    client.post(reverse("alert", args=[box.sees_leave(ago_s=900).pk]), {"outcome": "nobody"})
    box.sees_arrive(box.sees(*STRANGER, ago_s=800), ago_s=800)
    assert asked(box.matcher.in_doubt)
    assert f'<a href="{reverse("seen", args=[bert.pk])}">Seen just now</a> ends' in client.get("/").text

    with later(seconds=-700):
        corrections.seen_just_now(bert, "Lounge", carer)
    arrival = box.sees_arrive(box.sees(*ADA, ago_s=600), ago_s=600)
    assert box.matcher.in_doubt(arrival.track, read_roll()) == []


def test_forty_names_go_in_a_list_and_whoever_is_signed_out_has_a_button(client, carer, bert, arrival, asked):
    Resident.objects.bulk_create(Resident(name=f"Resident {number}") for number in range(39))
    outings.sign_out(bert, outings.Plan(timezone.now() + timedelta(hours=4)), carer)
    assert asked(lambda track, roll: roll.residents)
    page = client.get("/").text
    assert (page.count('name="resident" value'), page.count("<option id=")) == (1, 40)
    assert "No carer has seen 39 residents lately" in page
