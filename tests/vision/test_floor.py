from dataclasses import replace

import numpy as np
import pytest

from analysis.geometry import Floor
from capture.floor import find_floor
from capture.floor_watch import FloorWatch
from simulation.world import furniture
from simulation.world.rooms import random_room
from simulation.world.sensor import Sensor
from simulation.world.stage import Stage
from tests.scenery import bare_stage

random = np.random.default_rng(0)


def frame_of(stage, time_s=0):
    return stage.film([], random, time_s).frame


@pytest.mark.parametrize("model", ["kinect1", "kinect2", "stereo"])
@pytest.mark.parametrize("true", [Floor.seen_from(1.0), Floor.seen_from(2.8, 45, 15), Floor.seen_from(2.2, 20, -15)])
def test_the_floor_is_found_however_the_camera_hangs(model, true):
    frame = frame_of(bare_stage(true, model=model, shrink=1, lit=False))
    found = find_floor(frame.depth_mm, frame.lens)

    assert found.d == pytest.approx(true.d, abs=0.05)
    assert found.up == pytest.approx(true.up, abs=0.02)


def test_a_table_larger_than_the_floor_in_view_is_not_the_floor():
    table = furniture.table(random, 4, 1.7).moved((0, 0, 2.05))
    frame = frame_of(bare_stage(Floor.seen_from(2.2, 42), [table]))

    assert find_floor(frame.depth_mm, frame.lens).d == pytest.approx(2.2, abs=0.05)


def test_nine_in_ten_furnished_rooms_give_their_floor():
    random, right = np.random.default_rng(11), 0
    for _ in range(60):
        sensor = Sensor.random(random, shrink=2)
        room = random_room(random, sensor, 12)
        frame = frame_of(Stage(room.view, sensor, room.scenery, lit=False))
        found = find_floor(frame.depth_mm, frame.lens)
        right += found is not None and abs(found.d - room.view.floor.d) < 0.15
    assert right >= 54


def test_a_picture_with_no_readings_has_no_floor():
    frame = frame_of(bare_stage())
    assert find_floor(frame.depth_mm * 0, frame.lens) is None


def test_a_knocked_camera_finds_its_floor_again_and_says_so(caplog):
    watch, before, after = FloorWatch(), bare_stage(Floor.seen_from(2, 15)), bare_stage(Floor.seen_from(2, 27, 5))
    for number in range(40):
        watch.update(frame_of(before if number < 20 else after, number / 4))

    assert watch.moves == 1
    assert watch.floor.up == pytest.approx(after.view.floor.up, abs=0.02)
    assert "the camera has moved" in caplog.text


def test_a_given_floor_is_used_as_given():
    given = Floor.seen_from(1.23, 4)
    assert FloorWatch().update(replace(frame_of(bare_stage()), floor=given)) == given
