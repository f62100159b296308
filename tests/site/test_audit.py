import re
from datetime import UTC, datetime
from importlib import import_module

import time_machine
from django.db import connection
from django.urls import reverse

from care.alerts import outcomes
from care.models import AuditEntry, Hold, Resident, User
from care.records import audit
from care.residents import erasure
from tests.site.test_history import exported

TRAIL, TRAIL_CSV = "/manage/audit/", "/manage/audit.csv"


def test_an_entry_keeps_the_name_that_it_had_and_shows_its_detail(client, manager):
    ada = Resident.objects.create(name="Ada Quill")
    audit.note(manager, "Changed", ada, "May leave alone: no → yes")
    Resident.objects.update(name="Ada Thorn")

    (row,) = (each for each in exported(client, TRAIL_CSV) if each["What"] == "Changed")

    assert (row["Who"], row["About"], row["Detail"]) == ("manager", "Ada Quill", "May leave alone: no → yes")
    assert re.search("no → yes.*Ada Quill", client.get(f"{TRAIL}?resident={ada.pk}").text)


def test_resolving_an_alert_notes_its_outcome(manager, box):
    outcomes.resolve(box.sees_leave(worker=False), "nobody", "", manager)
    assert AuditEntry.objects.get(action__startswith="Resolved alert").detail == "Nobody left"


def test_logins_are_noted_but_not_what_was_typed_for_one_that_does_not_exist(client):
    User.objects.create_user("night", password="a long test phrase")
    for name, password in (("a long test phrase", "x"), ("night", "x"), ("night", "a long test phrase")):
        client.post("/login/", {"username": name, "password": password})
    client.post("/logout/")

    assert list(AuditEntry.objects.order_by("pk").values_list("who", "action")) == [
        ("an unknown login", "Failed to log in"),
        ("night", "Failed to log in"),
        ("night", "Logged in"),
        ("night", "Logged out"),
    ]


def test_times_are_the_homes_and_to_covers_its_whole_minute(client, manager):
    with time_machine.travel(datetime(2026, 7, 1, 13, 5, 59, tzinfo=UTC), tick=False):
        client.post("/manage/holds/", {"reason": "A fall", "since": "2026-07-01T09:00", "until": "2026-07-01T14:05"})
    minute = "?since=2026-07-01T14:05&until=2026-07-01T14:05"

    (row,) = exported(client, TRAIL_CSV + minute)

    assert row["When"] == "2026-07-01 14:05:59+01:00"
    assert row["What"] == "Held the history from 1 Jul 2026, 09:00 BST to 1 Jul 2026, 14:05 BST"
    assert re.search("14:05:59 BST.*Reason: A fall", client.get(TRAIL + minute).text)
    assert "From: 1 Jul 2026, 14:05 BST" in AuditEntry.objects.get(action="Exported the audit trail").detail


def test_an_erasure_leaves_every_entry_but_none_of_their_names(client, manager):
    ada, bert = Resident.objects.create(name="Zoë Quill"), Resident.objects.create(name="Bert")
    client.post(reverse("export_resident", args=[ada.pk]), {"asked_by": "Neil Quill"})
    audit.note(manager, "Changed", bert, "Name: Zoë Quill → Bert")
    client.post(
        "/manage/holds/", {"reason": "ZOE QUILL fell", "since": "2026-07-01T09:00", "until": "2026-07-01T10:00"}
    )
    ada.name, before = "Zoë Thorn", set(AuditEntry.objects.all())
    ada.save()

    erasure.erase(ada, manager)

    assert before < set(AuditEntry.objects.all())
    assert "quill" not in str(exported(client, TRAIL_CSV)).lower()
    assert Hold.objects.get().reason == "[erased] fell"


def test_what_version_0_1_stored_is_brought_into_line():
    ada, until = Resident.objects.create(name="Ada"), datetime(2026, 7, 1, 13, 5, tzinfo=UTC)
    AuditEntry.objects.create(action="Exported all that is held, at the request of Neil, her son", resident=ada)
    Hold.objects.create(since=until, until=until)

    with connection.cursor() as cursor:
        for statement in import_module("care.migrations.0006_audit_names").Migration.operations[-1].sql:
            cursor.execute(statement)

    assert AuditEntry.objects.values_list("action", "about", "detail").get() == (
        "Exported all that is held",
        "Ada",
        "at the request of Neil, her son",
    )
    assert Hold.objects.get().until == until.replace(second=59, microsecond=999999)
