import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

from analysis.geometry import Floor, pixel_to_room
from capture.detection import Detection
from capture.doors import DoorWatch, Kind
from capture.messages import CameIn, Door, ExitCrossed, Lingered, Settings, TrackEnd, TrackStart, decode_event
from capture.pipeline import Follower, Scene, scenes
from capture.recording import Recording
from capture.reporter import Reporter
from capture.spool import Spool
from capture.tracker import Tracker
from evaluation.passage_trial import score, watch
from simulation.doors.doorway import Doorway, Leaf, Swing
from simulation.doors.hall import Angle
from simulation.doors.manners import Manner, Way
from simulation.site.assorted import assorted_clips
from simulation.world.film import Film
from simulation.world.rooms import paint, wall
from tests.scenery import MOUNTING, bare_stage, filmed, somebody, walking
from tests.support import DATA, needs_shared_data

DOOR = Door(7, (-0.5, 4.0), (0.5, 4.0))
IN, OUT, LINGERED = Kind
ALWAYS, NEVER = (-1, math.inf), (0, 0)


@dataclass
class Seen:
    """Someone as a detector reports them: (time, across, ahead) at the corners of their way."""

    way: list[tuple[float, float, float]]
    height_m: float = 1.7
    hidden_s: tuple[float, float] = NEVER
    sure: bool = True

    def detections(self, time_s):
        times_s, across, ahead = zip(*self.way, strict=True)
        if not times_s[0] <= time_s <= times_s[-1] or self.hidden_s[0] < time_s < self.hidden_s[1]:
            return []
        torso = np.array([np.interp(time_s, times_s, across), 1.3, np.interp(time_s, times_s, ahead)])
        sure = self.sure or time_s == times_s[0]
        return [
            Detection((0, 0, 9, 9), torso, torso, torso[2], self.height_m, lambda: np.ones((10, 10), bool), sure=sure)
        ]


@cache
def door_frame(opened, leaf=Leaf.SOLID):
    stage = bare_stage(things=wall((-4, 4), (4, 4), paint(np.random.default_rng(0)), (4,)), lit=False)
    leaves = [each.moved((0, 0, 4)) for each in Doorway(leaf).leaf_at(0, [Swing(-9, 9)] * opened)]
    return stage.film([], np.random.default_rng(0), moving=leaves).frame


def scripted(*people, open_s=ALWAYS, seconds=20, fps=5, leaf=Leaf.SOLID):
    tracker = Tracker()
    for time_s in np.arange(0, seconds, 1 / fps).tolist():
        frame = replace(door_frame(open_s[0] < time_s < open_s[1], leaf), time_s=time_s)
        yield Scene(frame, MOUNTING, *tracker.update([d for each in people for d in each.detections(time_s)], time_s))


def reported(film_scenes, doors=(DOOR,)):
    """Each event, and when it was reported."""
    door_watch = DoorWatch()
    events = [(event, scene.frame.time_s) for scene in film_scenes for event in door_watch.step(scene, doors)]
    return events + [(event, math.inf) for event in door_watch.finish()]


def kinds(*people, **options):
    return [event.kind for event, _ in reported(scripted(*people, **options))]


TO_THE_DOOR = [(1, -1.5, 2), (4, 0, 3.4)]


@pytest.mark.parametrize("fps", [3, 30])
def test_a_clear_crossing_is_reported_at_once(fps):
    ((event, at_s),) = reported(scripted(Seen([*TO_THE_DOOR, (6, 0, 5.4)]), fps=fps))
    assert (event.kind, event.door, event.alone) == (OUT, 7, True)
    assert event.time_s == at_s == pytest.approx(5.1, abs=0.25)


def test_someone_who_stops_and_vanishes_has_gone_once_the_door_shuts():
    ((event, at_s),) = reported(scripted(Seen([*TO_THE_DOOR, (7, 0, 3.4)]), open_s=(6, 9)))
    assert (event.kind, event.time_s, at_s) == (OUT, pytest.approx(7, abs=0.21), pytest.approx(9, abs=0.21))


