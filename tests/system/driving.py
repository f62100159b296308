"""Ways to act on a running site: as a person, as a camera's box, and as bad luck."""

import itertools
import os
import subprocess
from contextlib import contextmanager, suppress
from uuid import uuid4

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from websockets.sync.client import connect

from benchmarks.sites import REIDWEB
from capture.messages import (
    PROTOCOL,
    Batch,
    Envelope,
    Hello,
    LookTaken,
    PackedLook,
    Position,
    Receipt,
    TrackEnd,
    TrackStart,
    decode_downward,
    encode,
)
from care.tokens import token_hash
from tests.scenery import looks_of

PASSWORD = "a long test phrase"
WORKER = "--pool=solo"  # a word in the command of a Celery worker, and of no other process


class Person:
    """Someone at a browser. Each page that they look at is checked for accessibility, and must fit their screen."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder

    def taps(self, *names):
        for name in names:
            either = self.page.get_by_role("button", name=name).or_(self.page.get_by_role("link", name=name))
            either.first.click()

    def fills(self, answers):
        for label, value in answers.items():
            field = self.page.get_by_label(label, exact=True).locator("visible=true")
            field.select_option(label=value) if field.evaluate("e => e.tagName") == "SELECT" else field.fill(value)

    def sees(self, words):
        expect(self.page.get_by_text(words).locator("visible=true").first).to_be_visible()
        found = Axe().run(self.page).response["violations"]
        assert [
            (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        self.page.screenshot(path=self._folder / f"{len(list(self._folder.glob('*.png'))):02}.png")


def log_in(page, address, username, password=PASSWORD):
    page.goto(address)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("button", name="Log out").wait_for()


def add_camera(site, name=None):
    """Returns its token. It is quicker than the command."""
    name, token = name or f"camera {uuid4().hex[:8]}", f"{uuid4().hex}.{uuid4().hex}"
    columns = (
        "name, room, uuid, token_hash, masks, presence_only, colour_pictures, simulated, retired, reported_fault, fps"
    )
    values = "%s, %s, gen_random_uuid(), %s, '[]', false, false, false, false, '', 0"
    site.query(f"INSERT INTO care_camera ({columns}) VALUES ({values})", name, name, token_hash(token))
    return token


@contextmanager
def daemon(token, *options):
    process = subprocess.Popen([*REIDWEB, "capture", *options], env=os.environ | {"REIDWEB_TOKEN": token})
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def socket(site, path, **headers):
    address = site.address.replace("http", "ws") + path
    return connect(address, additional_headers=headers, proxy=None, open_timeout=60, max_queue=None)


@contextmanager
def box(site, token=None, now_s=1000):
    boot, numbers = uuid4(), itertools.count()
    with socket(site, "ingest/", Authorization=f"Bearer {token or add_camera(site)}") as link:
        link.send(encode(Hello(PROTOCOL, boot, {boot: now_s})))
        link.recv(60)
        link.wrap = lambda event, time_s=now_s: Envelope(boot, next(numbers), time_s, encode(event))
        yield link


def deliver(link, envelopes, size=64):
    """As a box does: send again whatever is not acknowledged."""
    while envelopes:
        for start in range(0, len(envelopes), size):
            link.send(encode(Batch(envelopes[start : start + size])))
        with suppress(TimeoutError):
            while envelopes:
                if isinstance(receipt := decode_downward(link.recv(10)), Receipt):
                    assert not receipt.refused
                    envelopes = [envelope for envelope in envelopes if envelope.key not in receipt.committed]


def visit(link, track, *person):
    looks = [LookTaken(track, PackedLook.of(look)) for look in looks_of(*person)]
    events = [TrackStart(track), *looks, *(Position(track, (0, n)) for n in range(4)), TrackEnd(track)]
    return [link.wrap(event, 900 + number) for number, event in enumerate(events)]


def enrol(site, name, *person):
    """Returns the sighting."""
    with box(site) as link:
        deliver(link, visit(link, track := uuid4(), *person))
    site.run(
        "shell",
        "--command",
        "from care import demo; from care.residents import enrolment;"
        f"manager = User.objects.create(username='{track}');"
        f"enrolment.enrol(demo.consenting({name!r}), [Track(id='{track}')], manager)",
    )
    return track


@contextmanager
def stopped(processes):
    assert processes
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()
