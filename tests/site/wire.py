"""A box's end of the real ingest, with the time in the test's hands."""

import time
from contextlib import contextmanager
from dataclasses import astuple
from uuid import uuid4

import time_machine
from django.utils import timezone

from analysis.geometry import Floor
from capture.messages import PROTOCOL, Heartbeat, Hello, decode_downward, encode
from care.intake.ingest import Link
from care.models import Site

HUNG = astuple(Floor.seen_from(2.2, 20))
VIEW = (0.82, 1.09, 0.5, 0.5)
TIMED = "intake.clock", "intake.heartbeats", "intake.ingest", "alerts.alarm", "alerts.faults", "health.outside"


class Time:
    """The monotonic clocks of the server and its boxes, and the server's time of day."""

    def __init__(self, traveller):
        self.now_s, self._traveller = 1000.0, traveller

    def monotonic(self):
        return self.now_s

    def time(self):
        return time.time()

    def passes(self, seconds):
        self.now_s += seconds
        self._traveller.shift(seconds)

    def is_set_by(self, seconds):
        self._traveller.shift(seconds)


@contextmanager
def held_time(monkeypatch, start=None):
    with time_machine.travel(start or timezone.now(), tick=False) as traveller:
        held = Time(traveller)
        for module in TIMED:
            monkeypatch.setattr(f"care.{module}.time", held)
        yield held


def server_shows_life():
    Site.set(**dict.fromkeys(["web_at", "pulse_at", "alarm_at"], timezone.now()))


class Wire:
    def __init__(self, token, clock, boot=None):
        self.link, self.boot, self._clock = Link.authenticate(token), boot or uuid4(), clock
        self.says = {"fault": "", "fps": 15, "floor": HUNG, "view": VIEW, "dropped": 0, "doors": {}}
        self.send(Hello(PROTOCOL, self.boot, {self.boot: clock.now_s}))

    def send(self, message):
        for reply in self.link.receive(encode(message)).replies:
            self.settings = decode_downward(reply)

    def beat(self, late_s=0, **news):
        self.says |= news
        self.send(Heartbeat(self._clock.now_s - late_s, **self.says))
