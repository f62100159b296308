"""Keep little, and give it up when asked."""

import io
import zipfile
from datetime import timedelta

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from care.alerts import outcomes
from care.models import Alert, AuditEntry, Description, Erasure, Hold, Look, Resident, Template, Track
from care.naming import corrections
from care.records import audit, retention
from care.residents import erasure
from care.residents.enrolment import enrol
from tests.site.conftest import ADA, STRANGER, later, resident, sighting


def clean_up_after(**span):
    with later(**span):
        retention.clean_up()


def test_looks_last_a_day_sightings_a_month_the_audit_a_year_and_templates_stay(box):
    box.enrols("Ada", ADA)
    kept = {}
    for days in (0.9, 1.1, 29, 31, 364, 366):
        clean_up_after(days=days)
        rows = {"measurements": Look.objects, "template list": Track.objects.exclude(template=None)}
        rows |= {"silhouettes": Track.objects.exclude(silhouette=None), "audit": AuditEntry.objects}
        kept |= {name: days for name, found in rows.items() if found.exists()}

    assert kept == {"measurements": 0.9, "template list": 0.9, "silhouettes": 29, "audit": 364}
    assert Template.objects.exists()


def test_a_hold_and_an_open_alert_keep_their_sightings(manager, box):
    held, _, unresolved, resolved = (sighting(ago_s=ago_s, camera=box.camera) for ago_s in (900, 600, 300, 0))
    Hold.objects.create(since=held.started_at - timedelta(minutes=1), until=held.seen_at)
    box.sees_leave(unresolved, ago_s=300, worker=False)
    outcomes.resolve(box.sees_leave(resolved, worker=False), "safe", "", manager)

    clean_up_after(days=31)

    assert (set(Track.objects.all()), Alert.objects.count()) == ({held, unresolved}, 1)


def test_a_manager_sets_how_long_things_are_kept(client, manager):
    sighting()
    form = {"unseen_minutes": 360, "stranger_minutes": 15, "look_hours": 24, "sighting_days": 3, "audit_months": 12}
    client.post("/manage/settings/", form)
    clean_up_after(days=4)
    assert not Track.objects.exists()


def test_sightings_of_staff_are_deleted(box):
    box.enrols("Sam", ADA, staff=True)
    box.sees(*ADA)
    clean_up_after(minutes=16)
    assert (Track.objects.count(), Template.objects.count()) == (0, 1)


@pytest.mark.parametrize("days", [0.1, 2])
def test_calling_an_old_sighting_staff_can_be_undone_until_it_goes(box, carer, days):
    ada, sam = box.enrols("Ada", ADA), box.enrols("Sam", STRANGER, ago_s=700, staff=True)
    track = box.sees(*ADA)
    with later(days=days):
        corrections.confirm(track, sam, carer)
        clean_up_after(minutes=14)
        corrections.undo(track, carer)
        assert Track.objects.shown().get(id=track.id).resident == ada

        corrections.confirm(track, sam, carer)
        clean_up_after(minutes=16)
        assert not Track.objects.filter(id=track.id).exists()


def test_undo_gives_back_all_the_sightings_that_one_tap_called_staff(box, carer):
    sam = box.enrols("Sam", ADA, staff=True)
    tracks = [box.sees(*STRANGER, ago_s=ago_s) for ago_s in (300, 200)]
    with later(hours=1):
        corrections.confirm(tracks[0], sam, carer, on_all=True)
        box.settle()
        assert sam.tracks.filter(id=tracks[1].id).exists()
        clean_up_after(minutes=1)
        corrections.undo(tracks[0], carer)
        box.settle()
    assert {*Track.objects.shown()} == {*tracks}


def test_an_exit_taken_for_staff_lasts_as_long_as_its_alert_but_does_not_say_who_for_long(client, carer, box):
    box.enrols("Sam", ADA, staff=True)
    ada = box.enrols("Ada", STRANGER, ago_s=700)
    track = box.sees(*ADA)
    assert box.sees_leave(track) is None

    clean_up_after(minutes=16)
    assert str(track.id) in client.get(reverse("find", args=[ada.pk])).text
    assert not track.looks.exists()
    clean_up_after(days=29)
    assert Track.objects.filter(id=track.id, resident=None, claim={}, hidden=True).exclude(silhouette=None).exists()
    hold = Hold.objects.create(since=track.started_at, until=timezone.now())
    clean_up_after(days=31)
    assert Track.objects.filter(id=track.id).exists()
    hold.delete()
    clean_up_after(days=31)
    assert not Track.objects.exists()


