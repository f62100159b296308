"""A page in Chromium never goes quiet: not with the server gone, its login ended, or the news scrolled away."""

import re
from contextlib import contextmanager
from uuid import uuid4

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.sites import running
from capture.messages import ExitCrossed
from tests.support import eventually
from tests.system.driving import PASSWORD, Person, add_camera, box, deliver, log_in, stopped

HOME = """
from care.models import Resident
for name in ("manager", "carer"):
    User.objects.create_user(name, password={password!r}, role=name)
for number, name in enumerate("Ada Bert Cyril Dora Edith Frank Gwen Hugh Iris Jack Kit Lil Maud Rose".split(), 1):
    Resident.objects.create(name=name, room=str(number), may_leave_alone=name == "Hugh")
"""
COUNT_NOTES = """
window.notes = 0;
window.OscillatorNode = class extends OscillatorNode { start(at) { notes++; super.start(at); } };
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("pages"), "up", env={"REIDWEB_WORKERS": "1"}) as site:
        site.run("shell", "--command", HOME.format(password=PASSWORD))
        yield site


@contextmanager
def down(site):
    """The supervisor is held, or it would start the web process again at once."""
    (web,) = site.processes("uvicorn")
    with stopped([web.parent()]):
        web.kill()
        eventually(lambda: web.status() == psutil.STATUS_ZOMBIE)
        yield


def tap(page, name):
    """By key, since a click that does not wait is not tried again if a banner has moved the button."""
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.press(
        "Enter", no_wait_after=True
    )


def stays(page):
    for banner in ("#unanswered", "#not-live"):
        expect(page.locator(banner)).to_be_visible()


def test_with_the_server_down_or_hung_a_tap_leaves_the_page_as_it_was(site, browsers, tmp_path):
    with browsers("desk", 390) as page:
        manager, login = Person(page, tmp_path), page.context.new_page()
        login.goto(site.address)
        login.get_by_label("Username").fill("manager")
        login.get_by_label("Password").fill(PASSWORD)
        with down(site):
            tap(login, "Log in")
            stays(login)
        expect(login.locator("#not-live")).to_be_hidden()
        tap(login, "Log in")
        login.get_by_role("button", name="Log out").wait_for()
        login.close()

        page.goto(f"{site.address}manage/tokens/")
        manager.fills({"Which system it is for": "Care plans"})
        with stopped(site.processes("uvicorn")):  # Tapped at once, while the page still thinks that it is live.
            tap(page, "Add")
            stays(page)
        expect(page.locator("#not-live")).to_be_hidden()

        with down(site):
            expect(page).to_have_title(re.compile("^NOT LIVE"))
            for name in ("Add", "Board", "Log out"):
                tap(page, name)
                stays(page)
            manager.sees("Your last tap got no answer")
        expect(page.locator("#not-live")).to_be_hidden()

        expect(page.get_by_label("Which system it is for")).to_have_value("Care plans")
        manager.taps("Add")  # The server may have had the first tap, when it woke.
        token = page.locator("#token").inner_text()
        page.reload()
        expect(page.locator("#token")).to_have_text(token)
        assert site.query("SELECT name FROM care_apitoken") == [("Care plans",)]


def test_an_error_page_sounds_and_goes_back_to_the_board(site, page):
    page.add_init_script(COUNT_NOTES)
    log_in(page, site.address, "manager")
    site.query("ALTER TABLE care_apitoken RENAME TO lost")
    try:
        page.goto(f"{site.address}manage/tokens/")
        expect(page.locator("#not-live")).to_be_visible()
        page.wait_for_function("() => notes > 0")
    finally:
        site.query("ALTER TABLE lost RENAME TO care_apitoken")
    expect(page.get_by_role("heading", name="Last seen")).to_be_visible()


def test_a_page_whose_login_is_ended_says_so_loudly_and_shows_nobody(site, browsers, tmp_path):
    with browsers("desk") as desk, browsers("phone", 390) as phone:
        desk.add_init_script(COUNT_NOTES)
        for page in (desk, phone):
            log_in(page, site.address, "manager")
        phone.goto(f"{site.address}password/")
        new = {"Old password": PASSWORD, "New password": PASSWORD, "New password confirmation": PASSWORD}
        Person(phone, tmp_path).fills(new)
        phone.get_by_role("button", name="Change it").dblclick(delay=50)
        expect(phone.get_by_text("Your password is changed")).to_be_visible()

        Person(desk, tmp_path).sees("This page no longer shows or sounds alerts")
        expect(desk).to_have_title(re.compile("^LOGGED OUT"))
        assert "Edith" not in desk.content()
        notes = desk.evaluate("notes")
        desk.wait_for_function(f"() => notes > {notes}")

        log_in(desk.context.new_page(), site.address, "carer")
        expect(desk.get_by_role("link", name="Edith", exact=True)).to_be_visible()


def test_a_live_page_tells_a_repeat_from_a_new_tap(site, page):
    log_in(page, site.address, "carer")
    page.get_by_role("link", name="Ada", exact=True).click()
    for name in ("Snooze their", "End the snooze", "Snooze their", "End the snooze"):
        page.get_by_role("button", name=name).click()

    token = page.locator("#actions [name=csrfmiddlewaretoken]")
    expect(page.get_by_role("button", name="Snooze their")).to_be_visible()
    came_with = token.input_value()
    site.query("UPDATE care_resident SET snoozed_until = now() + '15 min' WHERE name = 'Ada'")
    expect(page.get_by_role("button", name="End the snooze")).to_be_visible()
    assert token.input_value() == came_with


def test_a_new_exit_is_in_sight_on_a_scrolled_phone_and_she_may_leave_alone(site, browsers, tmp_path):
    with browsers("phone", 390, color_scheme="dark") as phone, box(site, add_camera(site, "Hall"), now_s=0) as link:
        carer, cards = Person(phone, tmp_path), phone.locator(".resident:visible h2 a")
        log_in(phone, site.address, "carer")
        for typed, found in (("4", ["Dora"]), ("room 14", ["Rose"]), ("ro", ["Rose"]), ("", None)):
            phone.get_by_role("searchbox").fill(typed)
            expect(cards).to_have_text(found) if found else expect(cards).to_have_count(14)
        cards.last.scroll_into_view_if_needed()

        ((door,),) = site.query(
            "INSERT INTO care_door (camera_id, name, threshold, for_anyone, tested_at) SELECT id, 'the front door',"
            " '[[-1, 2], [1, 2]]', 'never', now() FROM care_camera WHERE name = 'Hall' RETURNING id"
        )
        deliver(link, [link.wrap(ExitCrossed(uuid4(), door, True))])
        headline = phone.get_by_role("button", name="Someone left by the front door")
        expect(headline).to_be_in_viewport(ratio=1)
        expect(phone).to_have_title(re.compile("^⚠ Someone left by the front door"))
        carer.sees("Last seen")
        headline.click()
        expect(phone.get_by_role("button", name="I'll go").first).to_be_in_viewport()
        carer.sees("Last seen")

        carer.taps("Open")
        phone.get_by_role("radio", name="They may leave alone").check()
        phone.locator("#id_resident").select_option(label="Hugh")
        carer.sees("Record the outcome")
        carer.taps("Resolve")
        carer.sees("Recorded: They may leave alone")
        expect(phone).not_to_have_title(re.compile("Someone left"))
