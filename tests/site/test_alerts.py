"""Few alerts, each with an owner."""

import itertools
from datetime import UTC, datetime, time, timedelta
from random import Random
from uuid import uuid4

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from care.alerts import actions, duty, faults, outcomes
from care.alerts.announcing import announce
from care.alerts.unseen import check_unseen, waking_time
from care.models import Alert, Boot, Camera, Channel, Delivery, Resident, Site, User
from simulation.home.day import Home
from tests.site.conftest import later, resident, sighting, somebody

NOON = datetime(2099, 1, 5, 12, tzinfo=UTC)


@pytest.fixture
def told():
    """What each channel has been told since the last call, after so many seconds."""
    Channel.objects.bulk_create([Channel(name="staff"), Channel(name="contact", escalation=True)])

    def after(seconds):
        with later(seconds=seconds):
            announce()
            announce()
        news = sorted(Delivery.objects.values_list("channel__name", "event"))
        Delivery.objects.all().delete()
        return news

    return after


def test_unclaimed_it_repeats_each_minute_and_escalates_at_three(box, told):
    box.sees_leave(worker=False)
    assert [told(seconds) for seconds in (0, 45, 61, 121, 181, 190)] == [
        [("staff", "raised")],
        [],
        [("staff", "repeated")],
        [("staff", "repeated")],
        [("contact", "escalated"), ("staff", "escalated")],
        [],
    ]


def test_claimed_it_is_quiet_for_five_minutes_and_all_see_who_has_it(client, carer, box, told):
    alert = box.sees_leave(worker=False)
    told(0)
    actions.claim(alert, User.objects.create(username="first"))
    actions.claim(alert, carer)

    assert "first has it" in client.get("/").text
    assert [told(seconds) for seconds in (61, 280, 301)] == [[], [], [("staff", "repeated")]]

    outcomes.resolve(alert, "safe", "", carer)
    assert told(900) == []


def test_a_carer_can_escalate_at_once(client, carer, box, told):
    alert = box.sees_leave(worker=False)
    told(0)
    client.post(reverse("act_on_alert", args=[alert.pk]), {"action": "escalate"})
    assert ("contact", "escalated") in told(0)


def test_a_snooze_ends_after_15_minutes_and_is_logged(box, told):
    ada = Resident.objects.create(name="Ada")
    alert = box.sees_leave(sighting(resident=ada, camera=box.camera), worker=False)
    told(0)
    actions.snooze(alert, somebody("carer"))

    assert told(14 * 60) == []
    assert told(15 * 60 + 1)
    assert ada.audit_entries.get().action == "Snoozed a resident for 15 minutes"


def test_a_second_outcome_does_not_overwrite_the_first(client, carer, box):
    url = reverse("alert", args=[box.sees_leave(worker=False).pk])
    client.post(url, {"outcome": "not_a_resident", "note": "The baker"})
    page = client.post(url, {"outcome": "nobody", "note": "My own note"}).text
    assert all(words in page for words in ("The baker", "was NOT recorded", "My own note"))


@pytest.fixture
def unseen_ada():
    with time_machine.travel(NOON):
        yield Resident.objects.create(name="Ada", unseen_minutes=60)


def open_after(**span):
    with later(**span):
        check_unseen()
        return Alert.objects.open().count()


def test_not_seen_makes_one_alert_and_seen_just_now_ends_it(client, unseen_ada):
    assert [open_after(minutes=minutes) for minutes in (59, 61, 62)] == [0, 1, 1]

    with later(minutes=63):
        client.force_login(somebody("carer"))
        assert "NOT SEEN" in client.get("/").text
        page = client.post(reverse("seen", args=[unseen_ada.pk]), {"place": "Garden"}, follow=True).text
    assert "Garden, just now" in page
    assert [open_after(minutes=minutes) for minutes in (64, 122, 124)] == [0, 0, 1]


def test_time_away_does_not_count(client, carer, unseen_ada):
    client.force_login(carer)
    client.post(reverse("away", args=[unseen_ada.pk]), {"away_until": "2099-01-05T16:00"})
    assert open_after(minutes=200) == 0
    with later(minutes=240):
        client.post(reverse("away", args=[unseen_ada.pk]), {"away_until": ""})
    assert [open_after(minutes=minutes) for minutes in (299, 301)] == [0, 1]


