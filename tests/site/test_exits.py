"""A door alert never waits for a name."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
import time_machine
from django.urls import reverse

from analysis.exit_rule import Leaver
from analysis.surroundings import scan
from care import UserError
from care.alerts import actions
from care.alerts.notices import notices
from care.cameras.mounting import knocked
from care.doors.rulings import judge_exit, pending_alerts
from care.models import Alert, Camera, Door, Resident
from simulation.world.rooms import random_room
from simulation.world.sensor import Sensor
from simulation.world.stage import Stage
from simulation.world.tableau import populate
from tests.site.conftest import ADA, NOW, STRANGER, Box, later, sighting, somebody


@pytest.fixture
def ada(box):
    return box.enrols("Ada", ADA)


def test_a_resident_raises_it_with_their_name_and_a_lone_stranger_does_not(box, ada):
    assert box.sees_leave(box.sees_visitor(), ago_s=50) is None

    (notice,) = notices([box.sees_leave(box.sees(*ADA, ago_s=12))])

    assert (notice.title, notice.residents) == ("Someone left by the front door", [ada.pk])


def test_nobody_is_ruled_out_by_a_passage_that_may_be_two_people(box, ada):
    assert "may not have been alone" in notices([box.sees_leave(box.sees_visitor(), alone=False)])[0].detail


def test_nobody_is_ruled_out_without_a_usable_look(box, ada):
    assert box.sees_leave()


def test_nobody_is_ruled_out_by_a_name_in_another_room(box, ada):
    Box("Lounge").sees(*ADA, ago_s=12)
    assert box.sees_leave(box.sees(*ADA, ago_s=12))


@pytest.mark.parametrize(
    ("facts", "fires"),
    [
        ({}, True),
        ({"cannot_walk": True}, False),
        ({"may_leave_alone": True}, False),
    ],
)
def test_a_resident_with_no_template_is_never_ruled_out_unless_a_manager_says(client, manager, box, ada, facts, fires):
    Resident.objects.create(name="Bert", **facts)

    assert bool(box.sees_leave(box.sees(*STRANGER))) == fires
    assert ("anyone who was not seen to come in, since Bert" in client.get("/residents/").text) == fires


def test_enrolled_staff_raise_none_and_leave_no_history(client, manager, box):
    box.enrols("Sam Carer", ADA, staff=True)
    box.enrols("Cyril", STRANGER, ago_s=700)

    assert box.sees_leave(track := box.sees(*ADA)) is None
    for url in ("/", "/history/", reverse("camera", args=[box.camera.pk])):
        assert "Sam Carer" not in client.get(url).text
        assert str(track.id) not in client.get(url).text


def test_a_resident_close_behind_a_visitor_raises_one_alert(box, ada):
    visitor, following = box.sees_visitor(), box.sees(*ADA)
    assert box.sees_leave(visitor, ago_s=1) is None
    assert box.sees_leave(following) == box.sees_leave(box.sees_visitor()) == Alert.objects.open().get()


def test_a_worker_that_is_late_cannot_cancel_it(box, ada):
    alert = box.sees_leave(box.sees_visitor(), worker=False)
    judge_exit(alert.pk, lambda track, roll: Leaver({}))
    assert Alert.objects.open().get() == alert


def ruled(alert, chances):
    """`chances` has each track's, or None if it is not yet measured. Returns what has become of the alert."""
    judge_exit(alert.pk, lambda track, roll: Leaver(chances[track]))
    return "raised" if alert in Alert.objects.open() else "pending" if alert in Alert.objects.pending() else "cancelled"


def test_it_waits_for_the_looks_that_follow_the_exit(box):
    alert = box.reports_exit(track := sighting(camera=box.camera))

    assert (ruled(alert, {track: None}), pending_alerts([track.id])) == ("pending", [alert.pk])
    assert (ruled(alert, {track: {}}), pending_alerts([track.id])) == ("cancelled", [])


@pytest.mark.parametrize(("chance", "state"), [(0.0005, "cancelled"), (0.002, "pending"), (0.99, "raised")])
def test_only_someone_who_is_plainly_a_guarded_resident_rings_without_the_wait(box, chance, state):
    ada = Resident.objects.create(name="Ada")
    assert ruled(box.reports_exit(track := sighting(camera=box.camera)), {track: {ada.pk: chance}}) == state


