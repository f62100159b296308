"""The demo's hall plays through a box's reporter, ingest, a worker and the alarm, while the calendar turns under it.

A visitor comes in and leaves, the moment passes, and Ada walks out.
"""

import re
from collections import deque
from datetime import UTC, datetime, timedelta
from functools import cache
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.urls import reverse
from django.utils import timezone

from capture import reporter
from capture.messages import Batch, Door, Envelope, ExitCrossed, Settings, decode_event, encode
from capture.pipeline import Follower
from care.alerts import alarm, duty
from care.cameras.gaps import gaps_between
from care.doors import rulings
from care.health import server
from care.intake.storing import record
from care.models import Alert, Passage, Track
from care.residents.enrolment_recordings import enrol_from
from simulation.home.day import Home
from simulation.home.layout import exit_threshold
from simulation.home.rooms import Room
from tests.site.conftest import resident
from tests.site.test_history import exported
from tests.site.wire import Wire, held_time, server_shows_life

HOME, SECONDS, MOMENT_S, DOOR = Home(seconds=120, shrink=2), 76, 50, 1


@cache
def reported():
    """Each event, with when it happened and when the box knew of it."""
    events, follower, frame = [], Follower(), None
    spool = SimpleNamespace(add=lambda event, time_s, spare=False: events.append((frame.time_s, time_s, encode(event))))
    box, film = reporter.Reporter(spool), HOME.film(Room.HALL, fps=4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reporter, "time", SimpleNamespace(monotonic=lambda: frame.time_s))
        for number in range(4 * SECONDS):
            frame = film.shot(number).frame
            box.report(follower.step(frame), Settings((Door(DOOR, *map(tuple, exit_threshold())),)))
    return events


@cache
def enrolment():
    frames = list(HOME.enrolment(HOME.enrolled[0]).frames())
    return SimpleNamespace(name="enrolment", fps=3, frames=lambda: iter(frames))


def play(box, clock, carer):
    wire, began_s, events, rounds = Wire(box.token, clock), clock.now_s, deque(enumerate(reported())), alarm.Alarm()
    duty.go_on_duty(desk := uuid4(), carer, None)
    for second in range(2, SECONDS + 8, 2):
        clock.passes(2)
        server_shows_life()
        duty.desk_can_sound(desk)
        wire.beat()
        due = []
        while events and events[0][1][0] <= second:
            sequence, (_, time_s, event) = events.popleft()
            due.append(Envelope(wire.boot, sequence, began_s + time_s, event))
        wire.send(Batch([each for each in due if isinstance(decode_event(each.event), ExitCrossed)]))
        assert not record(box.matcher, box.camera, Batch(due), wire.link._offsets_s)[0].refused
        for alert in Alert.objects.pending():
            box.matcher.refresh()
            rulings.judge_exit(alert.pk, box.matcher.leaver)
        rounds.go_round()


@pytest.mark.parametrize(
    ("moment", "before", "after"),
    [
        (datetime(2027, 6, 30, 23, tzinfo=UTC), "30 Jun, 23:59", "1 Jul, 00:00"),
        (datetime(2027, 3, 28, 1, tzinfo=UTC), "Mar, 00:59", "Mar, 02:00"),
        (datetime(2027, 10, 31, 1, tzinfo=UTC), "Oct, 01:59", "Oct, 01:00"),
    ],
    ids=["midnight", "clocks go forward", "clocks go back"],
)
def test_a_home_plays_on(client, manager, box, monkeypatch, caplog, moment, before, after):
    monkeypatch.setattr(server, "free_disk_bytes", lambda: 1 << 40)
    monkeypatch.setattr(rulings, "Now", timezone.now)  # The database's own clock cannot be moved.
    with held_time(monkeypatch, began := moment - timedelta(seconds=MOMENT_S)) as clock:
        client.force_login(manager)
        box.door(pk=DOOR, threshold=exit_threshold())
        enrol_from(enrolment(), ada := resident("Ada"), box.matcher.method, True)
        play(box, clock, manager)

        passages = Passage.objects.order_by("at").values_list("way", "alert__cancelled", "at")[:3]
        assert [(way, cancelled, (at - began).seconds // 15) for way, cancelled, at in passages] == [
            ("in", None, 0),
            ("out", True, 2),
            ("out", False, 4),
        ]
        (alert,) = Alert.objects.raised()
        assert (alert.announced, alert.late, alert.escalated_at) == ("unclaimed 0", False, None)
        assert (gaps_between(None), client.get("/health/").json()["ok"]) == ([], True)
        assert not [line for line in caplog.records if line.levelname == "ERROR"]

        board, history = client.get("/").text, client.get("/history/").text
        assert "MAY HAVE LEFT" in board
        assert set(re.findall(r"\d+ (?:h|min|days)\b[^<]* ago", board + history)) == {"1 min ago"}
        assert -1 < history.rfind(after) < history.find(before), "newest first, in the home's time"
        assert len(exported(client)) == Track.objects.count()
        assert client.get(reverse("resident", args=[ada.pk])).status_code == 200
