import csv
import html
import io
import re
from datetime import UTC, datetime, timedelta

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from care.models import Door, Gap, Passage, Resident, Track
from tests.site.conftest import ADA, sighting


def listed(client, query=""):
    return re.findall(r'id="track-(.*?)"', client.get(f"/history/?{query}").text)


def exported(client, url="/history.csv"):
    async def read(response):
        return b"".join([chunk async for chunk in response.streaming_content])

    return list(csv.DictReader(io.StringIO(async_to_sync(read)(client.get(url)).decode("utf-8-sig"))))


def outage(camera, since, until):
    Gap.objects.create(camera=camera, since=since, until=until, reason="It was covered.")


def test_it_pages_through_every_sighting_once(client, carer):
    now = timezone.now()
    for number in range(120):
        sighting(started_at=now - timedelta(seconds=number // 7))
    seen, query = [], ""
    while query is not None:
        seen += listed(client, query)
        older = re.search(r'href="\?(before=.*?)"', client.get(f"/history/?{query}").text)
        query = older and html.unescape(older[1])
    assert len(seen) == len(set(seen)) == 120


def test_it_filters_in_the_homes_time_zone(client, carer):
    ada, at = Resident.objects.create(name="Ada"), datetime(2026, 7, 1, 11, 30, tzinfo=UTC)
    wanted = sighting("Lounge", resident=ada, started_at=at, seen_at=at)
    sighting()
    for query in (
        f"resident={ada.pk}",
        "room=Lounge",
        "certainty=probably",
        "since=2026-07-01T12:00&until=2026-07-01T12:59",
    ):
        assert listed(client, query) == [str(wanted.id)]


@pytest.mark.parametrize(
    ("until", "found"),
    [("2026-10-25T00:59", 0), ("2026-10-25T01:29", 1), ("2026-10-25T01:30", 2), ("2026-10-25T01:30:00Z", 1)],
)
def test_to_covers_its_whole_minute_and_both_of_a_time_that_comes_twice(client, carer, until, found):
    for hour in (0, 1):
        sighting(started_at=(at := datetime(2026, 10, 25, hour, 30, 59, tzinfo=UTC)), seen_at=at)
    assert len(listed(client, f"until={until}")) == found


def test_one_residents_history_holds_what_might_be_them_and_what_was_not_watched(client, manager, box):
    ada, bert = (Resident.objects.create(name=name) for name in ("Ada", "Bert"))
    rankings = [[ada.pk, 2]], [[bert.pk, 2], [ada.pk, 1.5]], [[bert.pk, 2], [ada.pk, -4]], [[bert.pk, 2]]
    doubtful = [sighting(ago_s=60 * n, certainty="might_be", ranking=each) for n, each in enumerate(rankings, 1)]
    named, now = sighting(ago_s=900, resident=ada), timezone.now()
    sighting(ranking=[[ada.pk, -2]])
    for minutes in (10, 20):
        outage(box.camera, now - timedelta(minutes=minutes), now - timedelta(minutes=minutes - 1))

    rows = exported(client, f"/history.csv?resident={ada.pk}")

    assert listed(client, f"resident={ada.pk}") == [str(track.id) for track in (*doubtful[:2], named)]
    assert [(row["Certainty"], row["Name"], row["Why not watched"]) for row in rows] == [
        ("Might be", "Ada", ""),
        ("Might be", "Bert or Ada", ""),
        ("NOT WATCHED", "", "It was covered."),
        ("Probably", "Ada", ""),
        ("NOT WATCHED", "", "It was covered."),
    ]


def test_seen_just_now_takes_a_place_from_its_list_and_a_second_tap_adds_nothing(client, carer, box):
    url = reverse("seen", args=[Resident.objects.create(name="Ada").pk])
    sighting("With Cyril")  # as version 0.1 stored what was typed
    for page in (client.get(url).text, client.get("/history/?certainty=confirmed").text):
        assert 'value="Hall"' in page
        assert "Cyril" not in page

    assert "Nothing was recorded" in client.post(url, {"place": "With Cyril"}).text
    for _ in range(2):
        client.post(url, {"place": "Hall", "csrfmiddlewaretoken": "one page"})

    assert [track.room for track in Track.objects.exclude(resident=None)] == ["Hall"]


def test_the_hour_that_comes_twice_stays_in_order_and_says_which_it_is(client, manager):
    for hour in (0, 1):
        sighting(started_at=(at := datetime(2026, 10, 25, hour, 30, tzinfo=UTC)), seen_at=at)
    assert re.findall(r"01:30:00 (\w+)", client.get("/history/").text) == ["GMT", "BST"]
    assert [row["From"][11:] for row in exported(client)] == ["01:30:00+00:00", "01:30:00+01:00"]


@pytest.mark.parametrize("name", ["=HYPERLINK(1)", "+1", "-2", "@x"])
def test_names_stay_text_in_a_spreadsheet(client, manager, name):
    sighting(resident=Resident.objects.create(name=f'{name}, "Zoë"'))
    assert exported(client)[0]["Name"] == f'\'{name}, "Zoë"'


def test_times_when_a_camera_was_down_show_wherever_sightings_do(client, carer, box):
    ada, now = Resident.objects.create(name="Ada"), timezone.now()
    outage(box.camera, now - timedelta(minutes=9), now)
    for url in ("/history/", reverse("resident", args=[ada.pk]), reverse("find", args=[ada.pk])):
        assert "It was covered." in client.get(url).text


def test_many_outages_do_not_bury_a_search_and_the_history_has_them_all(client, carer, box):
    ada, now = Resident.objects.create(name="Ada"), timezone.now()
    for minutes in range(1, 211):
        outage(box.camera, now - timedelta(minutes=minutes), now - timedelta(minutes=minutes - 0.5))
    link = re.search(r'href="([^"]*)">198 more', client.get(reverse("find", args=[ada.pk])).text)[1]
    assert client.get(html.unescape(link)).text.count("It was covered.") >= 198


def test_the_missing_person_sheet_has_height_outfit_and_a_photograph_without_its_place(client, manager, box):
    ada, jpeg, exif = box.enrols("Ada", ADA), io.BytesIO(), Image.Exif()
    exif[0x010E] = "12 Home Street"
    Image.new("RGB", (3000, 2000)).save(jpeg, "JPEG", exif=exif)
    form = {"name": "Ada", "quiet_from": "20:00", "quiet_until": "08:00", "basis": "consent", "given_by": "Ada"}
    form |= {"review_on": "2099-01-01", "new_photograph": SimpleUploadedFile("a.jpg", jpeg.getvalue())}
    client.post(reverse("edit_resident", args=[ada.pk]), form)

    sheet, photograph = (client.get(reverse(name, args=[ada.pk])) for name in ("sheet", "photograph"))

    assert re.search(r"1\.4\d m", sheet.text)
    assert ada.tracks.get().top in sheet.text.lower()
    assert Image.open(io.BytesIO(photograph.content)).size == (900, 600)
    assert b"Home Street" not in photograph.content


def test_renaming_a_door_leaves_past_passages_as_they_were(client, carer, box):
    ada = box.enrols("Ada", ADA)
    box.sees_arrive(box.sees(*ADA, ago_s=0))
    Door.objects.update(name="the side door")
    assert "Came in by the front door" in client.get(reverse("resident", args=[ada.pk])).text


def test_stored_passages_get_the_names_of_their_doors(box):
    box.reports_exit()
    box.sees_arrive()
    Door.objects.update(name="the side door")
    connection.check_constraints()
    MigrationExecutor(connection).migrate([("care", "0010_erasures")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes("care"))
    assert dict(Passage.objects.values_list("way", "door_name")) == {"out": "the front door", "in": "the side door"}
