"""Every button of the product, found by following links in a home where everything is going on at once."""

import io
import re
import zipfile
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import astuple, replace
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
import time_machine
from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.models import F
from django.urls import Resolver404, resolve
from django.utils import timezone

from analysis.exit_rule import Leaver
from analysis.geometry import Floor
from care import access
from care.alerts.announcing import announce
from care.cameras import masks
from care.doors import outings
from care.models import (
    Alert,
    ApiToken,
    Camera,
    Channel,
    Device,
    Door,
    Hold,
    Outing,
    Passage,
    Question,
    Resident,
    Submission,
)
from care.naming import corrections
from reidweb.urls import urlpatterns
from tests.site.browsing import Page
from tests.site.conftest import ADA, STRANGER, Box, resident, sighting, somebody


def zipped(names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "{}")
    return file.getvalue()


PASSWORD = "a long test phrase"
TYPED = {
    "exit-ends": "40,70 60,70",
    "corners": "1,1 9,1 9,9",
    "url": "ntfy://localhost/topic",
    "address": "http://localhost/other",
    "heartbeat_url": "http://localhost/beat",
    "since": "2026-01-01T10:00",
    "until": "2026-01-02T10:00",
    "file": ("list.csv", b"Name\nNew Person\n"),
    "recording": ("walk.zip", zipped(["camera.json", "depth/1.png"])),
    "ends_on": f"{timezone.localdate() + timedelta(days=90)}",
    "sighting_days": 3,
    "new_password1": "another long phrase",
    "new_password2": "another long phrase",
}
# The second tap is a second thing, from someone who meant it. It may add rows, and change none.
ADDS = {"add_resident", "enrol_sighting", "erase_resident", "holds", "import_residents", "seen", "this_is_me"}
# A second test or password takes the place of the first, as its person expects.
REPLACES = {"channel", "user_password"}
# No link leads to these, and they are not forms of a page that is logged in.
UNLINKED = """
    acknowledge alive api_call api_opening audit_csv authority desk enrolment_picture health_endpoint history_csv login
    look_picture notices photograph service_worker set_up track_picture way_out
"""
ONE_OF_MANY = {
    "alert",
    "answer",
    "away",
    "correct",
    "flip_exit",
    "seen",
    "who_came_in",
}  # buttons that differ in their value
SEND_NOTHING = {"Show", "Export CSV", "Log in"}


@pytest.fixture
def home(client, box, settings):
    settings.DEMO_OWN_NAME = "Me"
    manager, now = somebody("manager"), timezone.now()
    manager.set_password(PASSWORD)
    manager.save()
    somebody("carer")

    garden = Box("Lounge")
    garden.door(garden_minutes=10)
    Camera.objects.update(floor=astuple(Floor.seen_from(2.2, 20)), view=[0.82, 1.09, 0.5, 0.5], fps=15)
    Camera.objects.filter(name="Lounge").update(colour_pictures=True)
    box.camera.refresh_from_db()
    for left in (0.1, 0.8):
        masks.add(box.camera, [[left, 0], [left + 0.1, 0], [left, 0.1]])

    ada = box.enrols("Ada", ADA)
    bert = Resident.objects.create(name="Bert", snoozed_until=now + timedelta(minutes=9))
    cyril = Resident.objects.create(name="Cyril")
    resident("Sam", staff=True).save()
    consent = {"basis": "consent", "given_by": "Vi", "review_on": (last_day := timezone.localdate() + timedelta(9))}
    Resident.objects.create(name="Vi", staff=True, guest="visitor", ends_on=last_day, **consent)
    outings.sign_out(cyril, outings.Plan(now + timedelta(hours=2), "Jo", ""), manager, outings.stage(None))
    Outing.objects.update(asked_at=now)

    box.sees(*ADA, ago_s=300)
    corrections.deny(box.sees(*STRANGER, ago_s=20), ada, manager)
    box.sees_arrive(box.sees(*STRANGER, ago_s=10), ago_s=10)
    Passage.objects.update(may_be=[bert.pk, cyril.pk])
    box.sees_leave(box.sees(*ADA, ago_s=200), ago_s=190)
    Door.objects.filter(camera=box.camera).update(tested_at=None)
    box.sees_leave(box.sees(*STRANGER, ago_s=5), worker=False)
    garden.sees_leave(garden.sees(*STRANGER, ago_s=5), leaver=Leaver({bert.pk: 1}))
    announce()
    Alert.objects.filter(kind="exit").update(raised_at=F("at"))  # However slow this computer is, it was prompt.

    for place, doubts in enumerate(({}, {each.pk: ["unlike", None] for each in (ada, bert, cyril)})):
        unnamed = sighting(occupant=place + 1, ended=True)
        Question.objects.create(
            occupant=place + 1, place=place, track=unnamed, likeliest=[bert.pk] * place, doubts=doubts
        )

    Channel.objects.create(name="Nurse call", kind="webhook", url="http://localhost/hook")
    Hold.objects.create(reason="A fall", since=now - timedelta(days=2), until=now - timedelta(days=1))
    access.issue_api_token(ApiToken(name="Care plans"))
    phone = {"subscription": {"endpoint": "http://localhost/"}, "reached_at": now}
    device = Device.objects.create(key=uuid4(), user=manager, on_duty_until=now + timedelta(hours=1), **phone)
    client.force_login(manager)
    (session := client.session)["device"] = str(device.key)
    session.save()


