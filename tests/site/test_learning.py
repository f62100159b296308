from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from care.models import Template, Track
from care.naming import corrections, learning
from care.records import retention
from tests.site.conftest import ADA, STRANGER, Box


@pytest.fixture
def ada(box, manager):
    ada = box.enrols("Ada", ADA, ago_s=80_000)
    Template.objects.update(created_at=timezone.now() - timedelta(days=1))
    return ada


def test_the_only_resident_is_named_with_reasons_and_a_stranger_is_not(client, box, ada):
    own, stranger = box.sees(*ADA, ago_s=300), box.sees(*STRANGER)

    assert (own.resident, stranger.resident, stranger.certainty) == (ada, None, "unidentified")
    assert "Their height and build match." in client.get(reverse("sighting", args=[own.id])).text


def test_one_sure_sighting_a_day_joins_the_templates_and_a_correction_takes_it_back(client, box, ada):
    for ago_s in (2000, 3000):
        box.sees(*ADA, ago_s=ago_s)
    box.sees(*STRANGER, ago_s=4000)
    for _ in range(2):
        learning.learn()
    source = Template.objects.get(learned=True).source
    assert source.resident == ada

    client.post(reverse("correct", args=[source.id]), {"deny": ada.pk})
    box.settle()

    source.refresh_from_db()
    assert not Template.objects.filter(learned=True).exists()
    assert (source.resident, source.certainty, source.needs_judging) == (None, "unidentified", False)


def test_what_an_undone_correction_took_back_is_learned_again(manager, box, ada):
    track = box.sees(*ADA, ago_s=2000)
    learning.learn()
    corrections.call_visitor(track, manager)
    corrections.undo(track, manager)
    box.settle()
    learning.learn()
    assert Template.objects.get(learned=True).source == track


def test_two_workers_that_give_one_name_at_once_settle_it(box, ada, monkeypatch):
    other = Box("Lounge")
    other.matcher.refresh()
    box.sees(*ADA, ago_s=8)
    with monkeypatch.context() as race:
        race.setattr(other.matcher, "refresh", lambda: None)
        other.sees(*ADA, ago_s=8)
    live = Track.objects.filter(resident=ada, certainty="probably")
    assert live.count() == 2

    box.settle()

    assert live.count() <= 1


def test_a_strangers_looks_go_after_a_quarter_of_an_hour(box, ada):
    own, stranger, recent = box.sees(*ADA, ago_s=2000), box.sees(*STRANGER, ago_s=1000), box.sees(*STRANGER, ago_s=60)
    retention.clean_up()
    assert [track.looks.exists() for track in (own, stranger, recent)] == [True, False, True]
