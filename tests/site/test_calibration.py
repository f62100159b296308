"""The enrolling camera reads 3 % long, and two others are sound."""

from dataclasses import astuple
from uuid import uuid4

import numpy as np
import pytest
from django.urls import reverse

from analysis.calibration.correction import Correction
from analysis.default import layout
from analysis.geometry import Floor
from care.cameras import calibration
from care.models import Camera, Description, Look, Site, Template, Track
from care.naming import calibrating, corrections, gallery
from care.naming.blobs import from_blob
from care.records import retention
from care.residents.enrolment import enrol
from tests.scenery import looks_of
from tests.site.conftest import ADA, STRANGER, Box, later, resident, somebody

PEOPLE = ADA, STRANGER, (1, None), (2, None), (5, None)


def sees(box, person, scale=1.0, ago_s=60):
    looks, track = [Correction(1 / scale).applied(look) for look in looks_of(*person)], uuid4()
    Camera.objects.filter(pk=box.camera.pk).update(floor=astuple(looks[0].floor))
    box.send(box.track_envelopes(track, looks, ago_s))
    return Track.objects.get(id=track)


def home(scale):
    hall, others = Box("Hall"), [Box("Lounge"), Box("Corridor")]
    for number, person in enumerate(PEOPLE):
        ago_s = 3000 - 300 * number
        enrol(someone := resident(f"Resident {number}"), [sees(hall, person, scale, ago_s)], somebody("manager"))
        for box in others:
            corrections.confirm(sees(box, person, ago_s=(ago_s := ago_s - 60)), someone, somebody("carer"))
    hall.matcher.refresh()
    calibrating.calibrate(hall.matcher.method)
    return hall, others[0]


def misreading(blob, rows, sound):
    """How far its traits are from those of a sound camera's track."""
    traits = layout.beliefs(layout.template(from_blob(blob, rows)) if rows > 1 else from_blob(blob, 1))[0, 0]
    return np.abs(traits - layout.beliefs(from_blob(sound.template, 1))[0, 0]).max()


def enrolment_misreading(sound):
    return misreading(*Description.objects.order_by("template").values_list("descriptors", "rows")[0], sound)


def test_its_looks_and_its_enrolments_come_right_and_the_installer_is_told(client):
    hall, lounge = home(1.03)
    sound, first = sees(lounge, ADA, ago_s=100), Template.objects.earliest("pk").source
    before, enrolment_before = misreading(first.template, 1, sound), enrolment_misreading(sound)
    stored, revision = list(Template.objects.order_by("pk").values_list("pk", "looks")), Site.get().gallery_revision

    for _ in PEOPLE:
        hall.settle()

    assert not gallery.miscalibrated(hall.matcher.method).exists()
    assert Site.get().gallery_revision != revision
    assert enrolment_misreading(sound) < enrolment_before / 3
    assert list(Template.objects.order_by("pk").values_list("pk", "looks")) == stored
    assert misreading(sees(hall, ADA, 1.03, 20).template, 1, sound) < before / 3
    client.force_login(somebody("installer"))
    page = client.get(reverse("cameras")).text
    assert (page.count("Reads 3 % long beside the others. This is corrected."), page.count("Reads")) == (1, 1)
    assert "Resident " not in page

    revision = Site.get().gallery_revision
    calibrating.calibrate(hall.matcher.method)
    assert Site.get().gallery_revision == revision  # The corrected look is no new evidence.
    with later(days=2):
        retention.clean_up()
        calibrating.calibrate(hall.matcher.method)
    assert not Look.objects.exists()
    assert list(calibration.disagreeing()) == [hall.camera]

    Camera.objects.filter(pk=hall.camera.pk).update(floor=astuple(Floor.seen_from(2.2, 25)))
    assert "Reads" not in client.get(reverse("cameras")).text


@pytest.mark.parametrize("page", ["cameras", "health"])
def test_one_too_far_out_says_what_to_do(client, page):
    hall, _ = home(1.1)
    client.force_login(somebody("installer"))
    assert "Reads 10 % long beside the others. That is too much to correct" in client.get(reverse(page)).text
    assert not gallery.miscalibrated(hall.matcher.method).exists()
