"""Few alerts, each with an owner."""

import itertools
from datetime import UTC, datetime, time, timedelta
from random import Random
from uuid import uuid4

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from capture.messages import ExitCrossed
from care.alerts import actions, outcomes
from care.alerts.announcing import announce
from care.alerts.notices import notices
from care.alerts.unseen import check_unseen, waking_time
from care.doors.exits import commit_exits
from care.intake.events import open_batch
from care.models import Alert, Channel, Delivery, Door, Resident, Track, User
from simulation.home.day import Home
from tests.site.conftest import NOW, later, resident, sighting, somebody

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
    client.post(reverse("act_on_alert", args=[alert.pk]), {"action": "claim"})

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


@pytest.mark.parametrize("claimed", [False, True])
@pytest.mark.parametrize("on_her_page", [False, True])
def test_ending_a_snooze_sounds_the_alert(client, carer, box, told, claimed, on_her_page):
    ada = Resident.objects.create(name="Ada")
    alert = box.sees_leave(sighting(resident=ada, camera=box.camera), worker=False)
    told(0)
    if claimed:
        actions.claim(alert, carer)
    actions.snooze(alert, carer)
    assert (told(0), Alert.objects.get().ring) == ([], "")

    if on_her_page:
        client.post(reverse("snooze", args=[ada.pk]), {"end": ""})
    else:
        client.post(reverse("act_on_alert", args=[alert.pk]), {"action": "end_snooze"})
    assert (told(0), told(20), Resident.objects.get().snoozed) == ([("staff", "repeated")], [], False)
    assert f"{alert.pk} roused" in client.get("/").text


def test_a_tap_on_an_old_page_does_nothing_and_says_why(client, carer, box):
    def tap(action, **more):
        return client.post(reverse("act_on_alert", args=[alert.pk]), {"action": action, **more}, follow=True).text

    ada, bert = (Resident.objects.create(name=name) for name in ("Ada", "Bert"))
    alert = box.sees_leave(track := sighting(resident=ada, camera=box.camera), worker=False)
    assert f'value="resident {ada.pk}"' in client.get(reverse("alert", args=[alert.pk])).text
    Track.objects.filter(pk=track.pk).update(resident=bert)
    assert "nothing was snoozed" in tap("snooze", subject=f"resident {ada.pk}")
    actions.claim(alert, User.objects.create(username="first"))
    assert "first had already claimed" in tap("claim")
    outcomes.resolve(alert, "nobody", "", carer)
    assert all("has been resolved" in tap(action) for action in ("snooze", "escalate"))
    assert not Resident.objects.exclude(snoozed_until=None).exists()


def test_a_second_leaver_who_joins_an_announced_alert_is_told_of(box, told):
    first = box.sees_leave(worker=False)
    told(0)
    passage = box.envelope(ExitCrossed(uuid4(), box.door().pk, True), -2)
    assert commit_exits(box.camera, open_batch([passage], {passage.key[0]: 0})) == [first.pk]
    assert (told(0), told(20)) == ([("staff", "repeated")], [])
    assert Alert.objects.get().ring not in ("", first.ring)


def test_a_wheelchair_and_its_pusher_are_both_shown_when_reported_apart(client, carer, box):
    ada = sighting(resident=Resident.objects.create(name="Ada"), camera=box.camera, wheelchair=True)
    actions.claim(alert := box.sees_leave(pusher := sighting(camera=box.camera), worker=False), carer)
    assert box.sees_leave(ada, worker=False) != alert
    (notice,) = notices([alert])
    assert (notice.pictured, "Probably Ada, in a wheelchair" in notice.detail) == ([pusher, ada], True)


def test_a_wheelchair_that_its_pusher_hid_is_shown_with_them(client, carer, box):
    def lost(name, ago_s):
        seated = {"camera": box.camera, "wheelchair": True, "ended": True}
        return sighting(resident=Resident.objects.create(name=name), ago_s=ago_s, **seated)

    lost("Bert", 300)
    ada, alert = lost("Ada", 5), box.sees_leave(alone=False, ago_s=NOW, worker=False)
    page = client.get(reverse("alert", args=[alert.pk])).text
    assert ("Perhaps with them: Probably Ada, in a wheelchair." in page, f"track-{ada.pk}" in page) == (True, True)
    assert notices([alert])[0].residents == [ada.resident_id]


@pytest.fixture
def installer(client, box):
    box.door(tested_at=None)
    client.force_login(somebody("installer"))


def test_an_installer_ends_the_alert_of_their_own_walk_and_it_does_not_escalate(client, box, installer, told):
    alert = box.sees_leave()
    told(0)
    assert "That was my test" in client.get("/cameras/").text
    assert "That was my test" not in client.post(reverse("own_walk", args=[alert.pk]), follow=True).text
    assert (Alert.objects.get().outcome, told(200)) == ("test_walk", [])


def test_an_installer_cannot_end_a_residents_alert_or_learn_her_name(client, box, installer):
    alert = box.sees_leave(sighting(resident=Resident.objects.create(name="Ada Quill"), camera=box.camera), ago_s=60)
    page = client.post(reverse("own_walk", args=[alert.pk]), follow=True).text
    assert ("Tell a carer now" in page, "Quill" in page, "/sightings/" in page) == (True, False, False)

    Door.objects.update(tested_at=alert.at)
    client.post(reverse("own_walk", args=[box.sees_leave(worker=False).pk]))
    assert Alert.objects.open().count() == 2


def test_the_answer_for_one_of_two_leavers_keeps_the_claim_and_who_was_told(client, carer, box, told):
    ada, bert = (Resident.objects.create(name=name) for name in ("Ada", "Bert"))
    box.reports_exit(sighting(resident=ada, camera=box.camera))
    alert = box.sees_leave(sighting(resident=bert, camera=box.camera), worker=False)
    announce()
    actions.claim(alert, carer)
    outcomes.resolve(alert, "brought_back", "", carer, ada)
    page = client.get(reverse("alert", args=[ada.alerts.get().pk])).text
    assert ("Claimed by carer" in page, "<td>staff</td>" in page) == (True, True)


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
