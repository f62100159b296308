import itertools
import time
from datetime import date
from uuid import uuid4

import pytest
from django.conf import settings

from analysis.methods import load_method
from capture.messages import Batch, Envelope, LookTaken, PackedLook, Position, TrackEnd, TrackStart, encode
from care.cameras import issue_token
from care.matching import Matcher
from care.models import Camera, Resident, Track, User
from care.recording import record
from tests.scenery import looks_of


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
        events = [TrackStart(track), *(LookTaken(track, PackedLook.of(look)) for look in looks)]
        events += [Position(track, (0.5, 3)), TrackEnd(track)]
        return [self.envelope(event, ago_s - number / 2) for number, event in enumerate(events)]

    def send(self, envelopes):
        return record(self.matcher, self.camera, Batch(envelopes), {self._boot: 0})[0]

    def sees(self, seed=1, stature_m=None, ago_s=60, **options):
        track = uuid4()
        self.send(self.track_envelopes(track, looks_of(seed, stature_m, **options), ago_s))
        return Track.objects.get(id=track)


def resident(name):
    return Resident(name=name, basis="consent", given_by=name, review_on=date(2099, 1, 1))


@pytest.fixture(autouse=True)
def _database(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def box():
    return Box()


@pytest.fixture
def manager(client):
    user = User.objects.create(username="manager", role="manager")
    client.force_login(user)
    return user
