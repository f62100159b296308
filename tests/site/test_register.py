"""The register in the database: several workers, restarts, corrections, retention and erasure."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from analysis.methods import load_method
from care.models import Gap, Resident, Track
from care.naming import corrections, matching
from care.naming.matching import Matcher
from care.records import retention
from care.residents.erasure import erase, withdraw
from tests.site.conftest import ADA, STRANGER, Box, later


@pytest.fixture
def ada(box):
    box.door()
    return box.enrols("Ada", ADA, ago_s=5000)


def restart(box):
    box.matcher = Matcher(load_method("default"))


def stored(tracks, field="resident"):
    return [getattr(Track.objects.get(id=track.id), field) for track in tracks]


def clean_up(box):
    restart(box)
    box.matcher.refresh()
    retention.clean_up(box.matcher.needs)


def test_two_workers_and_a_restart_keep_one_occupant_for_each_person(box, ada):
    lounge, tracks = Box("Lounge"), []
    for number, worker in enumerate([box, lounge, box, lounge]):
        if number == 2:
            restart(box)
        tracks += [worker.sees(*person, ago_s=900 - 200 * number - 50 * n) for n, person in enumerate((ADA, STRANGER))]

    occupants = stored(tracks, "occupant")
    assert None not in occupants
    assert occupants == occupants[:2] * 4
    assert stored(tracks) == [ada, None] * 4


def test_an_arrival_on_one_worker_quietens_the_exit_on_another_that_has_restarted(box, ada):
    Box("Porch").sees_visitor()
    restart(box)
    assert box.sees_leave(box.sees(*STRANGER, ago_s=10)) is None


def test_an_arrival_counts_though_its_message_comes_late_and_twice(box, ada):
    Resident.objects.create(name="Bert", added_at=None)
    first, leaver = box.sees(*STRANGER, ago_s=600), box.sees(*STRANGER, ago_s=10)
    for _ in range(2):
        box.sees_arrive(first, ago_s=600)
    assert box.sees_leave(leaver) is None


def test_while_a_door_is_not_watched_a_resident_who_is_not_enrolled_may_have_come_back(box, ada):
    Resident.objects.create(name="Bert", added_at=None)
    Gap.objects.create(camera=box.camera, since=timezone.now() - timedelta(hours=2), until=timezone.now())
    restart(box)
    assert box.sees_leave(box.sees_visitor())


@pytest.mark.django_db(transaction=True)  # Workers find each other's changes by transaction.
@pytest.mark.parametrize("on_all", [False, True])
def test_a_correction_reaches_one_sighting_or_all_of_them_and_so_does_undo(client, carer, box, on_all, monkeypatch):
    monkeypatch.setattr(matching, "MOST_AT_ONCE", 2)
    ada = box.enrols("Ada", ADA, ago_s=5000)
    retention.forget_measurements(Track.objects.all())  # as it is a day later
    restart(box)
    tracks, other_worker = [box.sees(*ADA, ago_s=100 * n) for n in range(1, 6)], Box("Lounge")
    url = reverse("correct", args=[tracks[2].id])
    assert "their 4 other sightings" in client.get(reverse("sighting", args=[tracks[2].id])).text

    client.post(url, {"deny": ada.pk} | ({"all": "on"} if on_all else {}))
    for _ in range(3):
        other_worker.settle()
    assert stored(tracks) == ([None] * 5 if on_all else [ada, ada, None, ada, ada])

    client.post(url, {"undo": ""})
    for _ in range(3):
        box.settle()
    assert stored(tracks) == [ada] * 5
    assert not Track.objects.filter(needs_judging=True).exists()


def test_a_visitors_summary_stays_while_they_do_and_their_looks_do_not(box, ada):
    visitor = Track.objects.filter(ruled_out=True)
    box.sees_visitor()
    with later(hours=3):
        clean_up(box)
        assert not visitor.filter(looks__isnull=False).exists()
        assert box.sees_leave(box.sees(*STRANGER, ago_s=-3 * 3600 + 20), ago_s=-3 * 3600 + 10) is None
    with later(hours=4):
        clean_up(box)
    assert visitor.count() == 3
    assert not visitor.exclude(template=None, occupant=None).exists()


def test_a_visitor_who_has_left_and_is_forgotten_does_not_make_the_next_one_ring(box, ada):
    Resident.objects.create(name="Bert", added_at=None)
    assert box.sees_leave(box.sees_visitor()) is None
    with later(hours=1):
        clean_up(box)
        restart(box)
        box.sees_arrive(box.sees(*STRANGER, ago_s=-3000), ago_s=-3000)
        assert box.sees_leave(box.sees(*STRANGER, ago_s=-3500), ago_s=-3510) is None


def test_withdrawing_takes_an_occupants_unnamed_tracks_too(manager, box, ada):
    Track.objects.filter(id=box.sees(*ADA).id).update(resident=None, certainty="unidentified")
    withdraw(ada, manager)
    assert not Track.objects.exclude(template=None, looks=None, occupant=None).exists()


def test_erasing_takes_their_scores_from_a_sighting_that_a_carer_corrected(manager, box, ada):
    corrections.deny(track := box.sees(*ADA), ada, manager)
    erase(ada, manager)
    assert Track.objects.values_list("undo", "denied", "evidence", "claim").get(id=track.id) == (None, [], {}, {})
