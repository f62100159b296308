"""An erasure goes in small steps, rewrites the files while others write, and says when it is complete."""

import itertools
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psycopg
import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from care import UserError, rewriting
from care.health import server
from care.models import Alert, AuditEntry, Erasure, Outing, Resident, Site, Track, Upload
from care.records import audit
from care.residents import erasure
from reidweb.config import read_config
from reidweb.services.programs import installed_programs
from tests.site.conftest import ADA, resident, sighting

pytestmark = pytest.mark.django_db(transaction=True)


def address():
    return make_conninfo(**{name: connection.get_connection_params()[name] for name in ("host", "user", "dbname")})


def schema():
    """Each statement that would make it, in no order."""
    command = [installed_programs(read_config()) / "pg_dump", "--schema-only", "--restrict-key=x", address()]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {line for line in lines if "SEQUENCE NAME" not in line and "_id_seq" not in line}


def files_holding(trace):
    ((folder,),) = connection.connection.execute("SELECT oid FROM pg_database WHERE datname = current_database()")
    connection.connection.execute("CHECKPOINT")
    files = (read_config().data_folder / "site" / "postgres" / "base" / str(folder)).iterdir()
    return [file for file in files if trace in file.read_bytes()]


def test_a_long_erasure_is_finished_behind_the_page_which_says_when(client, manager, box, monkeypatch):
    monkeypatch.setattr(erasure, "TRACKS_IN_A_STEP", 2)
    monkeypatch.setattr(erasure, "STEPS_AT_ONCE", 2)
    gone, other = box.enrols("Quillfeather", ADA), resident("Bert")
    other.save()
    for _ in range(5):
        sighting(resident=gone, ranking=[[gone.pk, 9]])
    theirs = sighting(resident=other, ranking=[[other.pk, 9], [gone.pk, 1]], denied=[gone.pk, 999])
    now, words = timezone.now(), "With Quillfeather"
    audit.note(manager, "Changed", other, words)
    Upload.objects.create(resident=other, result=words)
    Outing.objects.create(resident=other, companion=words, place=words, signed_out_at=now, leave_by=now, due_at=now)
    Alert.objects.create(kind="fault", subject=words, note=words, at=now, raised_at=now)
    connection.connection.execute("ANALYZE; GRANT SELECT ON care_alert TO PUBLIC")
    before = schema()
    assert files_holding(b"Quillfeather")

    erasure.erase(gone, manager)
    assert (Resident.objects.count(), gone.templates.count()) == (2, 0)
    assert "is under way" in client.get(reverse("residents")).text
    erasure.finish_erasures()

    assert f"resident number {gone.pk} is complete" in client.get(reverse("residents")).text
    assert AuditEntry.objects.filter(action__endswith="is complete", who="manager").count() == 1
    assert Track.objects.filter(hidden=True, erased=True, resident=None, ranking=[], room="").count() == 6
    assert Track.objects.values_list("ranking", "denied").get(id=theirs.id) == ([[other.pk, 9]], [999])
    assert (files_holding(b"Quillfeather"), schema() ^ before) == ([], set())
    assert Resident.objects.create(name="Next").pk == other.pk + 1


def test_what_is_enrolled_after_a_withdrawal_is_not_erased_with_it(manager, box):
    erasure.withdraw(ada := box.enrols("Ada", ADA), manager)
    Resident.objects.update(basis="consent")
    new = sighting(resident=ada, top="red")
    for step in erasure._steps(Erasure.objects.get()):
        step()
    assert not Track.objects.get(id=new.id).erased


def test_without_room_for_a_copy_it_says_so_and_does_not_fill_the_disk(client, manager, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1 << 20, total=1 << 30, used=1 << 30))
    erasure.erase(Resident.objects.create(name="Ada"), manager)
    with pytest.raises(UserError):
        erasure.finish_erasures()
    assert "GB free on the server" in client.get(reverse("residents")).text
    assert "erasure" in [check.key for check in server.checks(Site.get()) if check.failing]


def test_no_write_is_lost_or_fails_while_tables_are_rewritten_even_after_a_try_that_was_cut_short(monkeypatch):
    monkeypatch.setattr(rewriting, "PAGES_AT_A_TIME", 1)
    track, spots, over, url = sighting(), dict.fromkeys(range(3000), 0), threading.Event(), address()
    insert = "INSERT INTO care_position (track_id, sequence, at, across_m, ahead_m)"
    insert += " SELECT %s, unnest(%s::int[]), now(), 0, 0"
    connection.connection.execute(insert, [track.id, list(spots)])

    def keep_writing():
        with psycopg.connect(url, autocommit=True) as database:
            for turn in itertools.takewhile(lambda _: not over.is_set(), itertools.count(1)):
                moved, removed, new = *itertools.islice(spots, turn % 2000, turn % 2000 + 2), 3000 + turn
                with database.transaction():
                    database.execute("UPDATE care_track SET template_rows = template_rows + 1")
                    database.execute("UPDATE care_position SET across_m = %s WHERE sequence = %s", [turn, moved])
                    database.execute("DELETE FROM care_position WHERE sequence = %s", [removed])
                    database.execute(insert, [track.id, [new]])
                spots[moved], spots[new] = turn, spots.pop(removed) * 0
        return turn

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(keep_writing)
        try:
            with monkeypatch.context() as cut, pytest.raises(ZeroDivisionError):  # noqa: PT012
                cut.setattr(rewriting._Copy, "_swap", lambda _: 1 / 0)
                cut.setattr(rewriting, "_clear_scratch", lambda _: None)
                rewriting.rewrite(connection.connection, ["care_position"])
            rewriting.rewrite(connection.connection, ["care_position", "care_track"] * 2)
        finally:
            over.set()

    assert Track.objects.get().template_rows == writing.result()
    assert dict(track.positions.values_list("sequence", "across_m")) == spots
