import io
import re
import zipfile
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from care.models import AuditEntry, Resident, Template, Track, Upload
from care.residents.enrolment_recordings import read_uploads
from care.residents.readiness import Coverage
from tests.site.conftest import ADA, STRANGER, Box, resident

FORM = {"name": "Zoë O'Neil <b>", "basis": "consent", "given_by": "Herself", "review_on": "2099-01-01"}


def guide(someone, track):
    someone.save()
    return f"{reverse('guide', args=[someone.pk, track.camera_id])}?track={track.id}"


def zipped(folder):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path in folder.rglob("*.*"):
            archive.write(path, path.relative_to(folder.parent))
    return SimpleUploadedFile("walk.zip", file.getvalue())


def test_a_manager_enrols_from_a_sighting_and_the_name_stays_text(client, manager, box):
    page = client.post(client.post(reverse("enrol_sighting", args=[box.sees().id]), FORM).url, follow=True)

    assert Template.objects.get().resident.name == FORM["name"]
    for html in (page.text, client.get("/").text, client.get("/history/").text):
        assert "Zoë O&#x27;Neil &lt;b&gt;" in html


@pytest.mark.parametrize("change", [{"basis": ""}, {"given_by": ""}, {"review_on": ""}, {"review_on": "2001-01-01"}])
def test_there_is_no_enrolment_without_authority(client, manager, box, change):
    assert "errorlist" in client.post(reverse("enrol_sighting", args=[box.sees().id]), FORM | change).text
    assert not Resident.objects.exists()


def test_the_guide_cannot_be_used_to_skip_the_authority(client, manager, box):
    assert "Record the authority" in client.post(guide(Resident(name="Ada"), box.sees())).text
    assert not Template.objects.exists()


def test_the_guide_fills_in_angles_and_the_list_gives_the_next_step(client, manager, box):
    url = guide(resident("Ada"), box.sees(*ADA, enrolling=True))
    assert "Enrol them at a camera" in client.get("/residents/").text

    steps = re.findall(r"(✓ Done|To do)</span> (\w+ \w+)", client.get(url).text)
    page = client.post(url, follow=True).text

    assert ("✓ Done", "Walk toward") in steps
    assert ("To do", "Sit facing") in steps
    assert re.search(r"Weak</span> Enrol again: walk", page)


def test_whoever_walks_is_never_learned_for_someone_who_cannot(client, manager, box):
    page = client.post(guide(resident("Ada", cannot_walk=True), box.sees(enrolling=True))).text

    assert "step away" in page
    assert "Walk away" not in page
    assert not Template.objects.exists()


def test_it_warns_of_someone_already_enrolled(client, manager, box):
    box.enrols("Ada", ADA)
    assert "already enrolled" not in client.get(guide(resident("Cyril"), box.sees(*STRANGER, ago_s=300))).text
    url = guide(resident("Ada again"), box.sees(*ADA))

    assert "This looks like Ada, who is already enrolled" in client.post(url).text
    assert Template.objects.count() == 1
    client.post(url, {"checked": "on"})
    assert Template.objects.count() == 2


def test_it_warns_of_a_similar_build(client, manager, box):
    ada, track = box.enrols("Ada", ADA), box.sees(*STRANGER)
    Track.objects.filter(id=track.id).update(certainty="might_be", ranking=[[ada.pk, 4]])

    assert "They have a similar build to Ada" in client.get(guide(resident("Cyril"), track)).text


def test_finishing_twice_enrols_once_and_is_no_error(client, manager, box):
    url = guide(resident("Ada"), track := box.sees())
    assert all("Ada is enrolled." in client.post(url, follow=True).text for _ in range(2))
    assert "Ada is enrolled from this sighting" in client.post(guide(resident("Bea"), track), {"checked": "on"}).text
    assert Template.objects.count() == AuditEntry.objects.filter(action="Enrolled").count() == 1


