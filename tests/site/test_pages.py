import io
import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from care import retention
from care.enrolment import enrol
from care.models import Alert, Camera, Look, Site, Template, Track, User
from reidweb.urls import urlpatterns
from tests.site.conftest import Box, resident

ANYONE = {"login"}
CARERS = {"board", "logout", "resolve_alert", "history", "sighting", "correct", "track_picture", "look_picture"}
MANAGERS = {"cameras", "camera", "camera_colour", "residents", "withdraw", "enrol", "this_is_me"}


def url_of(pattern):
    return "/" + str(pattern.pattern).replace("<int:pk>", "1").replace("<uuid:pk>", str(uuid4()))


@pytest.mark.parametrize("pattern", urlpatterns, ids=lambda pattern: pattern.name)
def test_every_page_is_closed_to_those_it_is_not_for(client, pattern):
    assert pattern.name in ANYONE | CARERS | MANAGERS, "say who may use the new page"
    for request in (client.get, client.post):
        assert request(url_of(pattern)).headers.get("Location", "").startswith("/login/") == (
            pattern.name not in ANYONE
        )
    client.force_login(User.objects.create(username="carer"))
    assert (client.post(url_of(pattern)).status_code == 403) == (pattern.name in MANAGERS)


@pytest.mark.parametrize(
    ("heard_s", "fault", "pulse_s", "watched"),
    [(1, "", 1, True), (29, "", 1, False), (1, "The camera is covered.", 1, False), (1, "", 29, False)],
)
def test_a_room_is_watched_only_if_its_camera_and_the_workers_are_alive(
    client, manager, box, heard_s, fault, pulse_s, watched
):
    Camera.objects.update(heard_at=timezone.now() - timedelta(seconds=heard_s), reported_fault=fault)
    Site.set(pulse_at=timezone.now() - timedelta(seconds=pulse_s))
    assert ("NOT WATCHED" not in client.get("/").text) == watched


def test_a_site_with_no_cameras_does_not_look_safe(client, manager):
    assert "NOT WATCHED" in client.get("/").text


def test_the_board_shows_the_true_age_of_a_sighting(client, manager, box):
    enrol(resident("Ada"), box.sees(ago_s=280), manager)
    assert "Hall, 4 min ago" in client.get("/").text


@pytest.mark.parametrize("method", ["volume", "mcd"])
def test_pages_say_that_the_papers_methods_cannot_reject_strangers(client, manager, settings, method):
    settings.METHOD = method
    assert "cannot reject strangers" in client.get("/").text


def test_carers_never_see_scores(client, manager, box):
    enrol(resident("Ada"), box.sees(ago_s=900), manager)
    url = reverse("sighting", "correct", args=[box.sees().id])
    assert "Scores" in client.get(url).text

    client.force_login(User.objects.create(username="carer"))
    assert "Scores" not in client.get(url).text


def test_a_picture_is_flat_unless_a_manager_has_turned_colour_on(client, manager, box):
    def colours(track):
        return len(
            Image.open(io.BytesIO(client.get(reverse("track_picture", args=[track.id])).content)).getcolors(1 << 24)
        )

    def turn(colour):
        client.post(reverse("camera_colour", args=[box.camera.pk]), {"colour": colour})
        box.camera.refresh_from_db()

    assert colours(box.sees()) <= 4
    turn("on")
    assert colours(track := box.sees()) > 50
    turn("off")
    assert colours(track) <= 4
    assert not Look.objects.filter(photo__isnull=False).exists()


def test_the_history_pages_through_every_sighting_once(client, manager, box):
    now = timezone.now()
    Track.objects.bulk_create(
        Track(id=uuid4(), camera=box.camera, started_at=now - timedelta(seconds=n // 7), seen_at=now)
        for n in range(120)
    )
    seen, query = [], ""
    while query is not None:
        html = client.get(f"/history/{query}").text
        seen += re.findall(r'id="track-(.*?)"', html)
        query = (older := re.search(r'href="(\?before=.*?)"', html)) and older[1]
    assert len(seen) == len(set(seen)) == 120


def test_the_history_filters(client, manager, box):
    enrol(ada := resident("Ada"), wanted := box.sees(ago_s=900), manager)
    Box("Lounge").sees(3, 1.95)
    for query in (f"resident={ada.pk}&certainty=confirmed", f"camera={box.camera.pk}"):
        assert re.findall(r'id="track-(.*?)"', client.get(f"/history/?{query}").text) == [str(wanted.id)]


def test_looks_last_a_day_sightings_a_month_and_templates_and_open_alerts_stay(manager, box):
    fresh, day_old, month_old, unresolved = (box.sees(seed) for seed in (1, 2, 3, 4))
    enrol(resident("Ada"), month_old, manager)
    now = timezone.now()
    Alert.objects.create(boot=uuid4(), sequence=1, track=unresolved, alone=True, at=now, received_at=now)
    for track, days in ((day_old, 1.1), (month_old, 31), (unresolved, 31)):
        then = now - timedelta(days=days)
        Track.objects.filter(id=track.id).update(started_at=then, seen_at=then)
        track.looks.update(at=then)

    retention.clean_up()

    assert set(Track.objects.all()) == {fresh, day_old, unresolved}
    assert (
        set(Track.objects.filter(looks__isnull=False)) == set(Track.objects.filter(template__isnull=False)) == {fresh}
    )
    assert Template.objects.count() == 1
    assert not Track.objects.filter(silhouette=None).exists()


def test_the_migrations_are_up_to_date():
    from django.core.management import call_command

    call_command("makemigrations", "--check", "--dry-run")
