import re

import msgspec
import pytest
from django.urls import reverse

from care.access import issue_api_token
from care.alerts import outcomes
from care.models import ApiToken, Resident
from frontend.api.endpoints import ENDPOINTS
from tests.site.conftest import sighting


@pytest.fixture
def get(client, manager):
    token = re.search(r'id="token">([^<]+)', client.post("/manage/tokens/", {"name": "Nurse call"}).text)[1]
    assert token not in str(list(ApiToken.objects.values()))
    return lambda path: client.get(f"/api/v1/{path}", headers={"Authorization": f"Bearer {token}"})


def test_each_endpoint_answers_as_it_is_described(client, get, box):
    ada = Resident.objects.create(name="Ada")
    box.sees_leave(sighting(resident=ada, camera=box.camera), worker=False)

    assert set(client.get("/api/openapi.json").json()["paths"]) == {
        f"/api/v1/{name}/" for name in [*ENDPOINTS, "openings"]
    }
    for name, endpoint in ENDPOINTS.items():
        assert "Ada" in repr(msgspec.json.decode(get(f"{name}/").content, type=endpoint.shape))
        assert name in client.get("/api/").text


def test_last_seen_never_looks_safe_when_it_is_not(get, box):
    box.sees_leave(sighting(resident=Resident.objects.create(name="Ada"), camera=box.camera), worker=False)
    board = msgspec.structs.astuple(msgspec.json.decode(get("last-seen/").content, type=ENDPOINTS["last-seen"].shape))
    assert (board[0][0].may_have_left, *board[1:]) == (True, False, ["Hall"])


def test_it_needs_a_living_token_and_a_login_is_not_one(client, get):
    assert (get("residents/").status_code, client.get("/api/v1/residents/").status_code) == (200, 401)
    client.post(reverse("revoke_api_token", args=[ApiToken.objects.get().pk]), {"sure": ""})
    assert get("residents/").status_code == 401


@pytest.mark.parametrize("query", ["since=soon", "resident=x", "before=1", "rooom=Hall", "room=%00"])
def test_a_bad_parameter_is_named(get, query):
    response = get(f"history/?{query}")
    assert (response.status_code, response.json()["error"].split(":")[0]) == (400, query.split("=")[0])


def test_open_is_read_as_it_is_written(get, box, manager):
    outcomes.resolve(box.sees_leave(worker=False), "nobody", "", manager)
    words = {"0": 1, "false": 1, "": 1, "1": 0, "True": 0}
    assert {word: len(get(f"alerts/?open={word}").json()["alerts"]) for word in words} == words
    assert get("alerts/?open=perhaps").json() == {"error": "open: Give true or false."}


def test_the_word_bearer_may_be_in_any_case(client):
    token = issue_api_token(ApiToken(name="Nurse call"))
    assert client.get("/api/v1/residents/", headers={"Authorization": f"bearer {token}"}).status_code == 200
