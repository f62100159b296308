"""Good needs proof, and everything that speaks of health says the same."""

from datetime import timedelta
from uuid import uuid4

import msgspec
import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from capture.messages import Batch, Envelope, ExitCrossed, Sight, encode
from care.alerts import duty, faults
from care.alerts.announcing import announce
from care.cameras import masks
from care.cameras.configuration import issue_token
from care.cameras.gaps import gaps_between
from care.health import account as account_module
from care.health import losses, server
from care.health.account import account
from care.health.answers import site_status
from care.health.outside import OutsideHeartbeat
from care.models import Alert, Camera, Channel, Gap, Passage, Resident, Site
from tests.local_servers import web_server
from tests.site.conftest import Box, somebody
from tests.site.wire import HUNG, Wire, held_time

DOORWAY = [[0.3, 0.1], [0.7, 0.1], [0.7, 0.8], [0.3, 0.8]]


class Home:
    """A hall with a tested exit, in which everything works until a test breaks it."""

    def __init__(self, box, clock):
        self.box, self.clock, self.wires = box, clock, [Wire(box.token, clock)]
        self.wire, self.door = self.wires[0], box.door(threshold=[[-0.5, 4], [0.5, 4]], floor=HUNG)
        self.stopped, self.client, self._watch = set(), Client(), faults.FaultWatch()
        self.client.force_login(somebody("manager"))
        clock.passes(faults.START_UP_S)
        self.runs(2)

    def runs(self, seconds):
        """Returns the open faults."""
        for _ in range(seconds // 2):
            self.clock.passes(2)
            Site.set(**dict.fromkeys({"web_at", "pulse_at", "alarm_at"} - self.stopped, timezone.now()))
            for wire in [] if "web_at" in self.stopped else self.wires:
                wire.beat()
            self._watch.check(account())
            if "announcing" not in self.stopped:
                announce()
        return list(Alert.objects.open().filter(kind="fault").order_by("pk").values_list("subject", flat=True))

    @property
    def well(self):
        answer, page = self.client.get("/health/"), self.client.get(reverse("health")).text
        (said,) = {answer.status_code == 200, answer.json()["ok"], site_status()["ok"], "FAILING" not in page}
        return said

    @property
    def watched(self):
        said = {"NOT WATCHED" not in self.client.get(url).text for url in ("/", "/rooms/", "/cameras/", "/system/")}
        said |= {self.client.get("/health/").json()["cameras"], site_status()["cameras_watching"] == 1}
        (said,) = said | {account().exit_would_be_told}
        return said


@pytest.fixture
def home(box, monkeypatch):
    monkeypatch.setattr(server, "free_disk_bytes", lambda: 1 << 40)
    with held_time(monkeypatch) as clock:
        home = Home(box, clock)
        assert (home.runs(10), home.well, home.watched) == ([], True, True)
        yield home


@pytest.mark.parametrize(
    ("news", "why"),
    [
        (lambda door: {"fault": "The camera's picture is frozen."}, "frozen"),
        (lambda door: {"doors": {door.pk: Sight.BLOCKED}}, "in the way of the camera's view of the front door"),
        (lambda door: {"doors": {door.pk: Sight.BLINDED}}, "no picture of the front door"),
        (lambda door: {"floor": (0, -0.87, -0.5, 2.2)}, "on the front door has moved"),
    ],
    ids=["frozen", "blocked", "blinded", "knocked"],
)
def test_a_door_that_cannot_be_seen_is_not_watched_everywhere_until_it_can(home, news, why):
    before = dict(home.wire.says)
    home.wire.beat(**news(home.door))
    (fault,) = home.runs(30)
    (lasting,) = gaps_between(None)
    assert (fault.startswith("Hall is NOT WATCHED."), why in fault) == (True, True)
    assert (home.well, home.watched) == (False, False)

    home.wire.beat(**before)
    assert (home.runs(2), home.well, home.watched, Alert.objects.get().outcome) == ([], True, True, "cleared")
    assert [(gap.since, gap.reason) for gap in Gap.objects.all()] == [(lasting.since, lasting.reason)]


def test_cameras_that_all_fall_silent_are_not_blamed_alone(home):
    other = Wire(Box("Lounge").token, home.clock)
    other.beat()
    (fault,) = home.runs(30)
    assert fault == "Lounge is NOT WATCHED. The camera is not connected."
    home.wires.clear()
    assert "the network or the server" in home.runs(30)[-1]


def test_a_mask_over_the_doorway_is_not_watched_and_one_beside_it_is(home):
    masks.add(home.box.camera, [[0, 0], [0.36, 0], [0.36, 1], [0, 1]])
    assert (home.runs(10), home.watched, home.well) == ([], True, False), "it must be tested again"
    masks.add(home.box.camera, DOORWAY)
    assert ("A masked area hides the front door" in home.runs(10)[0], home.watched) == (True, False)
    masks.remove(home.box.camera, masks.Area(2, DOORWAY).id)
    assert (home.runs(2), home.watched) == ([], True)


def test_a_box_that_beats_but_delivers_nothing_is_not_watching(home):
    home.wire.beat(stalled_s=70)
    assert ("not getting through" in home.runs(50)[0], home.watched) == (True, False)


def test_a_box_of_the_first_version_still_watches_but_its_exit_is_not_called_good(home):
    fields = {"time_s": home.clock.now_s, "fault": "", "fps": 9, "floor": None, "view": None, "dropped": 0}
    home.wire.link.receive(msgspec.msgpack.encode({"type": "Heartbeat", **fields}))
    assert (home.watched, "Upgrade its box" in home.client.get("/system/").text) == (True, True)


@pytest.mark.parametrize(
    ("part", "why"), [("web_at", "not taking what the cameras send"), ("pulse_at", "not processing")]
)
def test_a_part_of_the_server_that_stops_is_blamed_and_no_camera_is(home, part, why):
    home.wire.beat(stalled_s=70)
    home.stopped.add(part)
    (fault,) = home.runs(70)
    assert (why in fault, home.well, home.watched) == (True, False, False)
    home.stopped.clear()
    home.wire.says["stalled_s"] = 0
    assert (home.runs(20), Alert.objects.count()) == ([], 1)


def test_a_cameras_fault_is_not_called_cleared_because_the_server_cannot_tell(home, monkeypatch):
    home.wires.clear()
    (fault,) = home.runs(20)
    home.stopped.add("web_at")
    assert fault in home.runs(30)
    monkeypatch.setitem(account_module.GROUPS, "Cameras", lambda site: 1 / 0)
    home.stopped.clear()
    assert (fault in (rung := home.runs(40)), "cannot tell" in rung[-1], home.well) == (True, True, False)


def test_an_alert_that_is_not_sent_out_fails_the_alarm_though_it_shows_life(home):
    home.stopped.add("announcing")
    home.box.sees_leave(worker=False)
    home.runs(32)
    assert (home.client.get("/health/").json()["alarm"], account().exit_would_be_told) == (False, False)


def test_a_full_disk_a_dead_lounge_or_one_failing_channel_is_a_fault_but_an_exit_would_be_told(home, monkeypatch):
    monkeypatch.setattr(server, "free_disk_bytes", lambda: 1 << 20)
    Wire(Box("Lounge").token, home.clock).beat()
    Channel.objects.create(name="Pager", error="It did not answer.")
    rung = " ".join(home.runs(34))
    assert all(words in rung for words in ("disk", "Lounge is NOT WATCHED", "not getting through to Pager"))
    assert (home.well, account().exit_would_be_told) == (False, True)


def test_with_nobody_on_duty_an_exit_would_go_untold(home):
    Resident.objects.create(name="Ada")
    assert (home.runs(100), home.well, account().exit_would_be_told) == ([], False, False)
    assert "No phone or desk on duty" in home.runs(24)[0]
    duty.go_on_duty(desk := uuid4(), somebody("carer"), None)
    duty.desk_can_sound(desk)
    assert (home.runs(2), home.well) == ([], True)


@pytest.mark.parametrize(("count", "why"), [("dropped", "had to give up"), ("damaged", "damaged")])
def test_what_a_box_has_lost_is_told_once_and_stays_until_a_person_resolves_it(home, count, why):
    for lost in (3, 4, 9):
        home.wire.beat(**{count: lost})
    home.clock.passes(2 * losses.ONE_LOSS.total_seconds())
    (fault,) = home.runs(10)
    assert (why in fault, home.well) == (True, False)

    Alert.objects.update(resolved_at=timezone.now())
    Wire(home.box.token, home.clock, home.wire.boot).beat(**{count: 9})
    assert (home.runs(10), home.well) == ([], True)
    home.wire.beat(**{count: 10})
    assert home.runs(2) == [fault]


@pytest.mark.parametrize(("status", "good"), [(200, True), (404, False)])
def test_the_outside_heartbeat_is_sent_once_a_minute_and_is_good_only_if_it_was_taken(
    transactional_db, monkeypatch, status, good
):
    with web_server() as outside, held_time(monkeypatch) as clock:
        outside.status, heartbeat = status, OutsideHeartbeat()
        Site.set(heartbeat_url=f"http://{outside.host}/alive")
        for _ in range(5):
            heartbeat.beat()
            heartbeat.sending.join()
            clock.passes(20)
        assert [path for path, *_ in outside.got] == ["/alive"] * 2
        assert [check.good for check in account().checks if check.key == "heartbeat"] == [good]


def exit_age_s(home, wire=None, behind_s=0):
    """Of one that happened a second ago, by a box's clock that is so far behind."""
    wire, track, at_s = wire or home.wire, uuid4(), home.clock.now_s - behind_s - 1
    wire.send(Batch([Envelope(wire.boot, 1, at_s, encode(ExitCrossed(track, home.door.pk, True)))]))
    return (timezone.now() - Passage.objects.get(track=track).at).total_seconds()


@pytest.mark.parametrize("step_s", [1, 25, -25, 3600])
def test_setting_the_servers_clock_backdates_nothing_and_is_no_outage(home, step_s):
    home.clock.is_set_by(step_s)
    assert exit_age_s(home) == pytest.approx(1, abs=0.01)
    assert (home.runs(10), gaps_between(None), home.watched) == ([], [], True)


def test_a_box_that_slept_is_right_within_a_few_heartbeats_and_held_up_ones_mislead_nobody(home):
    home.clock.passes(10)
    for late_s in (8, 6, 4, 2):
        home.wire.beat(late_s)
    assert exit_age_s(home) == pytest.approx(1, abs=0.05)
    for _ in range(4):
        home.clock.passes(2)
        home.wire.beat(late_s=20)
    assert exit_age_s(home, behind_s=20) == pytest.approx(1, abs=0.05)


def test_two_boxes_on_one_token_are_a_fault_and_neither_loses_an_exit(home):
    home.wires.append(second := Wire(home.box.token, home.clock))
    assert ("Two boxes" in home.runs(10)[0], home.watched) == (True, False)
    assert [exit_age_s(home, wire) for wire in home.wires] == pytest.approx([1, 1], abs=0.01)
    home.wires.remove(second)
    assert home.runs(16) == []


def test_a_restart_or_a_second_connection_of_one_box_is_not_two_boxes(home):
    home.wires.append(Wire(home.box.token, home.clock, home.wire.boot))
    assert home.runs(10) == []
    home.wires = [Wire(home.box.token, home.clock)]
    assert (home.runs(10), [gap.reason for gap in Gap.objects.all()]) == ([], ["The camera's box was not running."])


def test_a_revoked_box_says_why_until_the_new_command_is_run(home):
    token, page = issue_token(home.box.camera), reverse("camera_setup", args=[home.box.camera.pk])
    home.wires.clear()
    assert "the old one no longer works" in home.client.get(page).text
    assert "the old one no longer works" in home.runs(20)[0]
    home.wires.append(Wire(token, home.clock))
    assert home.runs(2) == []


@pytest.mark.parametrize("change", ["rename", "move", "remove"])
def test_outages_and_sightings_keep_the_name_and_the_room_that_they_had(home, change):
    camera, track = home.box.camera, home.box.sees_arrive().track
    for fault in ("It was covered.", "", "It is frozen."):
        home.wire.beat(fault=fault)
        home.runs(20)
    before = [(gap.camera_name, gap.room, gap.since, gap.until, gap.reason) for gap in gaps_between(None)]

    if change == "remove":
        home.client.post(reverse("remove_camera", args=[camera.pk]), {"sure": ""})
    else:
        form = {"do": "camera", "name": "Hall", "room": "Hall"} | {"name" if change == "rename" else "room": "Porch"}
        home.client.post(reverse("camera_setup", args=[camera.pk]), form)
    home.clock.passes(5)

    past = [gap for gap in gaps_between(timezone.now() - timedelta(hours=1), room="Hall") if gap.pk]
    assert [(gap.camera_name, gap.room, gap.since, gap.until, gap.reason) for gap in past] == before
    assert (len(before), len(gaps_between(None))) == (2, 2 if change == "remove" else 3)
    page = home.client.get("/history/?room=Hall").text
    assert ("It was covered." in page, "It is frozen." in page) == (True, True)
    track.refresh_from_db()
    assert (track.room, track.passages.get().door.name) == ("Hall", "the front door")
    assert change != "remove" or track.camera.name == "Hall"


def test_stored_outages_get_their_rooms_and_a_removed_camera_its_name():
    def migrate(name):
        return MigrationExecutor(connection).migrate([("care", name)]).apps

    stored, now = migrate("0008_deliveries"), timezone.now()
    for name, room in (("Door", "Front hall"), ("Stairs", "front hall"), ("Door (removed 3)", "Porch")):
        facts = {"name": name, "room": room, "token_hash": name, "retired": room == "Porch"}
        camera = stored.get_model("care", "Camera").objects.create(**facts)
        stored.get_model("care", "Gap").objects.create(camera=camera, since=now, until=now)
    connection.check_constraints()
    migrate("0009_health")

    assert [gap.where for gap in Gap.objects.order_by("pk")] == [
        "Front hall (Door)",
        "front hall (Stairs)",
        "Porch (Door)",
    ]
    assert set(Camera.objects.filter(retired=False).values_list("room", flat=True)) == {"Front hall"}
