"""An outing covers one passage and one companion, and never leaves a resident's alerts off in silence."""

import io
import re
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse
from django.utils import timezone

from analysis.exit_rule import Leaver
from care.alerts.notices import notices
from care.alerts.unseen import check_unseen
from care.doors import outings
from care.doors.companions import check_companions
from care.doors.returns import check_outings
from care.doors.roll import read_roll
from care.doors.rulings import judge_exit
from care.models import Alert, AuditEntry, Hold, Outing, Resident
from care.naming import corrections
from care.records import retention
from care.residents import erasure
from tests.site.conftest import ADA, NOW, STRANGER, later, sighting, somebody

COMPANION = "Jo <b>O'Neil</b>"
SHOWN = "Jo &lt;b&gt;O&#x27;Neil&lt;/b&gt;"
DAWN = datetime(2099, 1, 5, 8, tzinfo=UTC)


@pytest.fixture(autouse=True)
def _in_waking_hours():
    with time_machine.travel(DAWN):
        yield


@pytest.fixture
def ada():
    return Resident.objects.create(name="Ada", unseen_minutes=60, added_at=None)


@pytest.fixture
def bert():
    return Resident.objects.create(name="Bert")


@pytest.fixture
def doubtful(bert):
    """A companion whom the cameras cannot quite rule out."""
    return Leaver({bert.pk: 0.02})


def plainly(resident):
    return Leaver({resident.pk: 1})


def sign_out(resident, hours=4):
    outings.sign_out(resident, outings.Plan(timezone.now() + timedelta(hours=hours), COMPANION), somebody("carer"))


@pytest.fixture
def rings(box):
    """Whether someone who leaves so many seconds from now raises an alert."""

    def leave(leaver, after_s, **options):
        with later(seconds=after_s):
            return box.sees_leave(leaver=leaver, ago_s=NOW, **options) is not None

    return leave


@pytest.fixture
def out(ada, rings):
    sign_out(ada)
    assert not rings(plainly(ada), 0)
    return Outing.objects.get()


def board_after(client, **span):
    with later(**span):
        check_outings()
        check_unseen()
        return client.get("/").text


def first_offer(client, url):
    """What the first of the usual times would post."""
    page = client.get(url).text
    return {name: re.search(rf'name="{name}" value="(.*?)"', page)[1] for name in ("stage", "usual")}


def test_she_is_signed_out_in_two_taps_and_the_cameras_let_her_go_once(client, carer, box):
    ada, _ = box.enrols("Ada", ADA), box.enrols("Cyril", STRANGER, ago_s=700)
    url = re.search(r'href="([^"]+)" aria-label="Sign out: Ada"', client.get("/").text)[1]
    client.post(url, first_offer(client, url) | {"companion": COMPANION})

    assert box.sees_leave(box.sees(*ADA, ago_s=12), ago_s=NOW) is None
    assert f">OUT</strong> With {SHOWN}" in client.get("/").text
    day = client.get(reverse("resident", args=[ada.pk])).text
    assert all(words in day for words in (f"Outing</strong> with {SHOWN}", "Went out by the front door"))
    assert box.sees_leave(box.sees(*ADA, ago_s=5), ago_s=NOW)


def test_it_covers_no_other_resident_and_nobody_unmeasured(ada, bert, rings):
    sign_out(ada)
    assert [rings(leaver, 10 * n) for n, leaver in enumerate((plainly(bert), Leaver(), plainly(ada)))] == [1, 1, 0]


@pytest.mark.parametrize(("after_s", "rang"), [(-60, True), (29 * 60, False), (31 * 60, True)])
def test_it_covers_only_the_half_hour_after_signing_out(ada, rings, after_s, rang):
    sign_out(ada)
    assert rings(plainly(ada), after_s) == rang


@pytest.mark.parametrize(("after_s", "rang"), [(10, False), (60, True)])
def test_one_companion_may_follow_closely(out, doubtful, rings, after_s, rang):
    assert [rings(doubtful, after_s), rings(doubtful, after_s + 10)] == [rang, True]