def test_someone_who_is_not_enrolled_can_be_for_a_day_from_a_sighting_that_a_carer_has_confirmed(box, carer):
    box.enrols("Ada", ADA)
    (new := resident("New")).save()
    corrections.confirm(confirmed := box.sees(*STRANGER), new, carer)
    box.settle()
    clean_up_after(hours=23)
    enrol(new, [confirmed], carer)
    assert new.templates.exists()


def test_withdrawing_erases_the_measurements_and_the_name_is_not_given_again(client, manager, box):
    ada = box.enrols("Ada", ADA)
    named, other = box.sees(*ADA, ago_s=600), box.sees(*STRANGER, ago_s=300)

    client.post(reverse("erase_resident", args=[ada.pk]), {"extent": "withdraw", "sure": ""})

    assert (Template.objects.count(), Description.objects.count()) == (0, 0)
    assert set(Track.objects.exclude(looks=None, template=None, silhouette=None)) == {other}
    assert Track.objects.get(id=other.id).ranking == box.sees(*ADA).ranking == []
    assert named in ada.tracks.all()
    assert Erasure.objects.unfinished().exists()


def test_erasing_also_takes_the_name_and_the_history(client, manager, box):
    ada = box.enrols("Ada Quill", ADA)
    outcomes.resolve(box.sees_leave(track := box.sees(*ADA)), "safe", "Ada Quill was in the garden", manager)

    client.post(reverse("erase_resident", args=[ada.pk]), {"extent": "erase", "sure": ""})

    assert not Resident.objects.exists()
    for url in ("/history/", "/alerts/", "/manage/audit/"):
        assert "Quill" not in client.get(url).text
    assert client.get(reverse("sighting", args=[track.id])).status_code == 404


def test_an_export_is_readable_hides_other_people_and_records_who_asked(client, manager, box):
    ada = box.enrols("Ada Quill", ADA)
    box.enrols("Cyril Thorn", STRANGER, ago_s=700)
    outcomes.resolve(box.sees_leave(box.sees(*ADA)), "safe", "Ada was out with Cyril", manager)

    response = client.post(reverse("export_resident", args=[ada.pk]), {"asked_by": "Her daughter"})

    archive = zipfile.ZipFile(io.BytesIO(response.content))
    page, sightings = archive.read("Read me.html").decode(), archive.read("sightings.csv").decode()
    assert "Ada was out with [another person]" in page
    assert sightings.count("Ada Quill") == 2
    assert "Cyril" not in page + sightings
    assert {name.split("/")[0] for name in archive.namelist()} >= {"silhouettes", "measurements"}
    assert "Her daughter" in ada.audit_entries.filter(at__lte=timezone.now()).latest("pk").detail


def test_an_export_has_pictures_that_show_and_no_other_name_in_a_place_or_a_doubt(client, manager, box):
    ada, zoe = box.enrols("Ada", ADA), Resident.objects.create(name="Zoë Thorn")
    sighting("With Zoe", resident=ada)  # as version 0.1 stored what was typed
    sighting(certainty="might_be", ranking=[[zoe.pk, 1], [ada.pk, 1]])
    audit.note(manager, "Changed", ada, "Given by: Zoë → Neil")

    archive = zipfile.ZipFile(
        io.BytesIO(client.post(reverse("export_resident", args=[ada.pk]), {"asked_by": "Neil"}).content)
    )

    sightings, name = archive.read("sightings.csv").decode(), f"{ada.templates.get().pk}/1"
    assert '"With [another person]"' in sightings
    assert '"Might be","[another person] or Ada"' in sightings
    assert "Given by: [another person] → Neil" in archive.read("Read me.html").decode()
    depth_mm = np.load(archive.open(f"millimetres/{name}.npy"))
    shades = np.array(Image.open(archive.open(f"measurements/{name}.png")))
    assert 2000 < np.median(depth_mm[depth_mm > 0]) < 5000
    assert (shades[depth_mm == 0].min(), shades[depth_mm > 0].min(), shades[depth_mm > 0].max()) == (
        255,
        50,
        pytest.approx(200, abs=1),
    )


def test_a_place_that_was_typed_does_not_outlive_whom_it_names(manager):
    zoe, bert = (Resident.objects.create(name=name) for name in ("Zoë Garden", "Bert"))
    for place in ("Zoe's room", "Hairdresser", "Garden"):
        sighting(place, resident=bert)
    erasure.erase(zoe, manager)
    assert {track.room for track in bert.tracks.all()} == {"Somewhere else indoors", "Hairdresser", "Garden"}