def test_a_shared_alert_is_cancelled_only_when_each_passage_is_quiet(box):
    first, second = sighting(camera=box.camera), sighting(camera=box.camera)
    (alert,) = {box.reports_exit(track) for track in (first, second)}

    assert ruled(alert, {first: {}, second: None}) == ruled(alert, {first: None, second: {}}) == "pending"
    assert ruled(alert, {first: {}, second: {}}) == "cancelled"


def test_a_passage_that_joins_while_a_worker_is_measuring_keeps_the_alert(box):
    def joined_meanwhile(track, roll):
        box.reports_exit()
        return Leaver({})

    judge_exit((alert := box.reports_exit()).pk, joined_meanwhile)
    assert (Alert.objects.pending().get(), alert.passages.count()) == (alert, 2)


def test_a_snoozed_resident_may_leave_for_15_minutes(box):
    actions.snooze_subject(ada := Resident.objects.create(name="Ada"), somebody("carer"))
    assert box.sees_leave(leaver=Leaver({ada.pk: 1}), ago_s=NOW) is None
    with later(minutes=16):
        assert box.sees_leave(leaver=Leaver({ada.pk: 1}), ago_s=NOW)


def test_a_snooze_does_not_cover_an_earlier_exit_that_is_reported_late(box):
    actions.snooze_subject(ada := Resident.objects.create(name="Ada"), somebody("carer"))
    assert box.sees_leave(leaver=Leaver({ada.pk: 1}), ago_s=290)

    Door.objects.update(for_anyone="always")
    actions.snooze_subject(box.door(), somebody("carer"))
    assert box.sees_leave(leaver=Leaver({}), ago_s=200)


@pytest.mark.parametrize(("rule", "hour", "fires"), [("night", 23, True), ("night", 12, False), ("always", 12, True)])
def test_a_door_can_fire_for_anyone(rule, hour, fires):
    with time_machine.travel(datetime(2099, 1, 5, hour, tzinfo=UTC)):
        (box := Box()).enrols("Ada", ADA)
        box.door(for_anyone=rule)
        assert bool(box.sees_leave(box.sees_visitor())) == fires


def test_a_doors_snooze_covers_strangers_for_15_minutes_and_never_a_resident(box, ada):
    box.door(for_anyone="always")
    actions.snooze(box.sees_leave(box.sees_visitor(), ago_s=50), somebody("carer"))

    assert box.sees_leave(box.sees_visitor(), ago_s=NOW) is None
    with later(seconds=10):
        assert box.sees_leave(box.sees(*ADA), ago_s=NOW)
    with pytest.raises(UserError, match="cannot be snoozed"):
        actions.snooze(box.sees_leave(ago_s=20), somebody("carer"))
    with later(minutes=16):
        assert box.sees_leave(box.sees_visitor(), ago_s=-16 * 60)


def test_a_camera_that_is_turned_on_its_mount_counts_as_knocked(box):
    def report(turn_deg, people=0):
        random = np.random.default_rng(1)
        room = random_room(random, sensor := Sensor.random(random, shrink=2), 8)
        view = replace(room.view, heading=room.view.heading + np.radians(turn_deg))
        frame = Stage(view, sensor, room.scenery, lit=False).film(populate(random, room, people), random).frame
        Camera.objects.update(surroundings=(seen := scan(frame.depth_mm, frame.lens, view.floor).tolist()))
        return seen

    def moved():
        return knocked(Door.objects.get())

    box.door(surroundings=report(0))
    report(0, people=4)
    assert not moved()
    report(16)
    assert moved()


def test_a_new_mask_means_testing_the_exit_again(client, manager, box):
    box.door()
    page = client.post(
        reverse("camera_setup", args=[box.camera.pk]), {"do": "mask", "corners": "0,0 9,0 9,9"}, follow=True
    )
    assert "NOT TESTED" in page.text


def test_an_alert_that_arrives_late_says_so(box):
    prompt, late = (notices([box.sees_leave(ago_s=ago_s, worker=False)])[0] for ago_s in (-60, 600))
    assert ("late" in prompt.detail, "late" in late.detail) == (False, True)


def test_an_exit_that_was_removed_meanwhile_still_raises_it(box, monkeypatch):
    monkeypatch.setattr(box, "door", lambda: Door(pk=999))
    assert box.sees_leave(sighting(camera=box.camera)).subject == "a door of Hall"
