"""One tap corrects it."""

import re

from django.test import Client
from django.urls import reverse

from analysis.exit_rule import Leaver
from care.models import Resident, Track
from care.naming import corrections
from tests.scenery import looks_of
from tests.site.conftest import ADA, STRANGER, sighting, somebody


def say(client, box, track, **word):
    client.post(reverse("correct", args=[track.id]), word)
    box.settle()
    track.refresh_from_db()
    return track.certainty, track.resident


def test_not_ada_is_remembered_and_can_be_undone(client, carer, box):
    ada, track = box.enrols("Ada", ADA), box.sees(*ADA)

    assert say(client, box, track, deny=ada.pk) == ("unidentified", None)
    box.send(box.track_envelopes(track.id, looks_of(*ADA)))
    assert Track.objects.get(id=track.id).resident is None
    assert "A carer has said who it is not" in client.get(reverse("sighting", args=[track.id])).text
    assert say(client, box, track, undo="") == ("probably", ada)


def test_a_visitor_gets_no_name_and_a_confirmation_says_who_gave_it(client, carer, box):
    ada, track = box.enrols("Ada", ADA), box.sees(*ADA)

    assert say(client, box, track, visitor="") == ("unidentified", None)
    assert "Confirmed visitor" in client.get("/history/").text
    assert say(client, box, track, resident=ada.pk) == ("confirmed", ada)
    assert "carer said so" in client.get(reverse("sighting", args=[track.id])).text


def test_confirming_one_names_those_linked_to_it_and_undoing_unnames_them(client, carer, box):
    """She has changed since her enrolment, so that her shape alone does not name her."""
    ada = box.enrols("Ada", (1, 1.52))
    for stature_m in (1.54, 1.55, 1.56, 1.57, 1.58, 1.59):
        if (earlier := box.sees(1, stature_m, ago_s=600, day=2)).resident is None:
            break
        earlier.delete()
        box.matcher.forget()
    track = box.sees(1, stature_m, day=2, enrolling=True)

    say(client, box, track, resident=ada.pk)
    assert Track.objects.get(id=earlier.id).resident == ada
    say(client, box, track, undo="")
    assert Track.objects.get(id=earlier.id).resident is None


def test_seen_just_now_can_be_undone(client, carer, box):
    ada = Resident.objects.create(name="Ada")
    client.post(reverse("seen", args=[ada.pk]), {"place": "Garden"})
    say(client, box, ada.tracks.get(), undo="")
    assert "Not seen yet" in client.get("/").text


def found(client, someone, query=""):
    return re.findall(r'id="track-(.*?)"', client.get(f"{reverse('find', args=[someone.pk])}?{query}").text)


def test_a_search_lists_what_came_after_the_last_name_best_fit_first(client, carer, box):
    ada = box.enrols("Ada", ADA)
    sighting(ago_s=2000)
    poor, unmeasured = box.sees(*STRANGER, ago_s=300), sighting()
    better = sighting(ago_s=400, ranking=[[ada.pk + 1, 2], [ada.pk, -1]])
    box.sees_leave(poor, leaver=Leaver({}))

    assert found(client, ada) == [str(track.id) for track in (better, poor, unmeasured)]
    assert "It raised no alert" in client.get(reverse("find", args=[ada.pk])).text


def test_a_later_name_does_not_hide_an_unresolved_exit_from_a_search(client, carer, box):
    ada = Resident.objects.create(name="Ada")
    box.sees_leave(ago_s=600)
    sighting(resident=ada)
    assert "Nobody was seen to leave" not in client.get(reverse("find", args=[ada.pk])).text


def undo_offered(page):
    return re.search(r'role="status">(?:(?!</div>).)*action="([^"]*)".*?name="undo"', page.text, re.S)[1]


def test_visitor_and_undo_on_an_enrolments_sighting_restore_all(client, manager, box):
    ada = box.enrols("Ada", ADA)
    source = ada.templates.get().source
    assert 'name="undo"' not in client.get(reverse("sighting", args=[source.id])).text

    say(client, box, source, visitor="")
    assert "They stay enrolled" in client.get(reverse("sighting", args=[source.id])).text
    assert "In doubt" in client.get("/residents/").text
    assert "In doubt" in client.get(reverse("enrol", args=[ada.pk])).text

    assert say(client, box, source, undo="") == ("confirmed", ada)
    assert "In doubt" not in client.get("/residents/").text
    assert box.sees(*ADA).resident == ada


def test_undo_never_takes_back_another_carers_word_and_says_when_there_is_none(client, carer):
    ada, track, other = Resident.objects.create(name="Ada"), sighting(), Client()
    other.force_login(somebody("manager"))
    url = reverse("correct", args=[track.id])
    assert "nothing to undo" in client.post(url, {"undo": ""}, follow=True).text

    mine = undo_offered(client.post(url, {"visitor": ""}, follow=True))
    theirs = undo_offered(other.post(url, {"resident": ada.pk}, follow=True))
    for address in (mine, url):
        page = client.post(address, {"undo": ""}, follow=True).text
        assert ("Undone" in page, "Nothing was" in page, "Confirmed Ada" in page) == (False, True, True)

    assert ["Undone" in other.post(theirs, {"undo": ""}, follow=True).text for _ in range(2)] == [True, False]
    assert Track.objects.get().visitor


def test_a_word_that_was_already_said_offers_no_undo_of_the_first(client, carer):
    ada, track = Resident.objects.create(name="Ada"), sighting()
    corrections.deny(track, ada, somebody("manager"))
    assert 'name="undo"' not in client.post(reverse("correct", args=[track.id]), {"deny": ada.pk}, follow=True).text


def test_an_old_page_does_not_replace_a_word_that_it_did_not_show(client, carer):
    ada, bert, track = Resident.objects.create(name="Ada"), Resident.objects.create(name="Bert"), sighting()
    action = re.search(r'action="(/sightings/[^"]*)"', client.get(reverse("find", args=[ada.pk])).text)[1]
    corrections.confirm(track, bert, somebody("manager"))

    assert "has been corrected since" in client.post(action, {"resident": ada.pk}, follow=True).text
    assert Track.objects.get().resident == bert


def test_not_them_shows_on_an_exit_which_stays_in_the_search(client, carer, box):
    ada = Resident.objects.create(name="Ada")
    track, search = box.sees_leave().passages.get().track, reverse("find", args=[ada.pk])

    page = client.post(reverse("correct", args=[track.id]), {"deny": ada.pk}, follow=True, HTTP_REFERER=search).text

    assert "now marked as not Ada" in page
    assert "A carer has said that this is not Ada" in page
    assert "Not them" not in page
