import os
import random
import sqlite3
import statistics
import time
from types import SimpleNamespace
from uuid import uuid4

import pytest
from msgspec.structs import replace

from analysis.errors import UserError
from capture import spool as spool_module
from capture.messages import (
    CameIn,
    ExitCrossed,
    LookTaken,
    PackedLook,
    Settings,
    TrackEnd,
    TrackStart,
    decode_event,
    encode,
)
from capture.server import Server
from capture.spool import Spool
from tests.scenery import looks_of

TRACK = uuid4()
SETTINGS = Settings(presence_only=True)
PAGE = 4096


def look():
    return LookTaken(TRACK, PackedLook.of(looks_of(1)[0]))


def kinds(spool, but=(), most=64):
    return [type(decode_event(envelope.event)) for envelope in spool.next_batch(but, most, 1 << 30)]


def test_events_outlive_the_daemon_with_their_boot_and_clock(tmp_path):
    first = Spool(tmp_path / "spool")
    first.add(TrackStart(TRACK), time.monotonic() - 50)
    first.close()

    second = Spool(tmp_path / "spool")
    (envelope,) = second.next_batch((), 64, 1 << 20)

    assert envelope.boot == first.boot != second.boot
    assert second.clocks()[first.boot] - envelope.time_s == pytest.approx(50, abs=5)
    second.remove([envelope.key])
    assert second.is_empty()


def test_a_full_spool_gives_up_passages_last(tmp_path):
    passages = CameIn(TRACK, 1), ExitCrossed(TRACK, 1, True)
    spool = Spool(tmp_path / "spool", max_bytes=sum(len(encode(each)) for each in passages))
    for event in (*passages, TrackEnd(TRACK), TrackStart(TRACK)):
        spool.add(event, 0)
    assert kinds(spool) == [CameIn, ExitCrossed]


def test_a_full_spool_gives_up_spare_looks_and_never_the_track_or_the_exit(tmp_path):
    spool = Spool(tmp_path / "spool", max_bytes=int(2.5 * len(look().look.depth + look().look.colour)) + 1000)
    for event in (TrackStart(TRACK), ExitCrossed(TRACK, 1, True), look()):
        spool.add(event, 0)
    for _ in range(20):
        spool.add(look(), 0, spare=True)
    spool.add(TrackEnd(TRACK), 0)

    assert kinds(spool) == [TrackStart, ExitCrossed, LookTaken, LookTaken, TrackEnd]
    assert spool.dropped == 19


def test_exits_and_then_the_newest_go_ahead_of_a_backlog(tmp_path):
    spool = Spool(tmp_path / "spool")
    for event in (ExitCrossed(TRACK, 1, True), *[TrackStart(TRACK)] * 10, TrackEnd(TRACK)):
        spool.add(event, 0)

    assert kinds(spool, most=2) == [ExitCrossed, TrackEnd]
    assert kinds(spool, most=0) == [ExitCrossed]
    assert kinds(spool, but=[1, 12], most=2) == [TrackStart, TrackStart]


def test_looks_are_kept_for_a_day_at_most(tmp_path):
    spool = Spool(tmp_path / "spool")
    for event in (TrackStart(TRACK), look()):
        spool.add(event, time.monotonic() - spool_module.LOOK_LIFE_S - 1)
    spool.tidy()
    assert kinds(spool) == [TrackStart]


def test_it_is_stalled_only_while_it_holds_events_and_the_server_takes_none(tmp_path, monkeypatch):
    clock = SimpleNamespace(time=time.time, monotonic=lambda: now_s)
    monkeypatch.setattr(spool_module, "time", clock)
    now_s, stalls = 0, []
    spool = Spool(tmp_path / "spool")
    for step in ["add", "add", "remove", "remove"]:
        now_s += 10
        spool.add(TrackStart(TRACK), 0) if step == "add" else spool.remove([spool.next_batch((), 1, 99)[0].key])
        now_s += 1
        stalls.append(spool.stalled_s)
    assert stalls == [1, 12, 1, 0]


def drained(spool):
    """All that it would send, as the server would get it."""
    sent = []
    while batch := spool.next_batch((), 64, 1 << 30) or spool.next_batch((), 64, 1 << 30):
        assert {envelope.boot for envelope in batch} <= spool.clocks().keys()
        spool.remove(envelope.key for envelope in batch)
        sent += batch
    assert spool.is_empty()
    return sent


def stored_spool(path, looks):
    spool = Spool(path)
    spool.settings = SETTINGS
    close_up = LookTaken(TRACK, replace(look().look, depth=random.Random(0).randbytes(6 * PAGE)))
    for event in (ExitCrossed(TRACK, 1, True), *[close_up] * looks):
        spool.add(event, time.monotonic())
    written = spool.next_batch((), 64, 1 << 30)
    spool.close()
    return written


def test_whichever_page_is_zeroed_the_spool_works_sends_nothing_false_and_owns_up_to_any_loss(tmp_path):
    written = stored_spool(path := tmp_path / "spool", looks=3)
    whole, lost = path.read_bytes(), []
    for start in range(0, len(whole), PAGE):
        path.write_bytes(whole[:start] + bytes(PAGE) + whole[start + PAGE :])
        spool = Spool(path)
        sent = drained(spool)
        spool.add(TrackEnd(TRACK), 0)

        assert kinds(spool) == [TrackEnd]
        assert set(sent) <= set(written)
        lost.append(len(written) - len(sent))
        assert bool(spool.damaged) == bool(lost[-1])
        spool.close()
    assert statistics.mode(lost) == 1  # Most pages are inside one look.
    assert not list(tmp_path.glob("*damaged*"))


@pytest.mark.parametrize("share", [0, 0.001, 0.6])
def test_a_spool_that_is_cut_short_is_set_aside_and_the_loss_is_reported(tmp_path, share, caplog):
    written = stored_spool(path := tmp_path / "spool", looks=3)
    os.truncate(path, int(share * path.stat().st_size))

    spool = Spool(path)

    assert (written[0] in drained(spool)) == (spool.settings == SETTINGS) == (share > 0.5)
    assert spool.damaged
    assert f"{path} was damaged" in caplog.text


def test_no_key_is_used_twice_when_the_spool_is_lost_under_a_running_daemon(tmp_path):
    spool = Spool(path := tmp_path / "spool")
    spool.add(ExitCrossed(TRACK, 1, True), 0)
    (first,) = drained(spool)
    spool.tidy()
    path.write_bytes(bytes(path.stat().st_size))
    spool._db.execute("PRAGMA shrink_memory")  # so that it reads the file

    spool.add(ExitCrossed(TRACK, 1, True), 0)

    (second,) = drained(spool)
    assert (second.sequence > first.sequence, spool.damaged) == (True, 1)


def test_a_spool_from_a_later_version_is_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "spool").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(UserError, match="newer version"):
        Spool(tmp_path / "spool")


def test_nothing_is_sent_across_a_network_in_clear():
    assert Server("http://localhost:8000/", "").url == "ws://localhost:8000/ingest/"
    assert Server("https://home.example", "").url == "wss://home.example/ingest/"
    with pytest.raises(UserError, match="unencrypted"):
        Server("http://home.example", "")
