"""Regular visitors and agency staff."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from care.models import Look, Resident, Track
from care.records import retention
from care.residents.enrolment import enrol
from care.residents.guests import end_consents
from tests.site.browsing import opened
from tests.site.conftest import ADA, STRANGER, later


def in_days(days):
    return str(timezone.localdate() + timedelta(days))


def add(client, **typed):
    typed = {"name": "Vi Visitor", "guest": "visitor", "ends_on": in_days(7), "consents": "on"} | typed
    return opened(client, reverse("add_guest")).button("Add").tap(client, **typed)


def edit(client, guest, **typed):
    return opened(client, reverse("edit_resident", args=[guest.pk])).button("Save").tap(client, **typed)


@pytest.fixture
def vi(client, box, manager):
    box.door()
    box.enrols("Ada", ADA, ago_s=3000)
    Resident.objects.create(name="Bert", added_at=None)  # He is not enrolled, so a stranger would ring.
    add(client)
    enrol(vi := Resident.objects.get(guest="visitor"), [box.sees(*STRANGER, ago_s=2000, enrolling=True)], manager)
    return vi


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({"consents": None}, "agree to it themselves"),
        ({"ends_on": ""}, "required"),
        ({"ends_on": in_days(-1)}, "has passed"),
        ({"ends_on": in_days(400)}, "within a year"),
        ({"name": "ada"}, "has this name"),
    ],
)
def test_they_need_their_own_consent_and_an_end_date(client, manager, typed, complaint):
    Resident.objects.create(name="Ada")
    assert complaint in add(client, **typed).text
    assert Resident.objects.count() == 1


def test_they_leave_in_quiet_and_are_on_no_carers_page_and_in_no_history(client, box, vi):
    track = box.sees(*STRANGER)
    assert (track.resident, box.sees_leave(track)) == (vi, None)
    assert not [page for page in ("board", "rooms", "history") if "Vi Visitor" in client.get(reverse(page)).text]
    assert "Their own consent, until" in client.get(reverse("residents")).text
    with later(hours=25):
        retention.clean_up()
    assert not vi.tracks.exists()


def test_after_their_last_day_their_measurements_go_and_they_ring(client, box, vi):
    Resident.objects.filter(pk=vi.pk).update(ends_on=in_days(0))
    end_consents()
    assert vi.templates.exists()

    Resident.objects.filter(pk=vi.pk).update(ends_on=in_days(-1))
    for _ in range(2):
        end_consents()
    assert (vi.templates.count(), Look.objects.filter(track__resident=vi).count()) == (0, 0)
    assert vi.audit_entries.filter(who="the end date").count() == 1
    assert box.sees_leave(box.sees(*STRANGER))
    assert "Their consent has ended" in client.get(reverse("enrol", args=[vi.pk]), follow=True).text


def test_a_later_date_needs_a_new_consent_and_an_earlier_one_does_not(client, vi):
    assert "agree to it themselves" in edit(client, vi, ends_on=in_days(30)).text
    edit(client, vi, ends_on=in_days(2))
    vi.refresh_from_db()
    assert (str(vi.ends_on), vi.has_authority) == (in_days(2), True)

    Resident.objects.filter(pk=vi.pk).update(ends_on=in_days(-1))
    end_consents()
    edit(client, vi, name="Vi Other")
    assert not Resident.objects.get(pk=vi.pk).has_authority
    edit(client, vi, ends_on=in_days(30), consents="on")
    vi.refresh_from_db()
    assert (vi.has_authority, vi.basis, vi.given_by) == (True, "consent", "Vi Other")


def test_nobody_else_can_consent_for_them_and_they_never_become_residents(client, box, vi):
    typed = {"resident": vi.pk, "basis": "attorney", "given_by": "Her son", "review_on": in_days(9)}
    address = reverse("enrol_sighting", args=[Track.objects.filter(resident__name="Ada").get().pk])
    assert "Only Vi Visitor can consent" in client.post(address, typed).text
    client.post(reverse("make_resident", args=[vi.pk]))
    assert Resident.objects.filter(staff=True, basis="consent").get() == vi
