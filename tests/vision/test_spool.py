import sqlite3
import time
from uuid import uuid4

import pytest

from analysis.errors import UserError
from capture import spool as spool_module
from capture.messages import CameIn, ExitCrossed, LookTaken, PackedLook, TrackEnd, TrackStart, decode_event, encode
from capture.server import Server
from capture.spool import Spool
from tests.scenery import looks_of

TRACK = uuid4()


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


def test_a_spool_from_a_later_version_is_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "spool").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(UserError, match="newer version"):
        Spool(tmp_path / "spool")


def test_nothing_is_sent_across_a_network_in_clear():
    assert Server("http://localhost:8000/", "").url == "ws://localhost:8000/ingest/"
    assert Server("https://home.example", "").url == "wss://home.example/ingest/"
    with pytest.raises(UserError, match="unencrypted"):
        Server("http://home.example", "")
