from datetime import UTC, datetime, timedelta

from django.urls import reverse
from django.utils import timezone

from care.alerts import outcomes
from care.models import Alert, AuditEntry, Hold, Site, Track
from care.records import audit, retention
from tests.site.conftest import later, sighting

DAY_S = 86400


def hold(from_days_ago, to_days_ago=0):
    since, until = (timezone.now() - timedelta(days) for days in (from_days_ago, to_days_ago))
    return Hold.objects.create(reason="A fall", since=since, until=until)


def test_a_hold_covers_the_whole_of_its_last_minute(client, manager):
    for minute, second in ((5, 59), (6, 0)):
        sighting(started_at=(at := datetime(2026, 7, 1, 13, minute, second, tzinfo=UTC)), seen_at=at)
    client.post("/manage/holds/", {"reason": "A fall", "since": "2026-07-01T14:05", "until": "2026-07-01T14:05"})
    with later(days=31):
        retention.clean_up()
    assert [track.seen_at.minute for track in Track.objects.all()] == [5]


def test_release_says_what_will_go_and_asks(client, manager, box):
    outcomes.resolve(box.sees_leave(sighting(camera=box.camera), worker=False), "nobody", "", manager)
    sighting(), sighting(ago_s=5 * DAY_S)
    url = reverse("release_hold", args=[hold(6, -1).pk])
    hold(6, 4)
    with later(days=31):
        client.force_login(manager)
        for page in (client.get(url), client.post(url)):
            assert "within minutes: 1 alert, 2 sightings." in page.text
        retention.clean_up()
        assert Track.objects.count() == 3

        client.post(url, {"sure": "", **page.context["about"]})
        retention.clean_up()

    assert (Track.objects.count(), Alert.objects.count()) == (1, 0)
    assert AuditEntry.objects.get(action__startswith="Released").detail.endswith("deleted: 1 alert, 2 sightings")


def test_release_asks_again_if_another_hold_has_gone_since_it_asked(client, manager):
    sighting(ago_s=35 * DAY_S)
    url, other = reverse("release_hold", args=[hold(40).pk]), hold(40)
    page = client.get(url)
    other.delete()

    again = client.post(url, {"sure": "", **page.context["about"]})

    assert "Nothing is deleted at once" in page.text
    assert "1 sighting." in again.text
    assert Hold.objects.exists()


def test_a_hold_keeps_an_alert_that_was_open_during_it_and_the_audit_trail(manager):
    now = timezone.now()
    Alert.objects.create(kind="unseen", at=now - timedelta(3), raised_at=now, resolved_at=now + timedelta(3))
    audit.note(manager, "Claimed")
    hold(1)
    with later(days=400):
        retention.clean_up()
    assert Alert.objects.exists()
    assert AuditEntry.objects.filter(action="Claimed").exists()


def test_a_shorter_time_limit_can_say_what_it_would_delete():
    for days in (1, 10, 20):
        sighting(ago_s=days * DAY_S)
    assert retention.losses(Site(sighting_days=5)) == ["2 sightings"]
    assert retention.losses(Site()) == []