@pytest.mark.parametrize("leaf", [Leaf.GLASS, Leaf.BLACK, Leaf.NONE, Leaf.PROPPED])
def test_a_door_that_is_never_seen_shut_may_have_been_used(leaf):
    ((event, at_s),) = reported(scripted(Seen([*TO_THE_DOOR, (7, 0, 3.4)]), open_s=NEVER, leaf=leaf))
    assert (event.kind, at_s < 10) == (OUT, True)


def test_someone_only_half_seen_beyond_the_door_has_gone_out():
    script = scripted(Seen([*TO_THE_DOOR, (6, 0, 5.4)], sure=False), open_s=(3, 7))
    assert [event.kind for event, _ in reported(script)] == [OUT]


def test_someone_lost_as_they_stride_in_has_come_in():
    assert kinds(Seen([(1, 0, 5.4), (3, 0, 4.05)])) == [IN]


def test_nobody_leaves_by_a_door_that_stays_shut():
    assert kinds(Seen([*TO_THE_DOOR, (7, 0, 3.4)]), open_s=NEVER) == []


@pytest.mark.parametrize(
    "way",
    [
        [*TO_THE_DOOR, (5, 0, 4.2), (9, 0, 4.2), (12, -1.5, 1.5)],
        [(1, -2, 3.5), (6, 2.5, 3.5)],
        [(1, 2, 3), (4, 2, 5)],
        [(1, -2, 4.9), (5, 2, 4.9)],
        [(1, 0, 5.3), (3, 0, 3.8), (5, 0, 3.8), (7, 0, 5.3)],
    ],
    ids=["turns back in the doorway", "past", "beside", "past outside", "looks in"],
)
def test_these_are_no_passage(way):
    assert kinds(Seen(way)) == []


def test_a_coat_on_a_stand_does_not_leave_when_the_leaf_hides_it():
    assert kinds(Seen([(0, 0.75, 3.9), (5, 0.75, 3.9)], sure=False), open_s=(4, 8)) == []


@pytest.mark.parametrize("hidden_s", [(2, 4), (3.5, 5.5), (4.4, 6.4)])
@pytest.mark.parametrize("kind", [IN, OUT])
def test_someone_hidden_for_two_seconds_is_counted_once(kind, hidden_s):
    ends = [(0, 1.5), (0, 5.4)][:: 1 if kind == OUT else -1]
    assert kinds(Seen([(1, *ends[0]), (7.5, *ends[1])], hidden_s=hidden_s)) == [kind]


def test_an_exit_names_the_approach_and_an_arrival_the_walk_into_the_room():
    leaver, comer = (
        Seen([(1, 0, 1), (9, 0, 4.6)], hidden_s=(6.2, 8)),
        Seen([(1, 0, 4.6), (9, 0, 1)], hidden_s=(1.9, 3.7)),
    )
    assert [[event.track for event, _ in reported(scripted(each))] for each in (leaver, comer)] == [[1], [2]]


def test_a_queue_is_counted_one_by_one_though_its_head_is_hidden():
    queue = [Seen([(1 + n, 0, 1), (7 + n, 0, 5.2)], 1.55 + 0.1 * n, (3.5, 99) if n == 0 else NEVER) for n in range(3)]
    events = [event for event, _ in reported(scripted(*queue))]
    assert sorted((event.kind, event.track, event.alone) for event in events) == [(OUT, n, True) for n in (1, 2, 3)]


def test_someone_who_walks_on_when_their_companion_turns_to_the_door_has_not_left():
    leaver = Seen([(1, -1.5, 2.4), (5, 0.6, 2.4), (8, 0, 5)], 1.8)
    assert kinds(leaver, Seen([(1, -1, 1.8), (5, 1.3, 1.4)], 1.55)) == [OUT]


