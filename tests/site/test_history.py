import csv
import html
import io
import re
from datetime import UTC, datetime, timedelta

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from care.models import Gap, Resident
from tests.site.conftest import ADA, sighting


def listed(client, query=""):
    return re.findall(r'id="track-(.*?)"', client.get(f"/history/?{query}").text)


def exported(client):
    async def read(response):
        return b"".join([chunk async for chunk in response.streaming_content])

    return list(csv.DictReader(io.StringIO(async_to_sync(read)(client.get("/history.csv")).decode("utf-8-sig"))))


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
    Gap.objects.create(camera=box.camera, since=now - timedelta(minutes=9), until=now, reason="It was covered.")
    for url in ("/history/", reverse("resident", args=[ada.pk]), reverse("find", args=[ada.pk])):
        assert "It was covered." in client.get(url).text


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
