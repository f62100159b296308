"""Adding, editing and erasing someone, and changing them to staff and back."""

import html
import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from care.models import Alert, AuditEntry, Hold, Resident, Track
from care.naming import corrections
from care.records import retention
from care.residents.erasure import withdraw
from tests.site.conftest import ADA, later, resident, sighting


def as_filled(page):
    """What a browser would send from the page, untouched."""
    content, sent = page.text.partition('id="content"')[2], {}
    for tag in re.findall(r"<input [^>]*>", content):
        facts = dict(re.findall(r'(\w+)="([^"]*)"', tag))
        if facts["type"] != "file" and (facts["type"] != "checkbox" or " checked" in tag):
            sent[facts["name"]] = html.unescape(facts.get("value", "on" if facts["type"] == "checkbox" else ""))
    return sent | dict(re.findall(r'<select name="(\w+)".*?value="([^"]*)" selected', content, re.S))


@pytest.fixture
def ada(manager):
    (ada := resident("Ada", room="4", may_leave_alone=True)).save()
    return ada


def test_an_old_edit_form_restores_neither_leaving_alone_nor_an_authority(client, manager, ada):
    url = reverse("edit_resident", args=[ada.pk])
    old, newer = as_filled(client.get(url)), as_filled(client.get(url))
    del newer["may_leave_alone"]
    client.post(url, newer)
    withdraw(ada, manager)

    assert client.post(url, old | {"room": "5"}).status_code == 302

    assert Resident.objects.values_list("room", "may_leave_alone", "basis", "given_by").get() == ("5", False, "", "")
    changes = AuditEntry.objects.filter(action="Changed their details", resident=ada).order_by("pk")
    assert [entry.detail for entry in changes] == ["May leave alone: yes → no", "Bedroom: 4 → 5"]


def test_a_new_review_date_on_an_old_form_does_not_revive_a_withdrawn_authority(client, manager, ada):
    old = as_filled(client.get(url := reverse("edit_resident", args=[ada.pk])))
    withdraw(ada, manager)
    assert "Someone changed this" in client.post(url, old | {"review_on": "2098-01-01"}).text
    assert Resident.objects.values_list("basis", "review_on").get() == ("", None)


def test_an_old_edit_form_does_not_remove_a_photograph_that_came_since(client, ada):
    Resident.objects.update(photograph=b"old")
    old = as_filled(client.get(url := reverse("edit_resident", args=[ada.pk])))
    Resident.objects.update(photograph=b"new")

    refusal = client.post(url, old | {"remove_photograph": "on"})

    assert "Someone changed this" in refusal.text
    assert Resident.objects.get().photograph == b"new"
    client.post(url, as_filled(refusal))
    assert Resident.objects.get().photograph is None


def test_nobody_is_added_twice_from_one_page_or_from_two(client, manager):
    url = reverse("add_resident")
    sent = as_filled(client.get(url)) | {"name": "Ada O'Neil", "room": "4"}
    assert [client.post(url, sent).status_code for _ in range(2)] == [302, 302]
    assert "already on the list" in client.post(url, {"name": "ada o\u2019neil", "room": "4"}).text
    assert Resident.objects.count() == 1
    assert client.post(url, {"name": "Ada O'Neil", "room": "5"}).status_code == 302


def test_withdrawing_asks_in_its_own_words(client, ada):
    question = client.post(url := reverse("erase_resident", args=[ada.pk]), {"extent": "withdraw"})
    assert "Erase for good" not in client.get(url).text + question.text
    assert Resident.objects.get().has_authority
    client.post(url, as_filled(question) | {"sure": ""})
    assert not Resident.objects.get().has_authority


def test_erasing_warns_of_a_hold_and_an_alert_even_if_they_come_after_the_question(client, ada, box):
    url, now = reverse("erase_resident", args=[ada.pk]), timezone.now()
    track = sighting(resident=ada, camera=box.camera)
    first = client.post(url, {"extent": "erase"})
    Hold.objects.create(reason="The <fall>", since=now - timedelta(hours=1), until=now + timedelta(hours=1))
    Hold.objects.create(reason="Last week", since=now - timedelta(days=8), until=now - timedelta(days=7))
    alert = box.sees_leave(track, worker=False)

    second = client.post(url, as_filled(first) | {"sure": ""})

    assert "“The &lt;fall&gt;” will lose" in second.text
    assert "Last week" not in second.text
    assert "open alert: exit" in second.text
    client.post(url, as_filled(second) | {"sure": ""})
    assert not Resident.objects.exists()
    links = re.findall(r'href="(/(?:sightings|residents|alerts)/[^"]*)"', client.get(f"/alerts/{alert.pk}/").text)
    assert all(client.get(link).status_code == 200 for link in links)
    assert "have been erased" in client.get(f"/sightings/{track.id}/").text


def test_a_resident_becomes_staff_after_a_question_and_keeps_one_enrolment_both_ways(client, manager, box):
    ada = box.enrols("Ada", ADA, may_leave_alone=True)
    url, doubtful = reverse("make_staff", args=[ada.pk]), sighting(certainty="might_be", ranking=[[ada.pk, 1]])
    question = client.get(url)
    assert "their 1 sighting will be deleted" in question.text

    client.post(url, as_filled(question) | {"sure": ""})

    assert box.sees(*ADA, ago_s=300).hidden
    assert not ada.tracks.filter(hidden=False).exists()
    assert Track.objects.values_list("certainty", "ranking").get(id=doubtful.id) == ("unidentified", [])
    assert "Ada" not in client.get("/history/").text.partition('id="content"')[2]

    client.post(url := reverse("make_resident", args=[ada.pk]), as_filled(client.get(url)))

    assert Resident.objects.values_list("staff", "may_leave_alone").get() == (False, False)
    assert not Track.objects.filter(hidden=True).exists()
    assert (track := box.sees(*ADA)).resident == ada
    assert box.sees_leave(track)


def test_someone_with_an_open_alert_cannot_be_made_staff(client, ada):
    Alert.objects.create(kind="missing", resident=ada, at=timezone.now(), raised_at=timezone.now())
    page = client.post(reverse("make_staff", args=[ada.pk]), {"sure": ""}, follow=True)
    assert "Resolve it first" in page.text
    assert not Resident.objects.get().staff


def test_no_fit_to_staff_outlasts_their_own_sightings(manager, box):
    sam = box.enrols("Sam", ADA, staff=True)
    doubtful, corrected = box.sees(*ADA, ago_s=300), box.sees(*ADA, ago_s=200)
    Track.objects.filter(id=doubtful.id).update(resident=None, certainty="unidentified", hidden=False)
    corrections.call_visitor(corrected, manager)
    assert doubtful.claim["person"] == Track.objects.get(id=corrected.id).undo["resident_id"] == sam.pk

    with later(minutes=16):
        retention.clean_up()

    assert [(track.claim.get("person"), track.undo) for track in Track.objects.all()] == [(None, None)] * 2
    assert not sam.audit_entries.filter(action__contains="sighting").exists()