def test_a_second_leaver_who_was_hidden_until_the_doorway_is_counted_though_alike():
    assert kinds(Seen([*TO_THE_DOOR, (5.4, 0, 4.5)]), Seen([(5.7, 0, 3.8), (7.5, 0, 5)])) == [OUT, OUT]


def test_someone_glimpsed_behind_a_leaver_makes_them_not_alone():
    ((event, _),) = reported(scripted(Seen([(1, 0, 1), (7, 0, 5.2)]), Seen([(3.9, 0, 3.7), (4.1, 0, 3.8)], 1.3)))
    assert (event.kind, event.alone) == (OUT, False)


def test_one_who_goes_out_unseen_is_not_taken_for_another_who_comes_in():
    leaver, comer = Seen(TO_THE_DOOR, 1.55), Seen([(5.7, 0, 3.5), (9, 1, 1)], 1.8)
    assert sorted(kinds(leaver, comer, open_s=(3, 7))) == [IN, OUT]


def test_someone_taken_to_be_out_who_was_only_hidden_is_not_counted_again():
    assert kinds(Seen([*TO_THE_DOOR, (8, 0, 3.4), (10, 0, 5)], hidden_s=(4.5, 8))) == [OUT]


def test_going_out_and_coming_back_and_going_again_are_three_passages():
    assert kinds(Seen([(1, 0, 2), (4, 0, 5), (7, 0, 2), (10, 0, 5)])) == [OUT, IN, OUT]


def test_a_leaver_is_counted_at_the_nearer_of_two_doors():
    events = reported(scripted(Seen([(1, 0, 1), (4, 0.3, 3.5)])), [Door(8, (0.7, 4), (1.7, 4)), DOOR])
    assert [event.door for event, _ in events] == [7]


@pytest.mark.parametrize(
    ("way", "seconds", "expected"),
    [
        ([(0, 0, 3.5), (1, 0, 3.7)], 2, [OUT]),
        ([(0, 0, 4.2), (3, 0, 2)], 3, [IN]),
        ([(0, 0, 3.3), (3, 0, 1)], 3, []),
        ([(0, -1, 2), (2, 0, 3.3), (9, 0, 3.3)], 5, []),
    ],
    ids=["gone a second before the end", "coming in at the start", "inside at the start", "inside at the end"],
)
def test_a_recording_may_begin_or_end_with_someone_at_the_open_door(way, seconds, expected):
    assert kinds(Seen(way), seconds=seconds) == expected


def test_lingering_is_reported_once_for_each_episode():
    way = [*TO_THE_DOOR, (30, 0.5, 3), (33, 0, 2.3), (50, 0, 3.2), (55, 0, 1), (60, 0, 3.2), (85, 0, 3.2), (88, 0, 1)]
    events = reported(scripted(Seen(way, hidden_s=(10, 12)), open_s=NEVER, seconds=90, fps=3))
    assert [(event.kind, at_s) for event, at_s in events] == [(LINGERED, pytest.approx(s, abs=1)) for s in (23, 79)]


def test_a_knocked_camera_makes_no_exit():
    visit = walking(somebody(1), [(0, 2.2), (0, 3.6)])
    films = [filmed(bare_stage(floor, lit=False), [visit], 8, 4) for floor in (MOUNTING, Floor.seen_from(1.9, 40))]
    frames = [films[number > 6].shot(number).frame for number in range(32)]
    assert reported(map(Follower().step, frames)) == []
    unnoticed = (replace(scene, knocked=False) for scene in map(Follower().step, frames))
    assert [event.kind for event, _ in reported(unnoticed)] == [OUT]


def test_the_top_of_a_leaf_is_no_leaver_but_someone_as_tall_is():
    assert kinds(Seen([(1, -0.3, 3.2), (3, 0.3, 3.9)], 2.05)) == []
    assert kinds(Seen([*TO_THE_DOOR, (6, 0, 5.4)], 2.05)) == [OUT]


