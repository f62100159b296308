import re
import shlex
from dataclasses import astuple
from uuid import uuid4

import pytest
from django.urls import reverse
from django.utils import timezone

from analysis.geometry import Floor
from capture.messages import Position
from care.alerts.announcing import announce
from care.cameras import exits
from care.cameras.configuration import box_settings, doors_of
from care.cameras.mounting import Mounting, knocked
from care.intake.ingest import Link
from care.models import Alert, AuditEntry, Camera, Door, Look, Submission, Track
from reidweb.commands import parse
from tests.scenery import looks_of
from tests.site.conftest import ADA, NOW, somebody


@pytest.fixture
def url(client, box):
    client.force_login(somebody("installer"))
    hang(box, 2.2, 20)
    return reverse("camera_setup", args=[box.camera.pk])


def hidden_fields(page):
    return dict(re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page))


def drawing(box, ends=((-0.5, 3), (0.5, 3)), name="the door", toward=False):
    taps = " ".join("{:.2%},{:.2%}".format(*Mounting.of(box.camera).on_picture(end)).replace("%", "") for end in ends)
    return {
        "do": "exit",
        "exit-ends": taps,
        "exit-name": name,
        "exit-for_anyone": "never",
        "exit-toward_camera": toward,
    }


def sent_to(box):
    box.camera.refresh_from_db()
    return box_settings(box.camera, doors_of(box.camera))


def hang(box, height_m, tilt_deg):
    Camera.objects.update(floor=astuple(Floor.seen_from(height_m, tilt_deg)), view=[0.82, 1.09, 0.5, 0.5], fps=15)
    box.camera.refresh_from_db()


def test_adding_a_camera_gives_a_command_that_works_until_it_is_removed(client, url):
    page = client.post("/cameras/add/", {"name": "Porch", "room": "Porch"}).text
    token, _, *command = shlex.split(re.search(r'id="command">REIDWEB_TOKEN=([^<]+)', page)[1])
    service = parse(command[0], command[1:])
    assert parse(service.command, service.options).server == "http://testserver/"

    client.post(reverse("remove_camera", args=[Link.authenticate(token).camera_id]), {"sure": ""})
    assert Link.authenticate(token) is None
    assert "REIDWEB_TOKEN" in client.post("/cameras/add/", {"name": "Porch", "room": "Porch"}).text
    assert "already a camera called" in client.post("/cameras/add/", {"name": "Porch", "room": "Hall"}).text


def test_reloading_a_command_revokes_nothing_however_much_later(client, box, url):
    replace_box = reverse("camera_token", args=[box.camera.pk])
    question = client.post(replace_box).text
    assert ("NOT WATCHED until" in question, bool(Link.authenticate(box.token))) == (True, True)

    form = {"sure": "", **hidden_fields(question)}
    (token,) = {re.search(r"REIDWEB_TOKEN=(\S+)", client.post(replace_box, form).text)[1] for _ in range(2)}
    Submission.objects.all().delete()
    assert "Nothing was done" in client.post(replace_box, form, follow=True).text
    assert (bool(Link.authenticate(token)), Link.authenticate(box.token)) == (True, None)


def test_a_room_has_one_spelling_which_its_only_camera_can_change(client, box, url):
    client.post(url, {"do": "camera", "name": "Hall", "room": "front hall"})
    client.post(url, {"do": "camera", "name": "Hall", "room": "Front hall"})
    client.post("/cameras/add/", {"name": "Stairs", "room": "front  HALL"})
    assert list(Camera.objects.values_list("room", flat=True)) == ["Front hall"] * 2


def test_an_old_page_does_not_turn_presence_only_off(client, box, url):
    old = {name: value for name, value in hidden_fields(client.get(url).text).items() if name.startswith("initial")}
    client.post(url, {"do": "camera", "name": "Hall", "room": "Hall", "presence_only": "on", **old})
    client.post(url, {"do": "camera", "name": "Door camera", "room": "Hall", **old})
    assert Camera.objects.values_list("name", "presence_only").get() == ("Door camera", True)
    assert AuditEntry.objects.latest("pk").detail == "Name: Hall → Door camera"


