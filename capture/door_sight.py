"""Whether a leaver would be seen in each doorway. It only reports: passages are judged without it."""

import math
from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats, Mask
from analysis.geometry import Floor
from capture.doors.doorway import COLUMNS, Doorway
from capture.doors.sight import metres_beyond
from capture.messages import HIDDEN_S, Door, Settings, Sight
from capture.pipeline import Scene

EVERY_S = 0.5
LONGEST_STEP_S = 2.0  # one frame after a stall is no more evidence than any other
BACK_S = 3.0  # in sight for this long, and not just between two things that pass
STOOD_S = 600.0  # whoever hides a doorway for this long is asleep there, or is a coat stand
HEIGHTS_M = (1.1, 1.35, 1.6)  # chests and heads: a low trolley hides nobody
MAT_M = (0.15, 0.4, 0.65)  # inside the threshold
IN_FRONT_M = 0.4  # of the doorway, along the line of sight: a shut leaf is nearer to it
MOST_HIDDEN, MOST_BLANK, ONCE_READ, ON_LEAF = 0.6, 0.8, 0.5, 0.8  # shares of the points
OFF_LEAF_M = 0.17  # its handle, the noise, and a threshold that was drawn by hand
WIDEST = math.cos(math.radians(130))  # a leaf that is opened farther hides little
AT_DOOR_M = 0.7
BODY_M = 0.5  # from the middle of a trunk to an elbow, with room for noise


class DoorSight:
    def __init__(self) -> None:
        self.sights: dict[int, Sight] = {}  # replaced whole, since the uplink's thread reads it
        self._drawn: object = None
        self._views: list[_View] = []
        self._looked_s = -math.inf

    def step(self, scene: Scene, settings: Settings) -> None:
        # A new mask blanks a wall as sunlight would, so all is learned afresh.
        if (drawn := (settings.exits, settings.masks)) != self._drawn:
            self._drawn, self._views = drawn, [_View(door) for door in settings.exits]
        step_s = abs(scene.frame.time_s - self._looked_s)
        if step_s >= EVERY_S and scene.floor:
            self._looked_s = scene.frame.time_s
            for view in self._views:
                view.look(scene, scene.floor, min(step_s, LONGEST_STEP_S))
            self.sights = {door.id: view.sight for door, view in zip(settings.exits, self._views, strict=True)}


class _View:
    def __init__(self, door: Door) -> None:
        self.sight = Sight.CLEAR
        self._doorway, self._jambs = Doorway(door), np.array([door.left, door.right])
        left, across = self._jambs[0], self._jambs[1] - self._jambs[0]
        self._width_m, spots = max(math.hypot(*across), 0.01), left + COLUMNS[:, None] * across
        self._way = _points(spots, HEIGHTS_M)
        mat = _points(np.concatenate([spots - in_m * self._doorway.outward for in_m in MAT_M]), [0])
        walls = _points(self._jambs + np.outer([-0.2, 0.2], across / self._width_m), HEIGHTS_M)
        self._around, self._read = (mat, walls), np.zeros(2, bool)  # a black floor or a glass wall never gives depth
        self._unseen = self._seen_s = 0.0  # `_unseen` reaches 1 when it is time to say so

    def look(self, scene: Scene, floor: Floor, step_s: float) -> None:
        sight, patience_s = self._judge(scene, floor)
        if sight == Sight.CLEAR:
            self._seen_s += step_s
            if self._seen_s >= BACK_S:
                self.sight, self._unseen = sight, 0
        else:
            self._seen_s, self._unseen = 0, self._unseen + step_s / patience_s
            if self._unseen >= 1:
                self.sight = sight

    def _judge(self, scene: Scene, floor: Floor) -> tuple[Sight, float]:
        """In this frame, and how long that may last."""
        way_m = metres_beyond(self._way, scene.frame, floor)
        if self._blinded(scene, floor, way_m):
            return Sight.BLINDED, HIDDEN_S
        hidden, most = way_m < -IN_FRONT_M, MOST_HIDDEN * np.count_nonzero(~np.isnan(way_m))
        if hidden.sum() <= most:
            return Sight.CLEAR, math.inf
        rays = floor.to_camera(self._way[hidden])
        hits = floor.to_room(rays * (1 + way_m[hidden] / np.linalg.norm(rays, axis=1))[:, None])[:, ::2]
        things = hits[~_on_people(hits, scene)]
        if len(things) and self._is_leaf(things):
            return Sight.CLEAR, math.inf
        return Sight.BLOCKED, HIDDEN_S if len(things) > most else STOOD_S

    def _blinded(self, scene: Scene, floor: Floor, way_m: Floats) -> bool:
        """A glass, black or open door gives no depth either. So what is around it must have gone too."""
        around_m = [metres_beyond(points, scene.frame, floor) for points in self._around]
        self._read |= [np.mean(abs(each) < IN_FRONT_M) > ONCE_READ for each in around_m]
        at_door = any(self._doorway.distance_m(track.position) < AT_DOOR_M for track in scene.seen)
        if at_door and self.sight == Sight.BLINDED:
            self._read[:] = False  # People are seen there after all, so it was only a new black mat.
        blank = np.array([_blank(each) for each in around_m])
        return _blank(way_m) and not at_door and bool(blank.all() or (blank & self._read).any())

    def _is_leaf(self, spots: Floats) -> bool:
        """From the side, an open leaf hides its doorway. It lies on a line from one of the jambs."""
        for hinge, latch in (self._jambs, self._jambs[::-1]):
            reach = spots - hinge
            way = (middle := np.median(reach, axis=0)) / max(math.hypot(*middle), 0.01)
            on_leaf = (abs(reach @ (way[1], -way[0])) < OFF_LEAF_M) & (reach @ way < self._width_m + OFF_LEAF_M)
            if on_leaf.mean() > ON_LEAF and way @ (latch - hinge) > WIDEST * self._width_m:
                return True
        return False


def _points(spots: Floats, heights_m: Sequence[float]) -> Floats:
    return np.array([(across, height_m, ahead) for across, ahead in spots for height_m in heights_m])


def _blank(beyond_m: Floats) -> bool:
    return bool(np.isinf(beyond_m).sum() > MOST_BLANK * np.count_nonzero(~np.isnan(beyond_m)))


def _on_people(spots: Floats, scene: Scene) -> Mask:
    near = np.zeros(len(spots), bool)
    for track in scene.seen:
        near |= np.hypot(*(spots - track.position).T) < BODY_M
    return near
