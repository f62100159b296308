import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.geometry import Floor, Lens, pixel_to_room

floors = st.builds(Floor.seen_from, st.floats(0.5, 3), st.floats(-10, 60), st.floats(-20, 20))


@given(floors, st.floats(0, 640), st.floats(0, 480), st.floats(0.5, 8))
def test_every_way_from_a_pixel_to_the_room_agrees(floor, column, row, depth_m):
    lens = Lens(570, 560, 315, 245)
    point = lens.unproject(np.array(column), np.array(row), np.array(depth_m))
    matrix = pixel_to_room(lens, floor)

    assert floor.to_room(point) == pytest.approx(depth_m * matrix[:, :3] @ (column, row, 1) + matrix[:, 3])
    assert floor.to_room(point)[1] == pytest.approx(floor.up @ point + floor.d)
    assert lens.project(floor.to_camera(floor.to_room(point))) == pytest.approx((column, row), abs=1e-6)


def test_a_level_camera_sees_right_as_across_and_forward_as_ahead():
    assert Floor.seen_from(2).to_room(np.array([1, 0.5, 3])) == pytest.approx((1, 1.5, 3))