@pytest.fixture
def clock(home):
    """It stands still between one button's taps, so that the time of the second is no change."""
    with time_machine.travel(timezone.now(), tick=False) as clock:
        yield clock


def rows():
    """Every stored row, as (table, key): its contents."""
    queries = [
        f"SELECT '{model.__name__}', ({', '.join(key.column for key in model._meta.pk_fields)})::text,"
        " md5((to_jsonb(t) - 'gallery_revision')::text)"  # That only tells workers to read again.
        f" FROM {model._meta.db_table} t"
        for model in apps.get_app_config("care").get_models()
        if model is not Submission
    ]
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(queries))
        return {(table, key): contents for table, key, contents in cursor.fetchall()}


def changes(before):
    """As (table, what happened), but for the audit trail."""
    now = rows()
    differing = {row for row, _ in before.items() ^ now.items() if row[0] != "AuditEntry"}
    return {(row[0], "added" if row not in before else "changed" if row in now else "deleted") for row in differing}


@contextmanager
def undone(client):
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    client.cookies = cookies


def name_of(address):
    try:
        return resolve(urlsplit(address).path).url_name
    except Resolver404:
        return None


def filled_in(button):
    """Something new in each field."""
    typed, editing = {}, button.words == "Save"
    for each in reversed(button.form):
        if each.kind in ("hidden", "submit", "button") or not each.name:
            continue
        if each.name in TYPED:
            typed[each.name] = TYPED[each.name]
        elif each.kind == "radio":
            typed[each.name] = each.value
        elif each.kind == "checkbox" and (editing or "required" in each.attributes) and "photo" not in each.name:
            typed[each.name] = None if each.sent() else "on"
        elif each.kind == "select" and not each.sent() and len(each.options) > 1:
            typed[each.name] = each.options[1].value
        elif each.kind in ("text", "textarea", "password", "number", "date", "time"):
            samples = {"password": PASSWORD, "number": 25, "date": "2098-01-01", "time": each.value[:3] + "05"}
            typed[each.name] = samples.get(each.kind, "Typed")
    if name_of(button.action) == "enrol_sighting":
        del typed["resident"]
    if editing and any(each.name == "away_until" for each in button.form):
        typed["away_until"] = f"{timezone.localtime() + timedelta(days=2):%Y-%m-%dT%H:%M}"
    return typed


def from_another_page(button):
    """As shown in another tab at the same moment."""
    token = {"name": "csrfmiddlewaretoken", "type": "hidden", "value": uuid4().hex}
    return replace(
        button, form=[replace(each, attributes=token) if each.name == token["name"] else each for each in button.form]
    )