@pytest.mark.parametrize(
    ("height_m", "tilt_deg", "advice"),
    [
        (2.2, 20, "Well mounted"),
        (0.7, 0, "Raise"),
        (3.3, 35, "Lower"),
        (2.2, 44, "Tilt it up"),
        (2.4, 0, "Tilt it down"),
    ],
)
def test_the_mounting_is_measured_and_advised_on(client, box, url, height_m, tilt_deg, advice):
    hang(box, height_m, tilt_deg)
    page = client.get(url).text
    assert f"{height_m:.2f} m above the floor, tilted {tilt_deg}° down" in page
    assert advice in page


@pytest.mark.parametrize("ends", [[(-0.5, 3), (0.5, 3)], [(0.5, 3), (-0.5, 3)]])
@pytest.mark.parametrize("toward", [False, True])
def test_an_exit_lies_where_it_was_tapped_and_faces_the_way_out(client, box, url, ends, toward):
    form = drawing(box, ends, toward=toward)
    shown = client.get(reverse("way_out", args=[box.camera.pk]), form).json()["way_out"]
    assert shown[1] == pytest.approx(Mounting.of(box.camera).on_picture((0, 2.5 if toward else 3.5)), abs=0.01)
    client.post(url, form)

    (door,) = sent_to(box).exits
    assert door.left == pytest.approx((0.5 if toward else -0.5, 3), abs=0.01)


def test_an_exit_that_is_not_on_the_floor_is_refused(client, box, url):
    form = {"do": "exit", "exit-ends": "40,5 60,5", "exit-name": "the door", "exit-for_anyone": "never"}
    assert "Mark both ends on the floor" in client.post(url, form).text
    assert "Mark both ends" in client.get(reverse("way_out", args=[box.camera.pk]), form).json()["advice"]


def test_a_doorway_is_drawn_once_and_after_a_knock_is_only_moved(client, box, url):
    client.post(url, drawing(box))
    assert "drawn already" in client.post(url, drawing(box, name="the other door")).text
    assert "already has" in client.post(url, drawing(box, [(-1.5, 4), (-0.6, 4)], "The door")).text
    Door.objects.update(tested_at=timezone.now(), for_anyone="night")

    hang(box, 2.2, 28)
    assert "NOT TESTED" in client.get(url).text
    client.post(url, drawing(box, [(0, 3), (1, 3)]))
    door = Door.objects.get()
    assert (door.threshold[1][0], door.for_anyone, door.tested_at) == (pytest.approx(1, abs=0.01), "night", None)
    assert not knocked(door)


@pytest.fixture
def walked(client, box, url):
    """Returns the answer's form, once someone has been seen to leave by a new exit."""
    client.post(url, drawing(box, name="the front door"))

    def walk():
        box.sees_leave(ago_s=NOW)
        assert "Did you go out" not in client.get(url).text, "no alert has gone out yet"
        announce()
        page = client.get(url).text
        assert ("Did you go out" in page, "NOT TESTED" in page) == (True, True)
        return {"passage": hidden_fields(page)["passage"]}

    return walk


def answer(client, form, way):
    return client.post(reverse("exit_walk", args=[Door.objects.get().pk]), {"way": way, **form}, follow=True).text


def test_an_exit_is_tested_only_by_someone_who_says_that_they_went_out(client, walked):
    assert "✓ Tested" in answer(client, walked(), "out")
    assert not Alert.objects.open().exists()


def test_an_exit_that_rang_for_a_walk_in_is_flipped_once_and_tested_afresh(client, box, walked):
    (backwards,), form = sent_to(box).exits, walked()
    assert "OUT now points the other way" in answer(client, form, "in")
    for way in ("in", "out"):
        assert "Walk out of it again" in answer(client, form, way)
    assert (sent_to(box).exits[0].left, Door.objects.get().tested_at) == (backwards.right, None)
    assert "✓ Tested" in answer(client, walked(), "out")


