import re
import shlex
from dataclasses import astuple

import pytest
from django.urls import reverse

from analysis.geometry import Floor
from care.cameras.configuration import box_settings
from care.cameras.mounting import Mounting
from care.intake.ingest import Link
from care.models import Camera, Look
from reidweb.commands import parse
from tests.site.conftest import somebody


@pytest.fixture
def url(client, box):
    client.force_login(somebody("installer"))
    hang(box, 2.2, 20)
    return reverse("camera_setup", args=[box.camera.pk])


def hang(box, height_m, tilt_deg):
    Camera.objects.update(floor=astuple(Floor.seen_from(height_m, tilt_deg)), view=[0.82, 1.09, 0.5, 0.5], fps=15)
    box.camera.refresh_from_db()


def test_adding_a_camera_gives_a_command_that_works_until_it_is_removed(client, url):
    page = client.post("/cameras/add/", {"name": "Porch", "room": "Porch"}).text
    token, _, *command = shlex.split(re.search(r'id="command">REIDWEB_TOKEN=([^<]+)', page)[1])
    service = parse(command[0], command[1:])
    assert parse(service.command, service.options).server == "http://testserver/"

    client.post(reverse("remove_camera", args=[Link.authenticate(token).camera_id]))
    assert Link.authenticate(token) is None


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
    taps = " ".join("{:.2%},{:.2%}".format(*Mounting.of(box.camera).on_picture(end)).replace("%", "") for end in ends)
    form = {"exit-ends": taps, "exit-name": "the door", "exit-for_anyone": "never", "exit-toward_camera": toward}
    client.post(url, {"do": "exit", **form})

    (door,) = box_settings(box.camera).exits
    assert door.left == pytest.approx((0.5 if toward else -0.5, 3), abs=0.01)


def test_an_exit_that_is_not_on_the_floor_is_refused(client, url):
    form = {"do": "exit", "exit-ends": "40,5 60,5", "exit-name": "the door", "exit-for_anyone": "never"}
    assert "Mark both ends on the floor" in client.post(url, form).text


def test_masks_and_presence_only_reach_the_box_and_no_look_is_kept(client, box, url):
    client.post(url, {"do": "mask", "corners": "0,0 50,0 50,100"})
    client.post(url, {"do": "camera", "name": "Hall", "room": "Hall", "presence_only": "on"})
    box.camera.refresh_from_db()

    settings = box_settings(box.camera)
    assert (settings.masks, settings.presence_only) == ((((0, 0), (0.5, 0), (0.5, 1)),), True)
    assert box.sees().certainty == "unidentified"
    assert not Look.objects.exists()
