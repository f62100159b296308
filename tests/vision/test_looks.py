import itertools
from collections import defaultdict
from dataclasses import replace

import numpy as np

from analysis.look import Posture
from capture.cutout import faceless_look
from capture.messages import LookTaken, Position, Settings, TrackEnd, TrackStart, decode_event
from capture.pipeline import Follower, LookCutter, recording_looks, scenes
from capture.reporter import Reporter
from capture.spool import Spool
from simulation.home.cast import Mobility
from simulation.world.film import Film
from tests.scenery import TOWARD_CAMERA, bare_stage, filmed, looks_of, somebody, walker, walking


def picked_times(film):
    follower, cutter = Follower(), LookCutter()
    return [picked.time_s for frame in film.frames() for picked in cutter.step(follower.step(frame))]


def test_the_head_has_depth_but_no_colour():
    for look in looks_of(1):
        heights_m, coloured = look.room_points[:, 1], look.colour[look.mask].any(1)
        assert not coloured[heights_m > heights_m.max() - 0.2].any()
        assert coloured[heights_m < heights_m.max() - 0.45].all()
        assert not look.colour[~look.mask].any()


def test_an_outline_whose_head_is_not_where_it_was_expected_has_no_colour():
    scene = next(scenes(walker(1)))
    person = scene.seen[0].latest

    assert faceless_look(scene.frame, scene.floor, person).colour is not None
    assert (
        faceless_look(scene.frame, scene.floor, replace(person, head=person.head + np.array([0.5, 0, 0]))).colour
        is None
    )


def test_a_dark_picture_gives_no_colour():
    class Dimmed:
        def frames(self):
            return (replace(frame, colour=frame.colour // 32) for frame in walker(1).frames())

    assert all(look.colour is None for track in recording_looks(Dimmed()) for look in track.looks)


def test_the_first_frame_is_a_look_and_later_ones_come_about_once_a_second():
    times_s = picked_times(walker(1, route=[(-1, 4), (1, 4), (1, 2.5), (-1, 2.5), (-1, 4)]))

    assert times_s[0] == 0
    assert 4 <= sum(3 < time_s <= 9 for time_s in times_s) <= 7


def test_someone_who_keeps_still_sends_few_looks():
    actor = walking(somebody(1), TOWARD_CAMERA).actor(1.5, 1)
    times_s = picked_times(Film(bare_stage(lit=False), lambda _: [actor], 140, fps=2))

    assert 1 <= sum(time_s > 20 for time_s in times_s) <= 6


def test_a_look_says_its_posture():
    (track,) = recording_looks(
        filmed(bare_stage(), [walking(somebody(4, mobility=Mobility.WHEELCHAIR), TOWARD_CAMERA)])
    )
    assert {look.posture for look in track.looks} == {Posture.SEATED}
    assert {look.posture for look in looks_of(1)} == {Posture.STANDING}


def test_a_look_says_when_the_head_is_cut_off_or_the_person_is_far():
    from analysis.geometry import Floor

    film = filmed(bare_stage(Floor.seen_from(1.0, 2)), [walking(somebody(1, 1.85), [(0, 5), (0, 1.4)])])
    looks = list(itertools.chain.from_iterable(track.looks for track in recording_looks(film, enrolling=True)))
    away_m = np.array([look.head[2] for look in looks])

    assert looks[away_m.argmin()].quality.head_clipped
    assert "Step back" in looks[away_m.argmin()].quality.advice
    assert looks[away_m.argmax()].quality.far
    assert looks[abs(away_m - 3.3).argmin()].quality.faults == 0


def test_whoever_is_in_view_when_presence_only_is_ticked_goes_on_as_a_track_with_no_looks(tmp_path):
    reporter = Reporter(spool := Spool(tmp_path / "spool"))
    for scene in scenes(walker(1)):
        reporter.report(scene, Settings(presence_only=scene.frame.time_s > 1.5))
    kinds = defaultdict(set)
    for envelope in spool.next_batch((), 64, 1 << 30):
        event = decode_event(envelope.event)
        kinds[event.track].add(type(event))
    assert list(kinds.values()) == [{TrackStart, Position, LookTaken, TrackEnd}, {TrackStart, Position, TrackEnd}]
