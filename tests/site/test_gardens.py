"""A door to a closed garden starts a timer instead of an alarm."""

import pytest
from django.urls import reverse

from analysis.exit_rule import Leaver
from care.alerts.announcing import announce
from care.doors.gardens import check_gardens
from care.models import Alert, Door, Passage, Resident
from care.naming import corrections
from tests.site.conftest import NOW, later, sighting


@pytest.fixture
def ada(box):
    box.door(garden_minutes=10)
    return Resident.objects.create(name="Ada")


@pytest.fixture
def timer(box, ada):
    return box.sees_leave(sighting(camera=box.camera, resident=ada, occupant=7), leaver=Leaver({ada.pk: 1}))


def rings_after(minutes):
    with later(minutes=minutes):
        check_gardens()
        announce()
        return Alert.objects.open().exists()


def test_it_rings_when_the_time_is_up_with_every_worker_dead(client, carer, box, ada):
    box.sees_leave(sighting(camera=box.camera, resident=ada), worker=False)
    assert "Someone is in the garden" in client.get("/").text
    assert [rings_after(9), rings_after(11)] == [False, True]
    with later(minutes=11):
        assert "NOT BACK FROM THE GARDEN" in client.get("/").text


def test_someone_harmless_starts_no_timer(box, ada):
    assert box.sees_leave(leaver=Leaver({ada.pk: 0})) is None


@pytest.mark.parametrize(("occupant", "rings"), [(7, False), (8, True), (None, True)])
def test_only_the_same_person_coming_in_ends_it(box, timer, occupant, rings):
    with later(minutes=2):
        box.sees_arrive(sighting(camera=box.camera, occupant=occupant), ago_s=NOW)
    assert rings_after(11) == rings
    assert not Passage.objects.filter(garden=False).exists()


@pytest.mark.parametrize(("place", "rings"), [("Lounge", False), ("Garden", True)])
def test_her_name_indoors_ends_it(carer, ada, timer, place, rings):
    with later(minutes=2):
        corrections.seen_just_now(ada, place, carer)
    assert rings_after(11) == rings


def test_a_wrong_tap_on_someone_else_does_not_end_it(box, carer, ada, timer):
    corrections.confirm(sighting("Lounge", camera=box.camera, occupant=8, ago_s=-60), ada, carer)
    sighting("Lounge", camera=box.camera, occupant=8, resident=ada, ago_s=-90)  # Named through that tap.
    assert rings_after(11)


def test_a_wrong_tap_on_the_leaver_does_not_end_it(box, carer, timer):
    corrections.confirm(timer.passages.get().track, bea := Resident.objects.create(name="Bea"), carer)
    sighting("Lounge", camera=box.camera, occupant=8, resident=bea, ago_s=-60)
    assert rings_after(11)


@pytest.mark.parametrize("minutes", [2, 12])
def test_undo_brings_it_back(carer, ada, timer, minutes):
    assert rings_after(minutes - 1) == (minutes > 10)
    with later(minutes=minutes):
        seen = corrections.seen_just_now(ada, "Lounge", carer)
    assert not rings_after(minutes + 1)
    corrections.undo(seen, carer)
    assert rings_after(minutes + 2) == (minutes > 10)
    assert rings_after(20)


def test_it_comes_back_if_the_sighting_that_ended_it_was_not_her(box, carer, ada, timer):
    track = sighting("Lounge", camera=box.camera, occupant=8, resident=ada, ago_s=-60)
    assert not rings_after(11)
    corrections.confirm(track, ada, carer)
    assert not rings_after(12)
    corrections.deny(track, ada, carer)
    assert rings_after(13)


def test_one_of_a_pair_coming_in_does_not_end_it(box, ada):
    box.sees_leave(sighting(camera=box.camera, occupant=7), alone=False)
    with later(minutes=2):
        box.sees_arrive(sighting(camera=box.camera, occupant=7), ago_s=NOW)
    assert rings_after(11)


def test_its_alert_closes_when_she_is_back(ada, timer):
    assert rings_after(11)
    sighting("Lounge", resident=ada, ago_s=-12 * 60)
    assert (rings_after(13), Alert.objects.get().outcome) == (False, "seen")


@pytest.mark.parametrize(("button", "rings"), [("more", [False, True]), ("back", [False, False])])
def test_a_carer_can_extend_it_or_end_it(client, carer, timer, button, rings):
    for _ in range(2):
        client.post(reverse("garden_timer", args=[timer.pk]), {button: ""})
    assert [rings_after(14), rings_after(16)] == rings


@pytest.mark.parametrize("facts", [{"tested_at": None}, {"for_anyone": "always"}])
def test_a_garden_door_that_rings_for_anyone_rings_at_once(box, ada, facts):
    Door.objects.update(**facts)
    assert box.sees_leave(leaver=Leaver({})) in Alert.objects.open().filter(kind="exit")
