"""A keypad excuses one person, and never a likely resident."""

import re

import pytest
from django.test import Client
from django.urls import reverse

from analysis.exit_rule import Leaver
from care.doors.openings import MOST_A_MINUTE
from care.models import ApiToken, AuditEntry, Door, Opening, Resident
from tests.site.conftest import NOW, Box, later

OPENINGS = "/api/v1/openings/"


@pytest.fixture
def holder(client, manager):
    """A program with a new token. Like a real one, it has no cookie."""

    def issue(**fields):
        token = re.search(r'id="token">([^<]+)', client.post("/manage/tokens/", fields).text)[1]
        return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    return issue


@pytest.fixture
def keypad(holder, box):
    return holder(name="Keypad", door=box.door().pk)


@pytest.fixture
def rings(box):
    ada = Resident.objects.create(name="Ada")

    def leave(chance, after_s, at=box):
        with later(seconds=after_s):
            return at.sees_leave(leaver=Leaver({ada.pk: chance}), ago_s=NOW) is not None

    return leave


def test_it_excuses_one_person_however_often_the_code_was_typed(keypad, rings):
    assert [keypad.post(OPENINGS).status_code for _ in range(2)] == [201, 201]
    assert [rings(0.02, 2), rings(0.02, 8)] == [False, True]
    assert AuditEntry.objects.filter(who="Keypad (API)").count() == 2


def test_it_never_excuses_a_likely_resident(keypad, rings):
    keypad.post(OPENINGS)
    assert [rings(0.3, 2), rings(0.02, 8)] == [True, False]


def test_whoever_needs_no_excuse_leaves_none_for_a_tailgater(keypad, rings):
    keypad.post(OPENINGS)
    assert [rings(0, 2), rings(0.02, 8)] == [False, True]


def test_it_excuses_nobody_later_or_at_another_door(keypad, rings):
    keypad.post(OPENINGS)
    assert [rings(0.02, 2, Box("Kitchen")), rings(0.02, 25)] == [True, True]


def test_each_kind_of_token_can_do_only_its_own_job(client, holder, keypad):
    reader = holder(name="Nurse call")
    assert [each.post(OPENINGS).status_code for each in (keypad, reader, client)] == [201, 403, 401]
    assert [each.get("/api/v1/residents/").status_code for each in (keypad, reader)] == [403, 200]
    assert (keypad.get(OPENINGS).status_code, Opening.objects.count()) == (405, 1)


@pytest.mark.parametrize(("page", "model"), [("revoke_api_token", ApiToken), ("exit", Door)])
def test_revoking_it_or_removing_its_door_shuts_it_out_and_keeps_its_openings(client, keypad, page, model):
    keypad.post(OPENINGS)
    client.post(reverse(page, args=[model.objects.get().pk]), {"sure": ""})
    assert (keypad.post(OPENINGS).status_code, Opening.objects.count()) == (401, 1)


def test_once_revoked_it_excuses_nobody(keypad, rings):
    keypad.post(OPENINGS)
    ApiToken.objects.all().delete()
    assert rings(0.02, 2)


def test_it_is_limited_as_the_description_says(client, keypad):
    described = client.get("/api/openapi.json").json()["paths"][OPENINGS]["post"]
    assert f"{MOST_A_MINUTE} a minute" in described["summary"]

    assert [keypad.post(OPENINGS).status_code for _ in range(MOST_A_MINUTE + 1)][-2:] == [201, 429]
    with later(seconds=61):
        assert keypad.post(OPENINGS).status_code == 201
