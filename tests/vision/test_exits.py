import pytest

from capture.exits import ExitWatch, is_alone
from capture.messages import Door
from capture.pipeline import scenes
from tests.scenery import bare_stage, filmed, somebody, walking

DOOR = Door(7, (-0.5, 4.0), (0.5, 4.0))


def crossings(*routes):
    visits = [walking(somebody(seed), route) for seed, route in enumerate(routes, 1)]
    watch = ExitWatch()
    return [
        is_alone(track, scene.seen + scene.ended)
        for scene in scenes(filmed(bare_stage(lit=False), visits))
        for track in scene.seen + scene.ended
        for _ in watch.crossed(track, (DOOR,), track in scene.ended)
    ]


@pytest.mark.parametrize("route", [[(0, 2.5), (0, 4.8)], [(0, 2.5), (0, 3.85)]], ids=["through", "lost in the doorway"])
def test_walking_out_is_one_crossing(route):
    assert crossings(route) == [True]


@pytest.mark.parametrize(
    "route", [[(0, 4.8), (0, 2.5)], [(-1.5, 3.6), (1.5, 3.6)], [(1.5, 3), (1.5, 4.8)]], ids=["in", "past", "beside"]
)
def test_coming_in_or_walking_past_is_none(route):
    assert crossings(route) == []


def test_two_abreast_are_not_alone():
    assert crossings([(-0.28, 2.5), (-0.28, 4.8)], [(0.28, 2.5), (0.28, 4.8)]) == [False, False]
