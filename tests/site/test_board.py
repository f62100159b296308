import io
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from care.models import Alert, Camera, Look, Resident, Site, Track
from tests.site.conftest import ADA, later, sighting, somebody


@pytest.mark.parametrize(
    ("heard_s", "fault", "pulse_s", "watched"),
    [(1, "", 1, True), (29, "", 1, False), (1, "The camera is covered.", 1, False), (1, "", 29, False)],
)
def test_a_room_is_watched_only_if_its_camera_and_the_workers_are_alive(
    client, carer, box, heard_s, fault, pulse_s, watched
):
    Camera.objects.update(heard_at=timezone.now() - timedelta(seconds=heard_s), reported_fault=fault)
    Site.set(pulse_at=timezone.now() - timedelta(seconds=pulse_s), alarm_at=timezone.now(), web_at=timezone.now())
    for url in ("/", "/rooms/", "/alerts/"):
        assert ("NOT WATCHED" not in client.get(url).text) == watched
    assert client.get("/health/").json()["ok"] == watched


def test_a_site_with_no_cameras_or_no_alarm_does_not_look_safe(client, carer):
    page = client.get("/").text
    assert "NOT WATCHED" in page
    assert "PHONES WILL NOT RING" in page
    assert not client.get("/health/").json()["cameras"]


def test_a_sighting_shows_its_true_age_even_if_its_end_never_came(client, carer, box):
    sighting(ago_s=280, resident=Resident.objects.create(name="Ada"), camera=box.camera)
    assert "Hall, 4 min ago" in client.get("/").text
    assert "Ada" not in client.get("/rooms/").text
    with later(hours=3):
        assert "Hall, 3 h" in client.get("/").text


def test_two_cameras_on_one_spot_give_one_steady_room(client, carer):
    ada, rooms = Resident.objects.create(name="Ada"), set()
    tracks = [sighting(room, ago_s, resident=ada) for room, ago_s in (("Hall", 5), ("Porch", 4))]
    for track in tracks * 2:
        Track.objects.filter(id=track.id).update(seen_at=timezone.now())
        rooms |= set(re.findall(r'class="where">(\w+)', client.get("/").text))
    assert rooms == {"Hall"}


def test_whoever_may_have_left_comes_first_until_the_outcome_is_recorded(client, carer, box):
    _, zoe = (Resident.objects.create(name=name) for name in ("Ada", "Zoë"))
    alert = box.sees_leave(sighting(resident=zoe, camera=box.camera))
    client.post(reverse("act_on_alert", args=[alert.pk]), {"action": "claim"})
    sighting("Lounge", resident=zoe)

    cards = client.get("/").text.partition('id="residents"')[2]
    assert cards.index("Zoë") < cards.index("MAY HAVE LEFT") < cards.index("Ada")

    client.post(reverse("alert", args=[alert.pk]), {"outcome": "brought_back", "resident": zoe.pk})
    assert "MAY HAVE LEFT" not in client.get("/").text


def test_a_new_exit_comes_before_every_other_alert(client, carer, box):
    now = timezone.now()
    for name in ("Ada", "Bert"):
        Alert.objects.create(kind="missing", resident=Resident.objects.create(name=name), at=now, raised_at=now)
    exit = box.sees_leave(worker=False)
    assert re.search(r'id="alert-(\d+)"', client.get("/").text)[1] == str(exit.pk)


def test_two_residents_with_one_name_are_told_apart(client, carer):
    for room in ("4", "12"):
        Resident.objects.create(name="Mary Hill", room=room)
    assert all(f"Mary Hill (bedroom {room})" in client.get("/").text for room in ("4", "12"))


@pytest.mark.parametrize("method", ["volume", "mcd"])
def test_pages_say_that_the_papers_methods_cannot_reject_strangers(client, carer, settings, method):
    settings.METHOD = method
    assert "cannot reject strangers" in client.get("/").text


def test_carers_never_see_scores(client, manager, box):
    box.enrols("Ada", ADA)
    url = reverse("sighting", args=[box.sees(*ADA).id])
    assert "Scores" in client.get(url).text

    client.force_login(somebody("carer"))
    assert "Scores" not in client.get(url).text


def test_a_picture_is_flat_unless_a_manager_has_turned_colour_on(client, manager, box):
    def colours(track):
        png = client.get(reverse("track_picture", args=[track.id])).content
        return len(Image.open(io.BytesIO(png)).getcolors(1 << 24))

    def turn(colour):
        client.post(reverse("camera_colour", args=[box.camera.pk]), {"colour": colour, "sure": ""})
        box.camera.refresh_from_db()

    assert colours(box.sees()) <= 4
    turn("on")
    assert colours(track := box.sees()) > 50
    turn("off")
    assert colours(track) <= 4
    assert not Look.objects.filter(photo__isnull=False).exists()


def test_no_page_makes_more_queries_as_the_home_fills(client, manager, box):
    def add(count):
        for number in range(count):
            someone = Resident.objects.create(name=f"Resident {number}")
            box.sees_leave(sighting(resident=someone, camera=box.camera), ago_s=10 * someone.pk, worker=False)
            sighting(camera=box.camera, certainty="might_be", ranking=[[someone.pk, 1]])
        return someone

    def queries():
        counts = {}
        for url in urls:
            client.get(url)  # The first view is audited.
            with CaptureQueriesContext(connection) as made:
                assert client.get(url).status_code == 200
            counts[url] = len(made)
        return counts

    first = add(3)
    sighting(resident=Resident.objects.create(name="Out of view"), ago_s=3600)  # One query is only for such as her.
    urls = [reverse(name) for name in ("board", "rooms", "alerts", "history", "residents", "audit", "health")]
    urls += [reverse(name, args=[first.pk]) for name in ("resident", "find", "sheet", "seen", "enrol")]
    urls += [reverse("camera", args=[box.camera.pk])]
    few = queries()
    add(12)
    assert queries() == few