def test_a_walk_before_a_mask_or_a_knock_tests_nothing(client, box, url, walked):
    form = walked()
    hang(box, 2.2, 28)
    assert "NOT TESTED" in answer(client, form, "out")
    hang(box, 2.2, 20)
    client.post(url, {"do": "mask", "corners": "0,0 9,0 9,9"})
    assert "NOT TESTED" in answer(client, form, "out")


def test_flipping_from_two_pages_flips_once_and_undoes_the_test(client, box, url):
    door = box.door()
    for _ in range(2):
        client.post(reverse("flip_exit", args=[door.pk]), {"version": exits.version(door)})
    assert Door.objects.values_list("threshold", "tested_at").get() == (door.threshold[::-1], None)


def test_removing_an_exit_asks_first(client, box, url):
    page = reverse("exit", args=[box.door().pk])
    assert "Nobody will be told" in client.post(page, {"remove": ""}).text
    assert sent_to(box).exits
    client.post(page, {"sure": ""})
    assert not sent_to(box).exits


@pytest.mark.parametrize("corners", ["5,5 5,5 5,5", "0,0 50,50 100,100", "10,10 60,10 10,10 10,60"])
def test_a_mask_of_no_area_is_refused(client, box, url, corners):
    assert "enclose nothing" in client.post(url, {"do": "mask", "corners": corners}).text
    assert not sent_to(box).masks


def test_remove_area_2_removes_that_area_however_old_the_page(client, box, url):
    for left in (0, 20, 40, 40):
        client.post(url, {"do": "mask", "corners": f"{left},0 {left + 10},0 {left + 10},10"})
    page = client.get(url).text
    assert re.findall(r">Area (\d)</text>", page) == ["1", "2", "3"]
    second = {"unmask": re.search(r'value="(\w+)">Remove area 2', page)[1]}
    client.post(url, second)
    assert "removed already" in client.post(url, second, follow=True).text
    assert [corners[0][0] for corners in sent_to(box).masks] == [0, 0.4]


def test_masks_and_presence_only_reach_the_box_and_no_look_is_kept(client, box, url):
    client.post(url, {"do": "mask", "corners": "0,0 50,0 50,100"})
    client.post(url, {"do": "camera", "name": "Hall", "room": "Hall", "presence_only": "on"})

    settings = sent_to(box)
    assert (settings.masks, settings.presence_only) == ((((0, 0), (0.5, 0), (0.5, 1)),), True)
    assert box.sees().certainty == "unidentified"
    assert not Look.objects.exists()


def test_presence_only_stops_naming_someone_who_is_in_view(client, manager, box):
    box.enrols("Ada", ADA)
    box.send(box.track_envelopes(track := uuid4(), looks_of(*ADA), ago_s=8)[:-1])
    Track.objects.filter(id=track).update(seen_at=(seen_at := timezone.now()))
    page = reverse("camera", args=[box.camera.pk])
    assert ("Ada" in client.get("/rooms/").text, ">Enrol<" in client.get(page).text) == (True, True)

    form = {"do": "camera", "name": "Hall", "room": "Hall", "presence_only": "on"}
    client.post(reverse("camera_setup", args=[box.camera.pk]), form)
    assert ("Ada" in client.get("/rooms/").text, ">Enrol<" in client.get(page).text) == (False, False)
    box.camera.refresh_from_db()
    box.send([box.envelope(Position(track, (0, 2)), NOW)])
    assert Track.objects.get(id=track).seen_at == seen_at


@pytest.mark.parametrize("page", ["remove_camera", "camera_colour"])
def test_colour_pictures_go_with_their_camera_or_its_switch_after_a_question(client, manager, box, page):
    Camera.objects.update(colour_pictures=True)
    box.camera.refresh_from_db()
    box.sees()
    page, in_colour = reverse(page, args=[box.camera.pk]), Look.objects.filter(photo__isnull=False)
    assert ("colour pictures" in client.post(page).text, in_colour.exists()) == (True, True)
    client.post(page, {"sure": ""})
    assert (in_colour.exists(), Look.objects.exists()) == (False, True)
