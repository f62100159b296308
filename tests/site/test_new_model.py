"""New weights for the shape network: all that is stored is described again, between live looks."""

from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from analysis.default import layout
from analysis.default.method import DefaultMethod
from care.models import Description, Look, Template, Track
from care.naming import catching_up, gallery, learning
from care.naming.blobs import from_blob
from care.naming.matching import Matcher
from care.records import retention
from tests.site.conftest import ADA, STRANGER, Box, later


class Retrained(DefaultMethod):
    """It reads each trait with the opposite sign. So it is as good, and nothing stored can be compared with it."""

    def __init__(self):
        super().__init__()
        self.version, self.described, read = self.version[:-8] + "retrained", 0, self._shape.read

        def mirrored(look):
            self.described += 1
            if (belief := read(look)) is not None:
                belief[0] *= -1
            return belief

        self._shape.read = mirrored


@pytest.fixture(autouse=True)
def _a_step_a_turn(monkeypatch):
    monkeypatch.setattr(gallery, "AT_ONCE", 0)
    monkeypatch.setattr(catching_up, "TURN_S", 0)


def catch_up(box):
    for _ in range(Template.objects.count() + Track.objects.count() + 2):
        box.settle()


def template(track):
    return from_blob(Track.objects.get(id=track.id).template, 1)


@pytest.mark.django_db(transaction=True)  # Workers find each other's changes by transaction.
def test_everything_stored_is_described_again_while_the_watching_goes_on(box):
    box.door()
    ada = box.enrols("Ada", ADA, ago_s=80_000)
    Template.objects.update(created_at=timezone.now() - timedelta(days=1))
    morning = box.sees(*ADA, ago_s=2000)
    learning.learn()
    visitor, other = box.sees_visitor(), Box("Lounge")
    box.matcher.refresh()
    stored = list(Template.objects.order_by("pk").values_list("pk", "learned"))
    names, before = {t.id: (t.resident_id, t.occupant) for t in Track.objects.all()}, template(morning)
    assert [learned for _, learned in stored] == [False, True]

    box.matcher, other.matcher = Matcher(method := Retrained()), Matcher(Retrained())
    other.matcher.refresh()
    meanwhile = box.sees(*ADA, ago_s=40)

    assert method.described == meanwhile.looks.count()  # Nothing stored held it up.
    assert meanwhile.resident is None
    assert box.sees_leave(meanwhile, ago_s=30)

    catch_up(box)

    assert list(Template.objects.order_by("pk").values_list("pk", "learned")) == stored
    assert Description.objects.filter(version=method.version, rows__gt=0).count() == 2
    assert not Look.objects.exclude(version=method.version).exists()
    assert not Track.objects.exclude(template_version=method.version).exists()
    assert {t.id: (t.resident_id, t.occupant) for t in Track.objects.filter(id__in=names)} == names
    after = template(morning)
    assert layout.outfits(before).any()
    assert np.allclose(layout.outfits(after), layout.outfits(before), atol=0.01)
    assert np.allclose(layout.beliefs(after)[0, 0], -layout.beliefs(before)[0, 0], atol=0.05)
    assert Track.objects.get(id=meanwhile.id).resident == ada
    assert other.sees(*STRANGER, ago_s=20).occupant == visitor.occupant
    assert other.sees(*ADA, ago_s=10).resident == ada
    assert box.sees_leave(box.sees(*STRANGER, ago_s=5)) is None


def test_a_visitor_whose_looks_have_gone_leaves_the_register_and_is_never_compared(box):
    box.enrols("Ada", ADA)
    visitor = box.sees_visitor()
    with later(hours=1):
        box.matcher.refresh()
        retention.clean_up(box.matcher.needs)
    assert Track.objects.filter(id=visitor.id, looks=None, template__isnull=False).exists()

    box.matcher = Matcher(Retrained())
    catch_up(box)

    assert Track.objects.values_list("template", "occupant").get(id=visitor.id) == (None, None)


def test_an_enrolment_that_the_method_cannot_use_is_shown_as_none(client, manager, box):
    box.enrols("Ada", ADA)
    for method, unusable in (("mcd", True), ("default", False)):
        box.matcher.refresh()
        catch_up(Box(method, method))
        assert ("Not enrolled" in client.get("/residents/").text) == unusable
