import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest

from capture.daemon import Daemon
from capture.door_sight import STOOD_S, DoorSight
from capture.health import Health
from capture.messages import HIDDEN_S, Door, Settings, Sight
from capture.pipeline import Follower, Scene
from capture.server import Server
from capture.spool import Spool
from simulation.doors.doorway import Doorway, Leaf, Swing
from simulation.doors.hall import JAMBS, Angle, Hall
from simulation.fabrics import Fabric
from simulation.mesh import box
from tests.scenery import somebody, walking

LONG_S = 3 * HIDDEN_S
BLACK_MAT = box((0, 0.01, -0.5), (1.4, 0.02, 1), Fabric.plain(np.full(3, 0.05), absorbs=1.2))


class Watch:
    """One camera on one door. The door is at the origin, and the hall on the side of negative z."""

    def __init__(self, angle=Angle.HEAD_ON, leaf=Leaf.SOLID):
        self.hall, self.sight, self._now_s = Hall(1, angle, "kinect1", Doorway(leaf, inward=True), 2), DoorSight(), 0
        left, right = self.hall.view.to_room(np.array([(x, 0, z) for x, z in JAMBS]))[:, ::2].tolist()
        self.settings = Settings((Door(1, tuple(left), tuple(right)),))

    def spot(self, from_door_m):
        """On the way from the door to the camera."""
        return np.array([self.hall.view.x, self.hall.view.z]) * from_door_m / self.hall.away_m

    def trolley(self, height_m=1.85):
        shape = box((0, height_m / 2, 0), (0.9, height_m, 0.5), Fabric.plain(np.full(3, 0.5)))
        return shape.placed(*self.spot(1.2), np.arctan2(*self.spot(1)))

    def after(self, seconds, things=(), people=(), opened=False, sun=False):
        view, leaf = self.hall.view, self.hall.doorway.leaf_at(0, [Swing(-9, 9)] * opened)
        frame = self.hall.stage(False).film(people, np.random.default_rng(0), moving=[*leaf, *things]).frame
        if sun:
            patch = np.array([(x, y, z) for x in (-0.55, 0.55) for y, z in ((2.05, 0), (0, 0), (0, -0.8))])
            outline = cv2.convexHull(view.lens.project(view.to_camera(patch)).astype(np.int32))
            cv2.fillConvexPoly(frame.depth_mm, outline, 0)
        follower, seen = Follower() if people else None, []
        for number in range(5 * bool(people)):
            seen = follower.step(replace(frame, time_s=number / 5, floor=view.floor)).seen
        assert len(seen) == len(people)
        for _ in range(int(seconds)):
            self._now_s += 1
            self.sight.step(Scene(replace(frame, time_s=self._now_s), view.floor, seen, []), self.settings)
        return self.sight.sights[1]


@pytest.mark.parametrize("angle", [Angle.HEAD_ON, Angle.SIDE])
@pytest.mark.parametrize("leaf", Leaf)
def test_no_kind_of_door_is_a_fault_shut_or_open(angle, leaf):
    watch = Watch(angle, leaf)
    assert watch.after(LONG_S) == Sight.CLEAR
    if (angle, leaf) != (Angle.SIDE, Leaf.BLACK):  # Left open across the view, it blanks all that sunlight would.
        assert watch.after(LONG_S, opened=True) == Sight.CLEAR


@pytest.mark.parametrize("angle", [Angle.HEAD_ON, Angle.SIDE])
def test_a_tall_trolley_blocks_the_door_once_it_is_left_there(angle):
    watch = Watch(angle)
    assert watch.after(LONG_S, [watch.trolley(1.0)]) == Sight.CLEAR
    for _ in range(3):
        assert [watch.after(HIDDEN_S - 5, [watch.trolley()]), watch.after(5)] == [Sight.CLEAR] * 2
    assert watch.after(HIDDEN_S + 2, [watch.trolley()]) == Sight.BLOCKED
    assert [watch.after(1), watch.after(5)] == [Sight.BLOCKED, Sight.CLEAR]


def test_people_who_stand_in_the_way_are_no_fault_for_minutes():
    watch = Watch(Angle.IN_LINE)
    spots = [watch.spot(1.2) + np.array([aside_m, 0]) for aside_m in (-0.24, 0.24)]
    visits = [walking(somebody(seed, 1.88), [spot, spot - (0, 1)]) for seed, spot in enumerate(spots)]
    people = [visit.actor(0, 1) for visit in visits]
    assert watch.after(STOOD_S - 30, people=people) == Sight.CLEAR
    assert watch.after(60, people=people) == Sight.BLOCKED


@pytest.mark.parametrize("leaf", [Leaf.SOLID, Leaf.GLASS, Leaf.BLACK])
def test_sunlight_blinds_the_door_until_it_has_moved_on(leaf):
    watch = Watch(leaf=leaf)
    seen = [watch.after(5), watch.after(HIDDEN_S + 2, sun=True), watch.after(5)]
    assert seen == [Sight.CLEAR, Sight.BLINDED, Sight.CLEAR]


def test_a_black_door_with_a_black_mat_is_not_taken_for_sunlight():
    assert Watch(leaf=Leaf.BLACK).after(LONG_S, [BLACK_MAT]) == Sight.CLEAR


def test_a_new_black_mat_is_a_fault_only_until_someone_is_seen_on_it():
    watch = Watch(leaf=Leaf.BLACK)
    assert [watch.after(5), watch.after(LONG_S, [BLACK_MAT])] == [Sight.CLEAR, Sight.BLINDED]
    watch.after(1, [BLACK_MAT], [walking(somebody(1), [(0, -0.4), (0, -2)]).actor(0, 1)])
    assert watch.after(LONG_S, [BLACK_MAT]) == Sight.CLEAR


def test_a_box_reports_a_trolley_but_not_the_masked_walls_of_a_black_door(tmp_path):
    watch, clock_s = Watch(leaf=Leaf.BLACK), itertools.count(0, 2)
    daemon = Daemon(Server("http://127.0.0.1:1", "token"), Spool(tmp_path / "spool"), Health())
    daemon._uplink.is_alive = lambda: True  # There is no server to link to.
    view, leaf = watch.hall.view, watch.hall.doorway.leaf_at(0, [])

    def says(masks=(), things=()):
        daemon._uplink.settings = Settings(watch.settings.exits, masks)
        frame = watch.hall.stage(False).film([], np.random.default_rng(0), moving=[*leaf, *things]).frame
        for time_s in itertools.islice(clock_s, 20):
            daemon._step(replace(frame, time_s=time_s))
        return daemon._heartbeat().doors

    def wall(side):
        corners = np.array([(side * x, y, 0) for x, y in ((0.5, 0.8), (1, 0.8), (1, 2), (0.5, 2))])
        return tuple(map(tuple, (view.lens.project(view.to_camera(corners)) / view.size).tolist()))

    seen = [says(), says((wall(-1), wall(1))), says(things=[watch.trolley()])]
    assert seen == [{1: Sight.CLEAR}, {1: Sight.CLEAR}, {1: Sight.BLOCKED}]