class Walk:
    """Gathers buttons, and what each does. Those that differ only in whom or what they name are one."""

    def __init__(self, client, clock):
        self.client, self.clock, self.faults = client, clock, []
        self.reached, self.words, self.effects = set(), set(), []
        self.visited, self._known = set(), set()

    def visit(self, address):
        """Returns the new buttons there, and wherever its links lead."""
        # Of a page's queries, only that which chooses a sighting to enrol from leads to another form.
        path, _, query = address.partition("?")
        if (key := (path, "track=" in query)) in self.visited or not (address.startswith("/") and name_of(address)):
            return []
        self.visited.add(key)
        self.reached.add(name_of(address))
        page = self._read(self.client.get(address, follow=True))
        return self._new(page) + [button for link in page.links for button in self.visit(link)] if page else []

    def try_out(self, button):
        """Then those that it leads to, such as a confirmation or Undo."""
        typed, name = filled_in(button), name_of(button.action)
        self.clock.shift(0.01)
        with undone(self.client):
            before = rows()
            page = self._read(button.tap(self.client, **typed))
            effect, further, before = changes(before), self._new(page) if page else [], rows()
            self.effects.append((button, typed, effect))
            if page and not effect and not further:
                self.fault(button, "did nothing, so this test does not know how to fill it in", complaints(page))

            button.tap(self.client, follow=False, **typed)
            if rows() != before:
                self.fault(button, "acted again when it was sent twice", changes(before))

            with undone(self.client):
                from_another_page(button).tap(self.client, follow=False, **typed)
                harm = {each for each in changes(before) if each[1] != "added" or name not in ADDS}
                if harm and name not in REPLACES:
                    self.fault(button, "acted again from a page that was opened before the first tap", harm)
            for each in further:
                self.try_out(each)

    def fault(self, button, what, evidence):
        self.faults.append(f"“{button.words}” at {name_of(button.action)} {what}: {evidence}")

    def _read(self, response):
        assert response.status_code == 200, response.wsgi_request.path
        return Page(response) if "html" in response.headers["Content-Type"] else None

    def _new(self, page):
        found = []
        for button in page.buttons:
            name, control = name_of(button.action), button.control
            if name == "login":
                continue
            self.reached.add(name)
            self.words.add(button.words)
            words = button.words if not control.value else control.value * (name not in ONE_OF_MANY)
            if (key := (name, control.name, len(button.form), words)) not in self._known:
                self._known.add(key)
                found.append(button)
        return found


def complaints(page):
    return re.findall(r'(?:errorlist[^>]*><li>|banner row \w+" role="status"><span class="grow">)([^<]+)', page.text)


def written_buttons():
    """How the words begin of each that sends a form."""
    templates = "".join(path.read_text() for path in settings.TEMPLATES[0]["DIRS"][0].rglob("*.html"))
    return {words.strip() for words in re.findall(r'<button(?![^>]*type="button")[^>]*>([^<{]+)', templates)}


def test_every_form_acts_once_and_does_no_harm_from_an_old_page(client, clock):
    walk = Walk(client, clock)
    buttons = walk.visit("/")
    with undone(client):
        client.force_login(somebody("installer"))
        walk.visited.clear()
        for button in walk.visit("/"):
            walk.try_out(button)
    for button in buttons:
        walk.try_out(button)

    # An edit page that is saved untouched takes back nothing that any other button has done.
    edits = [(button, {table for table, _ in effect}) for button, _, effect in walk.effects if button.words == "Save"]
    for button, typed, effect in walk.effects:
        if stale := [edit for edit, tables in edits if tables & {table for table, _ in effect}]:
            with undone(client):
                from_another_page(button).tap(client, follow=False, **typed)
                for edit in stale:
                    before = rows()
                    from_another_page(edit).tap(client, follow=False)
                    if harm := changes(before):
                        walk.fault(edit, f"took back what “{button.words}” had done", harm)

    # Whatever has been done or removed meanwhile, a tap ends on a page that can ring.
    staying = [each for each in walk.effects if name_of(each[0].action) not in ("logout", "password", "user_password")]
    for order in (staying, staying[::-1]):
        with undone(client):
            for button, typed, _ in order:
                answer = from_another_page(button).tap(client, **typed)
                if "html" in answer["Content-Type"] and "sound.js" not in answer.text:
                    walk.fault(button, "led nowhere from an old page", (answer.status_code, answer.wsgi_request.path))

    unreached = {pattern.name for pattern in urlpatterns} - walk.reached - set(UNLINKED.split())
    unfound = {each for each in written_buttons() - SEND_NOTHING if not any(w.startswith(each) for w in walk.words)}
    walk.faults += [f"{each} was never reached: give `home` whatever shows it" for each in unreached | unfound]
    assert not walk.faults, "\n".join(walk.faults)