def test_a_companion_who_needs_no_excuse_leaves_none_for_a_tailgater(out, doubtful, rings):
    assert [rings(Leaver({}), 6), rings(doubtful, 12)] == [False, True]


def test_a_companion_may_go_first_only_when_she_is_about_to_go(box, ada, doubtful, rings):
    sign_out(ada)
    assert rings(doubtful, 600)
    sighting(resident=ada, camera=box.camera, ago_s=-700)
    assert [rings(doubtful, 700), rings(plainly(ada), 710), rings(doubtful, 720)] == [False, False, True]


@pytest.mark.parametrize(("ahead_s", "rang"), [(6, True), (120, False)])
def test_a_companion_who_went_just_ahead_leaves_no_excuse_for_a_hidden_second(ada, rings, ahead_s, rang):
    sign_out(ada)
    assert [rings(Leaver({}), 200 - ahead_s), rings(plainly(ada), 200, alone=False)] == [False, rang]


def test_a_companion_who_went_just_ahead_leaves_no_excuse_for_a_tailgater(ada, doubtful, rings):
    sign_out(ada)
    assert [rings(Leaver({}), 900), rings(plainly(ada), 906), rings(doubtful, 912)] == [False, False, True]


def out_alone_after(**span):
    with later(**span):
        check_companions()
        return Alert.objects.open().filter(kind="alone").count()


def test_going_out_alone_raises_one_alert_once_no_companion_can_follow(client, carer, out):
    assert [out_alone_after(seconds=after_s) for after_s in (25, 45, 50)] == [0, 1, 1]
    page = board_after(client, hours=5)
    assert all(words in page for words in ("Ada may have gone out alone", "MAY BE OUT ALONE", "Ada is late back"))
    with later(hours=5):
        assert [notice.tracks for notice in notices(Alert.objects.open())] == [[out.passage.track]] * 2


@pytest.mark.parametrize(("companion_s", "alerts"), [(-60, 1), (-20, 0), (1, 0), (25, 0), (60, 1)])
def test_only_someone_who_leaves_close_to_her_is_her_companion(ada, rings, companion_s, alerts):
    sign_out(ada)
    for after_s, leaver in sorted({0: plainly(ada), companion_s: Leaver({})}.items()):
        assert not rings(leaver, 100 + after_s)
    assert out_alone_after(minutes=5) == alerts


def test_two_residents_are_no_companions_for_each_other(ada, bert, rings):
    sign_out(ada)
    sign_out(bert)
    assert [rings(plainly(ada), 0), rings(plainly(bert), 6), out_alone_after(minutes=1)] == [False, False, 2]


@pytest.mark.parametrize(("alone", "may_leave_alone"), [(False, False), (True, True)])
def test_she_is_not_out_alone_if_pushed_or_free_to_go(ada, rings, alone, may_leave_alone):
    Resident.objects.update(may_leave_alone=may_leave_alone)
    sign_out(ada)
    assert (rings(plainly(ada), 0, alone=alone), out_alone_after(minutes=1)) == (False, 0)


@pytest.mark.parametrize(("outcome", "still_out"), [("accompanied", True), ("brought_back", False), ("missing", False)])
def test_an_answer_ends_the_alert_that_she_is_out_alone(client, carer, out, outcome, still_out):
    assert out_alone_after(minutes=1)
    with later(minutes=2):
        client.post(reverse("alert", args=[out.alerts.get().pk]), {"outcome": outcome})
    assert (out_alone_after(minutes=3), Outing.objects.open().exists()) == (0, still_out)


def test_signing_her_in_ends_the_alert_that_she_is_out_alone(carer, ada, out):
    assert out_alone_after(minutes=1)
    with later(minutes=2):
        outings.sign_in(ada, carer)
    assert not out_alone_after(minutes=3)


