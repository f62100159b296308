"""How often a camera that is turned on its mount is noticed, in simulated rooms."""

from collections import Counter
from dataclasses import replace

import numpy as np

from analysis.surroundings import scan, turned
from simulation.world.rooms import random_room
from simulation.world.sensor import Sensor
from simulation.world.stage import Stage
from simulation.world.tableau import populate

ROOMS, TURNS_DEG, CROWD = 80, (3, 7, 10, 15, 25, 40, 70), 6


def noticed(number: int) -> list[str]:
    random = np.random.default_rng((5, number))
    room = random_room(random, sensor := Sensor.random(random, shrink=2), 8)

    def surroundings(turn_deg: float, people: int = 0) -> list[float]:
        view = replace(room.view, heading=room.view.heading + np.radians(turn_deg) * (-1) ** number)
        frame = Stage(view, sensor, room.scenery, lit=False).film(populate(random, room, people), random).frame
        return list(scan(frame.depth_mm, frame.lens, view.floor))

    before = surroundings(0)
    cases = {f"turned {deg}°": surroundings(deg) for deg in TURNS_DEG} | {
        "not turned, with a crowd": surroundings(0, CROWD)
    }
    return [case for case, after in cases.items() if turned(before, after)]


if __name__ == "__main__":
    print(f"Taken for a turn, of {ROOMS} rooms:", dict(Counter(case for n in range(ROOMS) for case in noticed(n))))
