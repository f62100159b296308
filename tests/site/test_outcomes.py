"""Whatever an alert's outcome says is true afterwards."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import timedelta
from uuid import UUID

import pytest
from django.db import connection, transaction
from django.urls import reverse
from django.utils import timezone

from analysis.exit_rule import Leaver
from care.alerts import outcomes
from care.alerts.announcing import announce
from care.doors.roll import read_roll
from care.intake.events import locked_tracks
from care.models import Alert, Channel, Delivery, Outing, Passage, Resident, Track
from care.naming import corrections
from tests.site.conftest import NOW, later, sighting


@pytest.fixture
def ada():
    return Resident.objects.create(name="Ada", added_at=None)


@pytest.fixture
def left(box):
    """The alert of an exit by tracks with these names."""

    def leave(*names, **options):
        tracks = [sighting(camera=box.camera, resident=name, ago_s=1, ended=True) for name in names]
        return [box.sees_leave(track, worker=False, **options) for track in tracks][-1]

    return leave


@pytest.fixture
def resolve(client, carer):
    def post(alert, outcome, who=None, **fields):
        fields |= {"outcome": outcome, "resident": who.pk if who else ""}
        return client.post(reverse("alert", args=[alert.pk]), fields, follow=True).text

    return post


def test_brought_back_names_the_leaver_and_puts_her_indoors(ada, left, resolve):
    alert = left(None)
    assert "Choose who it was" in resolve(alert, "brought_back")

    assert "Back indoors, just now" in resolve(alert, "brought_back", ada)
    assert alert.passages.get().track.resident == ada
    (absence,) = (roll := read_roll()).absences
    assert absence.since_s < absence.until_s <= roll.seen_s[ada.pk]


def test_went_out_with_someone_begins_an_outing_that_covers_no_further_exit(box, ada, left, resolve):
    alert, due = left(ada, None, ago_s=30), (timezone.now() + timedelta(hours=2)).isoformat()
    assert ">OUT</strong> With Jo" in resolve(alert, "went_out", ada, companion="Jo", usual=due)
    assert "resolved a moment ago" in resolve(alert, "went_out", ada, companion="Someone else", usual=due)

    assert Outing.objects.values_list("companion", "left_at").get() == ("Jo", alert.at)
    assert box.sees_leave(leaver=Leaver({ada.pk: 1}), ago_s=NOW)


def test_a_lone_leaver_who_may_be_her_companion_is_not_given_her_name(ada, left, resolve):
    resolve(left(None), "went_out", ada, usual=(timezone.now() + timedelta(hours=2)).isoformat())
    assert (Outing.objects.count(), ada.tracks.count()) == (1, 0)


def test_missing_stays_on_the_board_and_reaches_the_contact_until_she_is_found(client, ada, left, resolve):
    Channel.objects.create(name="contact", escalation=True)
    board = resolve(left(ada), "missing", ada)
    assert ("MISSING" in board, "Confirmed" in board) == (True, False)
    for _ in range(2):
        announce()
    missing = Delivery.objects.get(event="escalated").alert
    sighting("Lounge", resident=ada)

    with later(days=1):
        assert "Ada is missing" in client.get("/").text
        assert read_roll().absences[0].until_s == float("inf")
    assert "recorded as missing" in client.post(reverse("away", args=[ada.pk]), {"away_until": "2099-01-01T12:00"}).text
    assert (
        " checked" not in client.get(reverse("alert", args=[missing.pk])).text
    )  # One stray tap must not end a search.
    board = resolve(missing, "back")
    assert ("MISSING" in board, "Recorded: They are back." in board) == (False, True)


def test_an_answer_for_one_resident_leaves_the_alert_open_for_another(client, ada, left, resolve):
    alert = left(ada, bert := Resident.objects.create(name="Bert"))

    assert "stays open" in resolve(alert, "brought_back", ada)
    assert "already recorded" in resolve(alert, "brought_back", ada)
    assert "names someone else" in resolve(alert, "brought_back", Resident.objects.create(name="Cyril"))
    assert (Alert.objects.open().get(), alert.passages.get().track.resident) == (alert, bert)
    assert ada.alerts.get().outcome == "brought_back"


@pytest.mark.parametrize(
    ("outcome", "might_be", "stays_open"),
    [
        ("went_out", ["Bea"], True),
        ("went_out", ["Ada", "Bea"], True),
        ("went_out", [], False),
        ("brought_back", ["Bea"], True),
        ("brought_back", [], True),
    ],
)
def test_an_answer_covers_only_her_and_a_companion_who_is_like_no_resident(
    ada, left, resolve, outcome, might_be, stays_open
):
    alert, ids = left(None, ada), {"Ada": ada.pk, "Bea": Resident.objects.create(name="Bea").pk}
    if might_be:
        Track.objects.filter(resident=None).update(certainty="might_be", ranking=[[ids[name], 3] for name in might_be])
    for _ in range(2):
        resolve(alert, outcome, ada, usual=(timezone.now() + timedelta(hours=2)).isoformat())
    assert Alert.objects.open().filter(passages__track__resident=None).count() == stays_open
    assert ada.alerts.count() == 1


def test_a_carer_may_name_a_lone_leaver_whom_the_cameras_took_for_another(ada, left, resolve):
    alert = left(None)
    Track.objects.update(certainty="might_be", ranking=[[Resident.objects.create(name="Bea").pk, 3]])
    resolve(alert, "brought_back", ada)
    assert (Alert.objects.open().count(), alert.passages.get().track.resident) == (0, ada)


@pytest.mark.django_db(transaction=True)
def test_an_answer_and_a_worker_do_not_wait_for_each_other(box, carer, monkeypatch):
    ids, call_visitor = [UUID(int=2), UUID(int=1)], corrections.call_visitor
    for id in ids:
        track = Track.objects.create(id=id, camera=box.camera, started_at=timezone.now(), seen_at=timezone.now())
        alert = box.sees_leave(track, worker=False)

    def work():
        with closing(connection), transaction.atomic():
            return len(locked_tracks(ids))

    def call_visitor_as_a_worker_starts(*arguments, **options):
        call_visitor(*arguments, **options)
        working.append(pool.submit(work))
        wait(working, timeout=0.3)

    monkeypatch.setattr(corrections, "call_visitor", call_visitor_as_a_worker_starts)
    with ThreadPoolExecutor(1) as pool:
        working = []
        assert outcomes.resolve(alert, "not_a_resident", "", carer)
    assert [each.result() for each in working] == [2, 2]


@pytest.mark.parametrize("alone", [True, False])
def test_not_a_resident_teaches_the_register_unless_it_may_be_two_people(ada, left, resolve, alone):
    resolve(left(ada, alone=alone), "not_a_resident", ada)
    assert Track.objects.values_list("visitor", "word_on_all", "resident").get() == (True, alone, None)
    assert not ada.alerts.exists()


def test_not_a_resident_shows_on_the_alert(client, ada, left, resolve):
    resolve(alert := left(ada), "not_a_resident")
    assert "Confirmed visitor" in client.get(reverse("alert", args=[alert.pk])).text


def test_not_a_resident_does_not_overrule_a_carer_who_confirmed_one(carer, ada, left, resolve):
    corrections.confirm((alert := left(ada)).passages.get().track, ada, carer)
    assert "has confirmed" in resolve(alert, "not_a_resident")
    assert Alert.objects.open().exists()


def test_nobody_left_takes_the_exit_out_of_her_day(client, carer, ada, left, resolve):
    alert, day = left(ada), reverse("resident", args=[ada.pk])
    assert "Went out by" in client.get(day).text
    resolve(alert, "nobody")
    assert Passage.objects.get().mistaken
    assert "Went out by" not in client.get(day).text


def test_only_someone_who_may_leave_alone_can_be_said_to(ada, left, resolve):
    bert, alert = Resident.objects.create(name="Bert", may_leave_alone=True), left(None)
    assert "Ada must not leave alone" in resolve(alert, "may_leave", ada)
    resolve(alert, "may_leave", bert)
    assert Track.objects.get().resident == bert


def test_an_outcome_that_exits_no_longer_offer_still_shows(client, carer, left):
    Alert.objects.filter(pk=left(None).pk).update(resolved_at=timezone.now(), outcome="safe")
    assert "They are safe" in client.get("/alerts/").text


def test_erasing_her_keeps_the_alert_without_her(client, manager, ada, left, resolve):
    client.force_login(manager)
    resolve(left(None), "brought_back", ada, note="Ada was at the gate")
    client.post(reverse("erase_resident", args=[ada.pk]), {"extent": "erase", "sure": ""})
    assert Alert.objects.values_list("resident", "note").get() == (None, "")