def test_an_old_page_does_not_overwrite_a_plan_that_it_did_not_see(client, carer, ada):
    sign_out(ada)
    page, seen = reverse("away", args=[ada.pk]), outings.stage(Outing.objects.get())
    sign_out(ada, hours=6)
    assert "Someone changed" in client.post(page, {"stage": seen, "away_until": "2099-01-05T10:00"}).text
    assert Outing.objects.get().due_at > DAWN + timedelta(hours=5)
    client.post(page, {"stage": seen, "away_until": ""})
    assert not Outing.objects.open().exists()


def test_a_pushed_wheelchair_is_her_and_her_companion(ada, doubtful, rings):
    sign_out(ada)
    assert [rings(plainly(ada), 900, alone=False), rings(doubtful, 910)] == [False, True]


def test_a_repeated_ruling_spends_nothing_twice(box, ada, doubtful):
    sign_out(ada)
    with later(minutes=10):
        leavers = {sighting(camera=box.camera): leaver for leaver in (doubtful, plainly(ada), Leaver())}
        (alert,) = {box.reports_exit(track, ago_s=NOW) for track in leavers}
        for _ in range(3):
            judge_exit(alert.pk, lambda track, roll: leavers[track])

        assert list(alert.passages.order_by("pk").values_list("quiet", flat=True)) == [True, True, False]
    outing = Outing.objects.get()
    assert [outing.companion_passage.track, outing.passage.track] == list(leavers)[:2]


def test_a_ruling_that_is_too_late_spends_nothing(box, ada, rings):
    sign_out(ada)
    with later(seconds=2):
        alert = box.reports_exit(ago_s=NOW)
    Alert.objects.update(announced="unclaimed 0")
    judge_exit(alert.pk, lambda track, roll: plainly(ada))

    assert not Alert.objects.get().cancelled
    assert not rings(plainly(ada), 60)


def test_a_double_tap_and_an_old_tab_sign_nobody_out_again(client, carer, ada, rings):
    url = reverse("away", args=[ada.pk])
    tap = first_offer(client, url) | {"companion": "Jo"}
    client.post(url, tap)
    assert not rings(plainly(ada), 0)

    assert client.post(url, tap).status_code == 302
    assert rings(plainly(ada), 10)
    for _ in range(2):
        client.post(url, {"away_until": ""})
    assert "nothing was changed" in client.post(url, tap).text
    assert (Outing.objects.count(), Outing.objects.open().count(), ada.tracks.count()) == (1, 0, 1)


@pytest.mark.parametrize(("until", "words"), [("", "Say when"), ("2099-01-04T12:00", "has passed"), ("x", "valid")])
def test_it_needs_a_time_to_come(client, carer, ada, until, words):
    assert words in client.post(reverse("away", args=[ada.pk]), {"companion": "Jo", "away_until": until}).text
    assert not Outing.objects.exists()


def test_being_late_raises_one_alert_until_she_has_more_time_or_is_back(client, carer, ada, out):
    assert "Ada is late back" not in board_after(client, hours=3.9)
    assert all("LATE BACK" in board_after(client, hours=hours) for hours in (4.1, 4.2))

    with later(hours=4.3):
        url = reverse("alert", args=[Alert.objects.open().get().pk])
        client.post(url, {"outcome": "extended", "companion": "Jo", "away_until": "2099-01-05T14:00"})
    assert ["LATE BACK" in board_after(client, hours=hours) for hours in (5.9, 6.1)] == [False, True]

    with later(hours=6.2):
        client.post(reverse("away", args=[ada.pk]), {"away_until": ""})
    assert list(Alert.objects.filter(kind="overdue").order_by("pk").values_list("outcome", flat=True)) == [
        "extended",
        "back",
    ]


