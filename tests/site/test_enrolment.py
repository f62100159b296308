import pytest
from django.urls import reverse

from care.enrolment import enrol
from care.models import Description, Look, Resident, Template
from tests.site.conftest import Box, resident

FORM = {"name": "Zoë O'Neil <b>", "basis": "consent", "given_by": "Herself", "review_on": "2099-01-01"}


def test_a_manager_enrols_from_a_sighting_and_the_name_stays_text(client, manager, box):
    track = box.sees()

    page = client.post(reverse("enrol", args=[track.id]), FORM, follow=True)

    assert Template.objects.get().resident.name == FORM["name"]
    for html in (page.text, client.get("/").text, client.get("/history/").text):
        assert "Zoë O&#x27;Neil &lt;b&gt;" in html


@pytest.mark.parametrize("change", [{"basis": ""}, {"given_by": ""}, {"review_on": ""}, {"review_on": "2001-01-01"}])
def test_there_is_no_enrolment_without_authority(client, manager, box, change):
    page = client.post(reverse("enrol", args=[box.sees().id]), FORM | change)

    assert "errorlist" in page.text
    assert not Resident.objects.exists()


def test_a_sighting_that_cannot_be_measured_enrols_nobody(client, manager):
    page = client.post(reverse("enrol", args=[Box(method="mcd").sees(lit=False).id]), FORM)

    assert "no look that can be measured" in page.text
    assert not Resident.objects.exists()


def test_a_second_tap_does_not_enrol_twice(client, manager, box):
    url = reverse("enrol", args=[box.sees().id])
    client.post(url, FORM)
    client.post(url, FORM)
    assert (Resident.objects.count(), Template.objects.count()) == (1, 1)


def test_another_method_needs_no_new_enrolment(manager, box):
    for name, person in (("Ada", (1, 1.52)), ("Cyril", (3, 1.9))):
        enrol(resident(name), box.sees(*person, ago_s=900, enrolling=True), manager)

    assert Box("Lounge", "volume-skeleton").sees(3, 1.9).resident.name == "Cyril"


def test_withdrawing_erases_the_templates_and_the_name_is_not_given_again(client, manager, box):
    enrol(ada := resident("Ada"), box.sees(ago_s=900), manager)
    assert box.sees(ago_s=600).ranking

    client.post(reverse("withdraw", args=[ada.pk]))

    assert (Template.objects.count(), Description.objects.count()) == (0, 0)
    assert not Look.objects.filter(track__resident=ada).exists()
    assert box.sees().ranking == []


def test_this_is_me_is_one_tap_and_only_in_the_camera_demo(client, manager, box, settings):
    url = reverse("this_is_me", args=[box.sees().id])
    assert client.post(url, {"name": "Sam"}).status_code == 404

    settings.DEMO_OWN_NAME = "Sam"
    page = client.post(url, {"name": "Sam"}, follow=True)

    assert "Confirmed Sam" in page.text
    assert Resident.objects.get().has_authority
