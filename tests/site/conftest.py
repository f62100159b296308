import itertools
import time
from contextlib import contextmanager
from datetime import date, timedelta
from uuid import uuid4

import pytest
import time_machine
from django.conf import settings
from django.utils import timezone

from analysis.methods import load_method
from capture.messages import (
    Batch,
    CameIn,
    Envelope,
    ExitCrossed,
    LookTaken,
    PackedLook,
    Position,
    TrackEnd,
    TrackStart,
    encode,
)
from care.alerts.announcing import announce
from care.alerts.sending import Senders
from care.cameras.configuration import issue_token
from care.doors.exits import commit_exits
from care.doors.rulings import judge_exit
from care.intake.events import open_batch
from care.intake.storing import record
from care.models import Alert, Camera, Door, Passage, Resident, Track, User
from care.naming.matching import Matcher
from care.residents.enrolment import enrol
from tests.scenery import looks_of

ADA, STRANGER = (4, 1.45), (3, 1.88)  # a seed and a stature
NOW = -1e6  # as an `ago_s`, wherever a test has moved the clock: ingest brings a time to come back to the present


class Box:
    """Stands where a camera's daemon and the queue would, and hands batches straight to a worker's code."""

    def __init__(self, name="Hall", method=None):
        self.camera = Camera(name=name, room=name)
        self.token = issue_token(self.camera)
        self.matcher = Matcher(load_method(method or settings.METHOD))
        self._boot, self._sequence, self._now_s = uuid4(), itertools.count(1), time.time()

    def envelope(self, event, ago_s=0):
        return Envelope(
            self._boot, next(self._sequence), self._now_s - ago_s, event if isinstance(event, bytes) else encode(event)
        )

    def track_envelopes(self, track, looks, ago_s=60):
        events = [TrackStart(track), *(LookTaken(track, PackedLook.of(look), (0, -0.8)) for look in looks)]
        events += [Position(track, (0.5, 3)), TrackEnd(track)]
        return [self.envelope(event, ago_s - number / 2) for number, event in enumerate(events)]

    def send(self, envelopes):
        return record(self.matcher, self.camera, Batch(envelopes), {self._boot: 0})[0]

    def sees(self, seed=1, stature_m=None, ago_s=60, **options):
        track = uuid4()
        self.send(self.track_envelopes(track, looks_of(seed, stature_m, **options), ago_s))
        return Track.objects.get(id=track)

    def enrols(self, name, person, ago_s=900, **facts):
        enrol(
            someone := resident(name, **facts), [self.sees(*person, ago_s=ago_s, enrolling=True)], somebody("manager")
        )
        return someone

    def door(self, **facts):
        facts = {"threshold": [[-1, 2], [1, 2]], "tested_at": timezone.now(), **facts}
        return Door.objects.get_or_create(camera=self.camera, name="the front door", defaults=facts)[0]

    def sees_visitor(self, *person):
        """Returns a later sighting of someone who was seen to come in."""
        self.sees_arrive(self.sees(*person or STRANGER, ago_s=600), ago_s=600)
        return self.sees(*person or STRANGER)

    def sees_arrive(self, track=None, ago_s=0):
        """Returns the passage."""
        id = track.id if track else uuid4()
        self.send([self.envelope(CameIn(id, self.door().pk), ago_s)])
        return Passage.objects.filter(track=id).latest("pk")

    def reports_exit(self, track=None, alone=True, ago_s=0):
        """Returns the alert as ingest leaves it. However slow this computer is, a worker will be in time."""
        passage = self.envelope(ExitCrossed(track.id if track else uuid4(), self.door().pk, alone), ago_s)
        (id,) = commit_exits(self.camera, open_batch([passage], {self._boot: 0}))
        Alert.objects.pending().filter(pk=id, kind="exit").update(raised_at=timezone.now() + timedelta(hours=1))
        return Alert.objects.get(pk=id)

    def sees_leave(self, track=None, alone=True, ago_s=0, worker=True, leaver=None):
        """Returns the alert, or None if a worker cancelled it. A `leaver` stands in for what the matcher finds."""
        alert = Alert.objects.filter(pk=(id := self.reports_exit(track, alone, ago_s).pk))
        if worker:
            self.matcher.refresh()
            judge_exit(id, (lambda track, roll: leaver) if leaver else self.matcher.leaver)
        alert.filter(kind="exit").update(raised_at=timezone.now())
        return alert.filter(cancelled=False).first()

    def settle(self):
        self.matcher.refresh()
        self.matcher.settle()


def resident(name, **facts):
    return Resident(name=name, basis="consent", given_by="Their attorney", review_on=date(2099, 1, 1), **facts)


def somebody(role):
    return User.objects.get_or_create(username=role, role=role)[0]


def sighting(room="Hall", ago_s=0, **facts):
    at = timezone.now() - timedelta(seconds=ago_s)
    certainty = "probably" if facts.get("resident") else "unidentified"
    return Track.objects.create(
        id=uuid4(), **{"room": room, "started_at": at, "seen_at": at, "certainty": certainty} | facts
    )


def send_all(senders=None):
    """Go the alarm's round until every attempt has ended."""
    senders = senders or Senders()
    announce()
    while senders.send_due() or senders.attempts:
        time.sleep(0.01)
    senders._availability.vouch([])  # Or its threads would outlive the test's broker.


@contextmanager
def later(**span):
    with time_machine.travel(timezone.now() + timedelta(**span)):
        yield


@pytest.fixture(autouse=True)
def _database(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def box():
    return Box()


@pytest.fixture
def manager(client):
    client.force_login(user := somebody("manager"))
    return user


@pytest.fixture
def carer(client):
    client.force_login(user := somebody("carer"))
    return user