def test_when_she_is_named_indoors_a_carer_is_asked_and_her_alerts_are_on_meanwhile(client, carer, ada, out):
    assert not re.search("Is Ada back|NOT SEEN", board_after(client, minutes=90))
    sighting("Lounge", resident=ada, ago_s=-100 * 60, ended=True)

    assert "Is Ada back?" in board_after(client, minutes=101)
    assert "NOT SEEN" in board_after(client, minutes=161)

    with later(minutes=162):
        client.post(reverse("is_back", args=[out.pk]), {"out": ""})
    assert not re.search("Is Ada back|NOT SEEN", board_after(client, minutes=163))

    sighting("Lounge", resident=ada, ago_s=-180 * 60, ended=True)
    assert "Is Ada back?" in board_after(client, minutes=181)
    with later(minutes=182):
        client.post(reverse("is_back", args=[out.pk]), {"back": ""})
    assert not re.search("Is Ada back|Due back", board_after(client, minutes=183))


def test_an_arrival_who_might_be_her_is_asked_about_too(client, carer, box, ada, out):
    with later(minutes=5):
        box.sees_arrive(sighting(camera=box.camera, certainty="might_be", ranking=[[ada.pk, 1]]), ago_s=NOW)
    assert "Is Ada back?" in board_after(client, minutes=6)


def test_someone_who_was_signed_out_and_never_left_is_asked_about_and_missed(client, carer, ada):
    sign_out(ada)
    assert ["not seen to leave" in board_after(client, minutes=minutes) for minutes in (29, 31)] == [False, True]
    assert "NOT SEEN" in board_after(client, minutes=61)


def test_the_roll_has_her_outside_until_a_carer_has_her_back(carer, box, ada, out):
    Resident.objects.create(name="Sam", staff=True)
    corrections.confirm(out.passage.track, ada, carer)
    roll = read_roll()
    assert (roll.residents, roll.absences[0].until_s, roll.seen_s) == ({ada.pk}, float("inf"), {})

    with later(hours=1):
        outings.sign_in(ada, carer)
        roll = read_roll()
    times_s = [roll.absences[0].since_s, roll.absences[0].until_s, roll.seen_s[ada.pk]]
    assert [time_s - DAWN.timestamp() for time_s in times_s] == pytest.approx([0, 3600, 3600], abs=60)


def test_an_outing_is_exported_and_erased_and_its_companion_is_not_audited(client, manager, ada, out):
    export = client.post(reverse("export_resident", args=[ada.pk]), {"asked_by": "Herself"})
    assert f"signed out with {SHOWN}" in zipfile.ZipFile(io.BytesIO(export.content)).read("Read me.html").decode()
    assert AuditEntry.objects.filter(resident=ada, action__startswith="Signed out").exists()
    assert not AuditEntry.objects.filter(action__contains="Neil").exists()

    erasure.erase(ada, manager)
    assert not Outing.objects.exists()


def test_an_outing_is_kept_while_it_lasts_or_is_held_and_then_for_a_month(carer, ada, out):
    def kept_after(days):
        with later(days=days):
            retention.clean_up()
        return Outing.objects.exists()

    assert kept_after(40)
    with later(days=40):
        outings.sign_in(ada, carer)
    assert kept_after(69)
    hold = Hold.objects.create(since=DAWN, until=DAWN + timedelta(days=1))
    assert kept_after(71)
    hold.delete()
    assert not kept_after(71)


def test_a_stored_away_becomes_an_outing():
    def migrate(name):
        return MigrationExecutor(connection).migrate([("care", name)]).apps

    stored = migrate("0003_register").get_model("care", "Resident")
    for name, until in (("Away", DAWN), ("Back", DAWN.replace(year=2020)), ("Never", None)):
        stored.objects.create(name=name, away_until=until)
    connection.check_constraints()
    after = migrate("0004_outings")

    found = {
        each.resident.name: (each.due_at.year, bool(each.ended_at))
        for each in after.get_model("care", "Outing").objects.all()
    }
    assert found == {"Away": (2099, False), "Back": (2020, True)}
    assert set(after.get_model("care", "Resident").objects.values_list("added_at", flat=True)) == {None}
