"""Who may use each address. A new one fails here until it is listed."""

import re
from copy import deepcopy
from uuid import uuid4

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from care.access import new_setup_code
from care.alerts.duty import devices_on_duty
from care.models import AuditEntry, User
from reidweb.urls import socket_patterns, urlpatterns
from tests.site.browsing import Page
from tests.site.conftest import later, somebody

ROLES = {"carer", "manager", "installer"}
PAGES = [
    (
        {"nobody", *ROLES},
        "login set_up alive "
        "health_endpoint phone authority service_worker acknowledge api openapi api_call api_opening",
    ),
    (ROLES, "board notices duty logout password"),
    (
        {"carer", "manager"},
        "rooms alerts alert act_on_alert desk history sighting correct track_picture look_picture "
        "resident seen away snooze find sheet photograph is_back who_came_in garden_timer questions answer",
    ),
    (
        {"installer", "manager"},
        "cameras add_camera camera_setup camera_token remove_camera exit health channels channel",
    ),
    ({"installer", "manager"}, "way_out flip_exit exit_walk"),
    ({"installer", "manager"}, "edit_channel remove_channel own_walk"),
    (
        {"manager"},
        "camera camera_colour history_csv residents add_resident import_residents edit_resident export_resident "
        "add_guest make_staff make_resident enrolment_picture remove_enrolment "
        "erase_resident enrol guide enrol_recording enrol_sighting this_is_me manage settings holds release_hold "
        "api_tokens revoke_api_token audit audit_csv users edit_user user_password",
    ),
]
ALLOWED = {name: who for who, names in PAGES for name in names.split()}
PASSWORD = "a long test phrase"


def url_of(pattern):
    samples = {"int": "999999", "uuid": str(uuid4()), "slug": "residents"}
    return "/" + re.sub(r"<(\w+):\w+>", lambda found: samples[found[1]], str(pattern.pattern))


@pytest.mark.parametrize("role", ["nobody", *sorted(ROLES)])
def test_every_page_is_open_to_those_it_is_for_and_to_no_others(client, role):
    assert {pattern.name for pattern in urlpatterns} == ALLOWED.keys()
    for pattern in urlpatterns:
        for request in (client.get, client.post):
            if role != "nobody":
                client.force_login(somebody(role))
            response = request(url_of(pattern))
            refused = response.status_code == 403 or "?next=" in response.headers.get("Location", "")
            assert refused == (role not in ALLOWED[pattern.name]), pattern.name
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_every_socket_is_among_those_that_are_tried_on_a_running_site():
    from tests.system.test_sockets import SOCKETS

    assert [str(pattern.pattern) for pattern in socket_patterns] == list(SOCKETS)


def test_an_installer_sees_no_resident_on_any_page(client, box):
    box.sees_leave(box.enrols("Ada Quill", (1, 1.52)).tracks.get())
    client.force_login(somebody("installer"))
    for url in ("/", "/notices/", "/system/", reverse("camera_setup", args=[box.camera.pk])):
        page = client.get(url, follow=True)
        assert page.status_code == 200
        assert "Quill" not in page.text
        assert "/sightings/" not in page.text


def test_the_first_manager_needs_the_code_and_it_works_once(client):
    form = {"home": "Test House", "username": "first", "password1": PASSWORD, "password2": PASSWORD, "contact": "Nurse"}
    assert client.get("/", follow=True).request["PATH_INFO"] == "/set-up/"
    assert "not the code" in client.post("/set-up/", form | {"code": "-"}).text  # before any code exists
    code = new_setup_code()
    assert "not the code" in client.post("/set-up/", form | {"code": "AAAA-AAAA-AAAA"}).text

    client.post("/set-up/", form | {"code": f" {code.lower()} "})
    client.post("/set-up/", form | {"code": code, "username": "second"})

    assert list(User.objects.values_list("username", "role")) == [("first", "manager")]


def test_guessing_locks_a_login_for_five_minutes_and_no_other(client):
    def logs_in(name, password=PASSWORD):
        return client.post("/login/", {"username": name, "password": password}).status_code == 302

    for name in ("night", "day"):
        User.objects.create_user(name, password=PASSWORD)
    for guess in range(6):
        assert not logs_in("night", f"guess {guess}")

    assert (logs_in("night"), logs_in("day")) == (False, True)
    with later(minutes=6):
        assert logs_in("night")


def test_a_reread_that_crosses_a_change_of_password_leaves_the_new_cookie(client, settings):
    client.force_login(User.objects.create_user("night", password=PASSWORD))
    (reread := Client()).cookies = deepcopy(client.cookies)
    client.post("/password/", dict.fromkeys(("old_password", "new_password1", "new_password2"), PASSWORD))

    late = reread.get("/notices/")
    assert (late.status_code, settings.SESSION_COOKIE_NAME in late.cookies) == (302, False)
    assert client.get("/notices/").status_code == 200


def test_a_new_password_lifts_a_lockout(client, manager):
    night, phone = User.objects.create_user("night"), Client()
    for guess in range(6):
        refusal = phone.post("/login/", {"username": "night", "password": f"guess {guess}"})
    assert "Too many tries" in refusal.text

    client.post(reverse("user_password", args=[night.pk]), {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert phone.post("/login/", {"username": "night", "password": PASSWORD}).url == "/"


def test_enabling_a_login_again_revives_neither_its_sessions_nor_its_duty(client, manager):
    night, desk = User.objects.create_user("night", password=PASSWORD), Client()
    desk.force_login(night)
    desk.post(reverse("duty"), {"as": "desk"})
    assert devices_on_duty()
    for may_log_in in ({}, {"is_active": "on"}):
        client.post(reverse("edit_user", args=[night.pk]), {"role": "carer", **may_log_in})

    assert "Alerts do not show or sound here" in desk.get("/", follow=True).text
    assert not devices_on_duty()
    assert "Last seen" in desk.post("/login/", {"username": "night", "password": PASSWORD}, follow=True).text


def test_logging_in_after_a_refused_tap_leads_to_the_board(client):
    User.objects.create_user("night", password=PASSWORD)
    login = Page(client.post(reverse("logout"), follow=True))
    assert "Last seen" in login.button("Log in").tap(client, username="night", password=PASSWORD).text


def test_the_last_manager_cannot_lock_themselves_out(client, manager):
    assert "another manager" in client.post(reverse("edit_user", args=[manager.pk]), {"role": "carer"}).text
    assert User.objects.get().is_manager


def test_views_exports_and_changes_are_audited_and_a_live_page_is_noted_once(client, manager, box):
    ada = box.enrols("Ada", (1, 1.52))
    for _ in range(3):
        client.get(reverse("resident", args=[ada.pk]))
    client.get(f"/history.csv?resident={ada.pk}")
    client.post(reverse("snooze", args=[ada.pk]))

    actions = [entry.action for entry in AuditEntry.objects.filter(who="manager", resident=ada).order_by("pk")]
    assert actions[1:] == ["Enrolled", "Viewed a resident's page", "Exported the history", actions[-1]]
    assert "Snoozed" in actions[-1]
    assert "Exported the history" in client.get(f"/manage/audit/?resident={ada.pk}").text


def test_the_migrations_are_up_to_date():
    call_command("makemigrations", "--check", "--dry-run")