def test_a_leaf_that_swings_alone_is_nobody():
    stage = bare_stage(things=wall((-4, 4), (4, 4), paint(np.random.default_rng(0)), (4,)), lit=False)
    for doorway in (Doorway(inward=inward, hinge=hinge) for inward in (False, True) for hinge in (-1, 1)):

        def leaf_at(time_s, doorway=doorway):
            return [each.moved((0, 0, 4)) for each in doorway.leaf_at(time_s, [Swing(0.5, 2)])]

        assert not any(scene.seen for scene in scenes(Film(stage, lambda _: [], 4, 4, moving_at=leaf_at)))


def test_the_box_reports_passages_even_of_tracks_that_have_ended(tmp_path):
    spool = Spool(tmp_path / "spool")
    reporter = Reporter(spool)
    for scene in scripted(Seen([(1, 0, 5), (4, 0, 2.9), (25, 0, 2.9), (26, 0, 3.7)]), seconds=40, fps=3):
        reporter.report(scene, Settings((DOOR,), presence_only=True))
    events = [decode_event(each.event) for each in spool.next_batch((), 64, 1 << 20)]
    events = [each for each in events if isinstance(each, TrackStart | TrackEnd | CameIn | Lingered | ExitCrossed)]
    track = events[0].track
    assert events == [
        TrackStart(track),
        CameIn(track, 7),
        Lingered(track, 7),
        TrackEnd(track),
        ExitCrossed(track, 7, True),
    ]


def well_mounted(clip):
    """With the doorway in the picture, and not for ever behind its own leaf."""
    hall = clip.place
    angle = Angle.SIDE if hall.angle in (Angle.EDGE, Angle.OVER) else hall.angle
    doorway = replace(hall.doorway, inward=hall.doorway.inward and hall.doorway.leaf != Leaf.PROPPED)
    return replace(clip, place=replace(hall, angle=angle, doorway=doorway))


def test_every_manner_of_passing_a_door_is_counted():
    clips = [well_mounted(clip) for clip in assorted_clips(seed=50, rounds=1, shrink=2, fps=3)]
    watched = [watch(clip) for clip in clips]
    total = sum(map(score, watched), Counter())

    assert {clip.manner for clip in clips} == set(Manner)
    assert (total["in"], total["out"]) == (20, 20)
    assert total["residents silent"] == total["out false"] == total["out missed"] == total["in false"] == 0
    assert total["in missed"] + total["in repeated"] + total["out repeated"] <= 1
    assert total["needlessly not alone"] <= 3
    assert [each.clip.manner for each in watched for event in each.events if event.kind == LINGERED] == [Manner.LINGERS]


def test_a_wheelchair_that_its_pusher_hides_all_the_way_is_not_silent():
    pushed = [each for each in assorted_clips(4, 11, shrink=2) if each.manner == Manner.PUSHED]
    for clip in (pushed[3], pushed[15]):
        watched = watch(replace(clip, place=replace(clip.place, angle=Angle.IN_LINE)))
        assert clip.people[0].way == Way.OUT
        assert [(event.kind, event.alone) for event in watched.events] == [(OUT, False)]


@needs_shared_data
@pytest.mark.parametrize(("number", "kind"), list(enumerate([IN, IN, OUT, OUT, OUT, OUT])))
def test_a_separately_simulated_front_door(number, kind):
    recording = Recording(DATA / "hard" / "front-door" / "recordings" / f"{number:03}")
    first = next(scenes(recording))
    to_room = pixel_to_room(first.frame.lens, first.floor)
    rays = [to_room[:, :3] @ (column, 335, 1) for column in (346, 476)]
    door = Door(1, *(tuple(-to_room[1, 3] / ray[1] * ray[::2]) for ray in rays))
    assert [(event.kind, event.alone) for event, _ in reported(scenes(recording), [door])] == [(kind, True)]