def test_a_wrong_enrolment_is_removed_on_purpose_and_names_nobody_again(client, manager, box):
    ada = box.enrols("Ada", STRANGER)
    wrong, template = box.sees(*STRANGER, ago_s=300), ada.templates.get()
    assert wrong.resident == ada
    url = reverse("remove_enrolment", args=[template.pk])
    assert url in client.get(reverse("enrol", args=[ada.pk])).text

    assert "They will not be enrolled" in client.post(url).text
    assert ada.templates.exists()
    client.post(url, {"sure": ""})
    box.settle()

    assert not ada.templates.exists()
    assert not ada.tracks.exists()
    assert box.sees(*STRANGER).resident is None


def test_an_enrolment_has_a_picture_after_its_sighting_has_gone(client, manager, box):
    template = box.enrols("Ada", ADA).templates.get()
    Track.objects.all().delete()
    assert client.get(reverse("enrolment_picture", args=[template.pk])).content.startswith(b"\x89PNG")


def test_a_sighting_whose_measurements_have_gone_is_not_offered_and_says_why(client, manager, box):
    url = guide(cyril := resident("Cyril"), track := box.sees())
    assert str(track.id) in client.get(reverse("enrol", args=[cyril.pk])).text
    track.looks.all().delete()

    assert str(track.id) not in client.get(reverse("enrol", args=[cyril.pk])).text
    for address in (url, reverse("enrol_sighting", args=[track.id]), reverse("sighting", args=[track.id])):
        assert "no longer kept" in client.get(address, follow=True).text


def test_someone_who_is_ready_is_not_told_to_enrol_again():
    coverage = Coverage(resident("Ada"), Counter({f"standing {side}": 5 for side in ("front", "side", "back")}))
    assert (coverage.state, coverage.next_step) == ("Ready", "One more view would help: sit facing the camera.")


def test_a_recording_enrols_once_and_its_colour_is_never_stored(client, manager, box, walk_recording):
    def upload(name):
        (someone := resident(name)).save()
        client.post(reverse("enrol_recording", args=[someone.pk]), {"recording": zipped(walk_recording)})
        assert ".jpg" not in str(zipfile.ZipFile(io.BytesIO(someone.upload.archive)).namelist())
        read_uploads(box.matcher.method)
        return client.get(reverse("enrol", args=[someone.pk])).text

    assert "Enrolled from the recording" in upload("Cyril")
    assert "Not enrolled. This looks like Cyril" in upload("Cyril again")
    assert not Upload.objects.filter(archive__isnull=False).exists()
    noted = AuditEntry.objects.filter(who="the system").order_by("pk").values_list("action", flat=True)
    assert list(noted) == ["Enrolled from a recording", "Did not enrol from the recording"]
    assert box.sees(3).resident.name == "Cyril"


def test_an_upload_that_is_no_recording_says_why(client, manager, tmp_path):
    (ada := resident("Ada")).save()
    for file, why in ((SimpleUploadedFile("a.zip", b"junk"), "not a zip"), (zipped(tmp_path), "camera.json")):
        assert why in client.post(reverse("enrol_recording", args=[ada.pk]), {"recording": file}, follow=True).text


def test_another_method_needs_no_new_enrolment(box):
    for name, person in (("Ada", ADA), ("Cyril", (3, 1.9))):
        box.enrols(name, person)

    assert Box("Lounge", "volume-skeleton").sees(3, 1.9).resident.name == "Cyril"


def test_this_is_me_is_one_tap_and_only_in_the_camera_demo(client, manager, box, settings):
    url = reverse("this_is_me", args=[box.sees().id])
    assert client.post(url, {"name": "Sam"}).status_code == 404

    settings.DEMO_OWN_NAME = "Sam"
    page = client.post(url, {"name": "Sam"}, follow=True)

    assert "Confirmed Sam" in page.text
    assert Resident.objects.get().has_authority
