"""A form is acted on once, however it comes to be sent again."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.sessions.middleware import SessionMiddleware
from django.db import connection
from django.test import Client
from django.urls import reverse

from care import access
from care.models import ApiToken, Resident, Submission
from tests.site.browsing import Page, opened
from tests.site.conftest import later, somebody
from tests.support import eventually


def shown_token(response):
    return re.search(r'id="token">(.+?)<', response.text)[1]


@pytest.mark.django_db(transaction=True)
def test_a_second_tap_waits_for_the_first_and_shows_the_same_secret(client, manager, monkeypatch):
    add, issue, inside = opened(client, "/manage/tokens/").button("Add"), access.issue_api_token, threading.Event()

    def someone_waits():
        with connection.cursor() as cursor:
            return cursor.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted").fetchone()

    def issue_slowly(holder):
        inside.set()
        eventually(someone_waits)
        return issue(holder)

    def tap():
        (browser := Client()).cookies = client.cookies
        try:
            return shown_token(add.tap(browser, name="Care plans"))
        finally:
            connection.close()

    monkeypatch.setattr(access, "issue_api_token", issue_slowly)
    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(tap)
        assert inside.wait(60)
        second = threads.submit(tap)

    assert first.result() == second.result()
    assert access.api_token_holder(first.result()) == ApiToken.objects.get()


def test_a_reload_shows_a_secret_again_for_ten_minutes_and_never_makes_another(client, manager):
    add = opened(client, "/manage/tokens/").button("Add")
    token = shown_token(add.tap(client, name="Care plans"))
    assert shown_token(add.tap(client, name="Care plans")) == token
    assert token.encode() not in bytes(Submission.objects.get().answer)

    ApiToken.objects.all().delete()
    with later(minutes=11):
        Submission.forget_old()
        page = add.tap(client, name="Care plans").text
    assert "not done a second time" in page
    assert token not in page
    assert not ApiToken.objects.exists()


def test_going_back_and_typing_something_else_is_another_action(client, manager):
    add = opened(client, "/manage/tokens/").button("Add")
    for name in ("Care plans", "Nurse call", "Care plans"):
        add.tap(client, name=name)
    assert ApiToken.objects.count() == 2


def test_another_file_from_the_same_page_is_another_action(client, manager):
    preview = opened(client, reverse("import_residents")).button("Preview")
    for name in ("Ada Quill", "Bert Hale"):
        assert name in preview.tap(client, file=("list.csv", f"Name\n{name}\n".encode())).text


def test_one_button_can_be_used_again_from_the_page_that_it_led_to(client, carer):
    ada = Resident.objects.create(name="Ada")
    page = opened(client, reverse("resident", args=[ada.pk]))
    for words, snoozed in (("Snooze", True), ("End the snooze", False), ("Snooze", True)):
        page = Page(page.button(words).tap(client))
        assert Resident.objects.get().snoozed == snoozed


def test_a_repeat_that_may_be_meant_is_never_dropped_in_silence(client, carer):
    ada = Resident.objects.create(name="Ada")
    snooze = opened(client, reverse("resident", args=[ada.pk])).button("Snooze")
    snooze.tap(client)
    Resident.objects.update(snoozed_until=None)

    with later(minutes=1):
        page = Page(snooze.tap(client))
        assert "not done a second time" in page.text
        assert not Resident.objects.get().snoozed
        page.button("Snooze").tap(client)
        assert Resident.objects.get().snoozed


def test_a_second_tap_gets_the_message_of_a_first_that_the_browser_hung_up_on(client, manager, monkeypatch):
    save = opened(client, reverse("settings")).button("Save")
    with monkeypatch.context() as hung_up:
        hung_up.setattr(SessionMiddleware, "process_response", lambda self, request, response: response)
        save.tap(client, follow=False, name="Test House")
    assert save.tap(client, name="Test House").text.count("Saved.") == 1


def test_an_action_that_failed_can_be_sent_again(client, manager, monkeypatch):
    add = opened(client, "/manage/tokens/").button("Add")
    with monkeypatch.context() as broken:
        broken.setattr(access, "issue_api_token", lambda holder: 1 / 0)
        client.raise_request_exception = False
        assert "could not show this page" in add.tap(client, name="Care plans").text
    assert access.api_token_holder(shown_token(add.tap(client, name="Care plans")))


def test_an_answer_is_not_shown_again_to_another_login(client, manager):
    add = opened(client, "/manage/tokens/").button("Add")
    token = shown_token(add.tap(client, name="Care plans"))
    other = somebody("carer")
    other.role = "manager"
    other.save()
    client.force_login(other)

    page = add.tap(client, name="Care plans").text
    assert token not in page
    assert "That system has a token already" in page


def test_a_page_from_before_the_last_login_does_nothing_and_says_so_plainly():
    (client := Client(enforce_csrf_checks=True)).force_login(somebody("manager"))
    add = opened(client, "/manage/tokens/").button("Add")
    client.logout()
    client.force_login(somebody("manager"))

    page = add.tap(client, name="Care plans").text
    assert "Nothing was done" in page
    assert "sound.js" in page
    assert not ApiToken.objects.exists()