def test_quiet_hours_do_not_count(unseen_ada):
    sighting(resident=unseen_ada, ago_s=-7.5 * 3600, ended=True)  # at 19:30
    assert [open_after(hours=hours) for hours in (12, 20.4, 20.6)] == [0, 0, 1]


def test_the_usual_limit_raises_at_most_two_needless_alerts_a_shift():
    """Forty simulated residents pass the three cameras only for half an hour at meals, and half go unnamed."""
    random, midnight = Random(0), NOON - timedelta(hours=12)
    with time_machine.travel(midnight):
        residents = {member.seed: resident(member.name) for member in Home(residents=40).enrolled}
        for each in residents.values():
            each.save()
            each.templates.create()
    for day, hour in itertools.product(range(2), range(24)):
        now = midnight + timedelta(days=day, hours=hour)
        with time_machine.travel(now):
            check_unseen()
        for visit in Home(residents=40, seconds=1800, day=24 * day + hour).visits if hour in (8, 12, 17) else []:
            if visit.member.seed in residents and random.random() < 0.5:
                at = now + timedelta(seconds=visit.end_s)
                sighting(resident=residents[visit.member.seed], started_at=at, seen_at=at, ended=True)

    assert Alert.objects.count() <= 2
    with time_machine.travel(now + timedelta(hours=16)):  # A morning on which nobody is seen is noticed.
        check_unseen()
        assert Alert.objects.open().count() == 40


@pytest.mark.parametrize("noon", [datetime(2027, 3, 27, 12, tzinfo=UTC), datetime(2027, 10, 30, 11, tzinfo=UTC)])
def test_quiet_hours_follow_the_homes_clock_when_it_changes(noon):
    next_noon = (timezone.localtime(noon) + timedelta(days=1)).astimezone(UTC)
    assert next_noon - noon != timedelta(days=1)
    assert waking_time(noon, next_noon, time(20), time(8)) == timedelta(hours=12)


@pytest.fixture
def faults_after(box, monkeypatch):
    """The open faults in a healthy home, once a change has lasted for so many seconds."""
    Camera.objects.update(heard_at=timezone.now())
    Site.set(pulse_at=timezone.now())
    clock = type("Clock", (), {"now_s": 0, "monotonic": lambda: clock.now_s})
    monkeypatch.setattr(faults, "time", clock)
    monkeypatch.setattr(faults, "free_disk_bytes", lambda: 1 << 40)
    watch = faults.FaultWatch()
    clock.now_s = faults.START_UP_S

    def after(seconds):
        watch.check()
        clock.now_s += seconds
        watch.check()
        return " ".join(Alert.objects.open().values_list("subject", flat=True))

    assert after(600) == ""
    return after


def test_a_dead_camera_makes_one_fault_which_closes_when_it_is_back(faults_after):
    Camera.objects.update(reported_fault="The picture is frozen.")
    assert faults_after(6) == faults_after(60) == "Hall is NOT WATCHED. The picture is frozen."
    Camera.objects.update(reported_fault="")
    assert (faults_after(1), Alert.objects.get().outcome) == ("", "cleared")


def test_dead_workers_a_full_disk_and_a_spool_that_dropped_are_faults(box, faults_after, monkeypatch):
    Site.set(pulse_at=None)
    Boot.objects.create(camera=box.camera, uuid=uuid4(), clock_offset_s=0, dropped=3)
    monkeypatch.setattr(faults, "free_disk_bytes", lambda: 1 << 20)
    assert all(words in faults_after(1) for words in ("Nothing is being watched", "had to give up", "disk"))


def test_having_no_reachable_device_on_duty_is_a_fault(faults_after):
    Resident.objects.create(name="Ada")
    duty.go_on_duty(desk := uuid4(), somebody("carer"), None)
    assert "No phone or desk on duty" in faults_after(121)
    duty.desk_can_sound(desk)
    assert faults_after(1) == ""
