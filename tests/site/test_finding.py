"""The pages for when a resident is missing."""

import re

from django.urls import reverse

from care.alerts import outcomes
from care.models import Resident
from tests.site.conftest import sighting


def page(client, name, resident, query=""):
    return client.get(f"{reverse(name, args=[resident.pk])}?{query}").text


def on_the_sheet(client, resident):
    return re.findall(r'href="/sightings/(.*?)/"', page(client, "sheet", resident).partition("Seen at ")[2])


def ids(*tracks):
    return [str(track.id) for track in tracks]


def test_a_colour_or_a_wheelchair_reorders_and_a_likely_match_stays_first(client, carer):
    ada = Resident.objects.create(name="Ada")
    facts = {"posture": "standing", "bottom": "grey"}
    likely = sighting(certainty="might_be", ranking=[[ada.pk, 2]], top="green", **facts)
    yellow, dark, pink, red = (
        sighting(ranking=[[ada.pk, -number]], top=top, **facts)
        for number, top in enumerate(("yellow", "", "pink", "red"), 1)
    )
    wheeled = sighting(top="yellow", posture="seated", wheelchair=True)

    def found(query):
        return re.findall(r'id="track-(.*?)"', page(client, "find", ada, query))

    assert found("") == ids(likely, yellow, dark, pink, red, wheeled)
    assert found("colour=red") == ids(likely, red, dark, pink, yellow, wheeled)
    assert found("wheelchair=true") == ids(likely, wheeled, yellow, dark, pink, red)


def test_the_sheet_shows_the_pusher_too_though_only_the_wheelchair_rang(client, carer, box):
    ada = Resident.objects.create(name="Ada")
    pusher, wheeled = sighting(camera=box.camera, visitor=True), sighting(camera=box.camera, resident=ada, ago_s=40)
    quiet = box.sees_leave(pusher, ago_s=38, worker=False)
    quiet.cancelled = True
    quiet.save()
    outcomes.resolve(box.sees_leave(wheeled, ago_s=40, worker=False), "missing", "", carer, ada)

    assert on_the_sheet(client, ada) == ids(wheeled, pusher)
    assert " ago" not in page(client, "sheet", ada).partition("<article")[2]


def test_the_sheet_shows_both_when_a_pusher_hid_the_wheelchair_all_the_way(client, carer, box):
    ada, bert = (Resident.objects.create(name=name) for name in ("Ada", "Bert"))
    wheeled = sighting(camera=box.camera, resident=ada, ago_s=10, wheelchair=True, ended=True)
    sighting(camera=box.camera, resident=bert, ago_s=600)
    box.sees_leave(pusher := sighting(camera=box.camera), alone=False, worker=False)

    assert on_the_sheet(client, ada) == ids(wheeled, pusher)
    assert on_the_sheet(client, bert) == []


def test_the_sheet_shows_the_exit_that_a_carer_says_was_theirs_though_it_was_taken_for_staff(client, carer, box):
    ada, sam = Resident.objects.create(name="Ada"), Resident.objects.create(name="Sam", staff=True)
    pusher = sighting(camera=box.camera, resident=sam, hidden=True)
    outcomes.resolve(box.sees_leave(pusher, alone=False, worker=False), "missing", "", carer, ada)

    assert on_the_sheet(client, ada) == ids(pusher)
    assert "perhaps not alone" in page(client, "sheet", ada)


def test_the_sheet_leaves_out_an_exit_from_which_they_came_back(client, carer, box):
    ada = Resident.objects.create(name="Ada")
    alert = box.sees_leave(sighting(camera=box.camera, resident=ada, ago_s=600), ago_s=600, worker=False)
    outcomes.resolve(alert, "brought_back", "", carer, ada)
    assert "May have left" not in page(client, "sheet", ada)


def test_a_day_shows_an_exit_that_might_be_theirs_by_the_name_that_the_door_had(client, carer, box):
    ada = Resident.objects.create(name="Ada")
    box.sees_leave(sighting(camera=box.camera, certainty="might_be", ranking=[[ada.pk, 1]]), worker=False)
    box.camera.doors.update(name="the porch")
    assert re.search("Went out by the front door <span.*Might be", page(client, "resident", ada))


def test_an_exit_with_no_picture_says_so(client, carer, box):
    box.sees_leave(worker=False)
    assert "No picture" in page(client, "find", Resident.objects.create(name="Ada")).partition('id="exits"')[2]
