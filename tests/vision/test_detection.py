"""Accuracy floors on seeded simulated scenes."""

from dataclasses import replace

import numpy as np
import pytest

from capture.daemon import Daemon
from capture.health import Health
from capture.messages import Settings
from capture.pipeline import Follower, scenes
from capture.server import Server
from capture.spool import Spool
from evaluation.detection_trial import score_film, score_posture
from simulation.home.day import Home
from simulation.home.rooms import Room
from simulation.people import poses
from simulation.people.figure import Stance
from simulation.world import furniture
from simulation.world.film import Film, still
from simulation.world.rooms import paint, wall
from simulation.world.stage import Actor
from simulation.world.tableau import Activity, actor_at, random_figure, random_stance
from tests.scenery import bare_stage, filmed, somebody, walking


@pytest.mark.parametrize("activity", [Activity.WALKING, Activity.SEATED, Activity.WHEELCHAIR, Activity.LYING])
def test_people_are_found_in_any_posture(activity):
    total = score_posture(activity, 40, arriving=True)
    assert total["found"] >= (0.85 if activity == Activity.LYING else 0.9) * total["people"] > 15
    assert total["false"] <= 3


@pytest.mark.parametrize("room", Room)
def test_a_home_is_followed_with_no_switch(room):
    total = score_film(Home(seed=4, seconds=60, night=True, shrink=2).film(room, fps=5))

    assert total["found"] >= 0.95 * total["people"] > 0
    assert total["switches"] == 0
    assert total["breaks"] <= 0.05 * total["found"]
    assert total["false"] <= 0.03 * total["frames"]


@pytest.mark.parametrize("fps", [0.8, 4, 15])
def test_two_of_one_height_who_cross_never_swap(fps):
    routes = [(-1.5, 3.0), (1.5, 3.3)], [(1.5, 3.75), (-1.5, 3.5)]
    film = filmed(bare_stage(lit=False), [walking(somebody(n, 1.7), route) for n, route in enumerate(routes)], fps=fps)
    total = score_film(film)
    assert total["switches"] == 0
    assert total["found"] >= total["people"] - 1 > 0  # the first frame has no background to help


def test_someone_there_from_the_start_stays_for_hours_and_leaves_no_ghost():
    random = np.random.default_rng(2)
    figure, stage, follower = random_figure(random), bare_stage(lit=False), Follower()
    sitter = actor_at("a", figure, *random_stance(random, figure, Activity.WHEELCHAIR), (0, 3.2, 3))
    frames = list(still(stage, [sitter], seconds=3).frames())

    for second in range(2 * 3600):
        assert [track.number for track in follower.step(replace(frames[second % 30], time_s=second)).seen] == [1]
    assert score_film(still(stage, [], 2 * 3600, seconds=3), follower)["false"] == 0


def test_a_track_goes_on_when_its_person_lies_down():
    figure = random_figure(np.random.default_rng(5))

    def actors_at(time_s):
        down = poses.squatting(min(time_s / 2, 1) * 1.3) + poses.arms(poses.Arms.HANGING)
        stance = Stance(down, z=3.4, heading=1.5) if time_s < 2.5 else Stance(poses.upright(), 0.4, 3.4, 1.5, lying=0)
        return [Actor("a", figure.body(stance))]

    last = list(scenes(Film(bare_stage(lit=False), actors_at, 4, 5)))[-2]
    assert [(track.number, track.latest.posture) for track in last.seen] == [(1, "lying")]


def test_furniture_a_moved_chair_and_an_opened_door_make_no_track():
    random = np.random.default_rng(3)
    things = [furniture.coat_stand(random).placed(-1.3, 3.5, 0), furniture.plant(random).placed(1.5, 4, 0)]
    chair, follower = furniture.armchair(random), Follower()
    for step in range(12):
        moved = [chair.placed(-0.5 + step / 12, 3, step / 2), furniture.door(random, step / 7).moved((0.2, 0, 5.3))]
        assert score_film(still(bare_stage(things=things + moved, lit=False), [], step, 1, 3), follower)["false"] == 0


def before_a_mirror(near_at, far_at, seed=6):
    """The hole in the wall is the mirror, as a depth camera sees it. Returns each frame's tracks' distances."""
    random = np.random.default_rng(seed)
    stage = bare_stage(things=wall((-3, 3.6), (3, 3.6), paint(random), doors_m=(3,)), lit=False)
    figure, stance = random_figure(random), Stance(poses.arms(poses.Arms.HANGING))

    def actors_at(time_s):
        places = (*near_at(time_s), np.pi + 0.5), (*far_at(time_s), -0.5)
        return [actor_at(str(n), figure, stance, [], place) for n, place in enumerate(places)] if time_s else []

    return [[track.latest.distance_m for track in scene.seen] for scene in scenes(Film(stage, actors_at, 3, 5))][1:-1]


@pytest.mark.parametrize("seed", [6, 7, 8])
def test_a_mirror_image_makes_no_track(seed):
    frames = before_a_mirror(lambda s: (0.42, 2.4 + s / 8), lambda s: (0.42, 4.8 - s / 8), seed)
    assert all(len(seen) == 1 and seen[0] < 3.6 for seen in frames)


def test_someone_of_the_same_height_beyond_a_doorway_is_no_mirror_image():
    frames = before_a_mirror(lambda _: (0.55, 2.4), lambda s: (0, 4.2 + s / 3))
    assert all(len(seen) == 2 for seen in frames)


def test_nobody_is_seen_in_a_masked_area(tmp_path):
    def sides_seen(masks):
        spool = Spool(tmp_path / f"{len(masks)}.spool")
        spool.settings = Settings(masks=masks)
        daemon = Daemon(Server("http://127.0.0.1:1", "token"), spool, Health())
        daemon._uplink.is_alive = lambda: True  # There is no server to link to.
        people = [walking(somebody(n), [(x, 4), (x, 2.8)]) for n, x in enumerate((-1, 1))]
        return {
            track.latest.torso[0] > 0
            for frame in filmed(bare_stage(), people).frames()
            for track in daemon._step(frame).seen
        }

    assert sides_seen(()) == {False, True}
    assert sides_seen((((0, 0), (0.5, 0), (0.5, 1), (0, 1)),)) == {True}
