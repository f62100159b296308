"""Furniture. Each piece stands on the floor at the origin and faces along z; no two are quite alike."""

import itertools

import numpy as np

from simulation.fabrics import Fabric, Random
from simulation.mesh import AROUND, Mesh, blob, box, drape, join, lathe, rod

SEAT_M = 0.46
METAL = Fabric.plain(np.full(3, 0.55), absorbs=0.3)
LEAF = Fabric.plain(np.array([0.15, 0.42, 0.18]), absorbs=0.05)


def finish(random: Random, black_share: float = 0.12) -> Fabric:
    if random.random() < black_share:
        return Fabric.plain(np.full(3, 0.07), absorbs=random.uniform(0.2, 1.1))
    return Fabric.plain(np.array([0.62, 0.48, 0.34]) * random.uniform(0.5, 1.4) * random.uniform(0.92, 1.08, 3))


def _legs(width_m: float, depth_m: float, height_m: float, fabric: Fabric) -> list[Mesh]:
    corners = itertools.product((-width_m / 2, width_m / 2), (-depth_m / 2, depth_m / 2))
    return [rod((x, 0, z), (x, height_m, z), 0.05, fabric) for x, z in corners]


def table(random: Random, width_m: float | None = None, depth_m: float | None = None) -> Mesh:
    width_m, depth_m = width_m or random.uniform(0.6, 2), depth_m or random.uniform(0.5, 1)
    wood, height_m = finish(random, 0.05), random.uniform(0.68, 0.78)
    return join(
        [box((0, height_m, 0), (width_m, 0.04, depth_m), wood), *_legs(width_m - 0.1, depth_m - 0.1, height_m, wood)]
    )


def chair(random: Random, seat_m: float = SEAT_M) -> Mesh:
    wood, width_m, back_m = finish(random), random.uniform(0.4, 0.5), random.uniform(0.35, 0.7)
    if random.random() < 0.5:
        slats = [
            rod((x, 0, 0), (x, back_m, 0), 0.04, wood)
            for x in np.linspace(-0.48, 0.48, random.integers(2, 7)) * width_m
        ]
        back = join([*slats, box((0, back_m, 0), (width_m, random.uniform(0.05, 0.2), 0.03), wood)])
    else:
        back = blob((0, back_m * 0.6, 0), (width_m, back_m * random.uniform(0.6, 1), 0.05), wood, 5)
    seat = box((0, seat_m - 0.025, 0.06), (width_m, 0.05, 0.44), wood)
    legs = join(_legs(width_m - 0.05, 0.4, seat_m - 0.03, wood)).moved((0, 0, 0.06))
    return join([seat, legs, back.turned(pitch=-random.uniform(0.03, 0.2)).moved((0, seat_m, -0.17))])


def office_chair(random: Random, seat_m: float = SEAT_M) -> Mesh:
    cloth, back_m = finish(random, 0.35), random.uniform(0.3, 0.7)
    back = [
        blob((0, 0.08 + back_m / 2, 0), (random.uniform(0.36, 0.52), back_m, 0.09), cloth, int(random.integers(2, 6)))
    ]
    back += [blob((0, 0.2 + back_m, 0.02), (0.27, 0.16, 0.08), cloth, 3)] if random.random() < 0.3 else []
    parts = [
        blob((0, seat_m - 0.04, 0.06), (0.48, 0.09, 0.46), cloth, 4),
        rod((0, 0.08, 0), (0, seat_m - 0.05, 0), 0.06, METAL),
    ]
    parts += [rod((0, 0.1, 0), (0.3 * np.cos(a), 0.04, 0.3 * np.sin(a)), 0.05, METAL) for a in np.arange(5) * 1.257]
    parts += [box((x, seat_m + 0.2, 0.05), (0.06, 0.04, 0.3), cloth) for x in (-0.28, 0.28) if back_m > 0.45]
    return join([*parts, join(back).turned(pitch=-random.uniform(0, 0.25)).moved((0, seat_m, -0.2))])


def armchair(random: Random, seat_m: float = SEAT_M, places: int = 1) -> Mesh:
    cloth, width_m = Fabric.random(random, 0.3), 0.56 * places
    back_m, arm_m = random.uniform(0.4, 0.8 if places == 1 else 0.6), random.uniform(0.08, 0.22)
    base_m = random.choice([0.2, seat_m - 0.04])
    back = [blob((0, back_m / 2 - 0.05, 0), (width_m + arm_m, back_m + 0.1, 0.2), cloth, int(random.integers(3, 8)))]
    if places == 1 and random.random() < 0.5:  # wings
        back += [blob((x, back_m * 0.65, 0.12), (0.09, back_m * 0.6, 0.28), cloth, 3) for x in (-0.3, 0.3)]
    parts = [
        blob((0, seat_m - base_m / 2, 0.08), (width_m + 0.1, base_m, 0.62), cloth, 8),
        *_legs(width_m, 0.5, 0.3, cloth),
    ]
    parts += [blob((x * (width_m + arm_m) / 2, seat_m, 0.05), (arm_m, 0.42, 0.65), cloth, 4) for x in (-1, 1)]
    return join([*parts, join(back).turned(pitch=-random.uniform(0.08, 0.3)).moved((0, seat_m, -0.26))])


def sofa(random: Random, seat_m: float = SEAT_M) -> Mesh:
    return armchair(random, seat_m, int(random.integers(2, 4)))


def bed(random: Random, top_m: float = 0.5) -> Mesh:
    cloth, width_m = Fabric.random(random), random.uniform(0.9, 1.5)
    board = box((0, 0.5, -1.05), (width_m, random.uniform(0.6, 1.1), 0.05), finish(random))
    return join([blob((0, top_m / 2, 0), (width_m, top_m, 2.05), cloth, 12), board])


def wheelchair(random: Random, seat_m: float = 0.5) -> Mesh:
    canvas, back_m = finish(random, 0.5), random.choice([0.4, 0.42, 0.45, 0.75])
    wheel_m, half_m = random.choice([0.3, 0.3, 0.16]), random.uniform(0.27, 0.32)
    parts = [box((0, seat_m - 0.03, 0.08), (2 * half_m - 0.1, 0.06, 0.44), canvas)]
    parts += [
        box((0, back_m / 2, 0), (2 * half_m - 0.12, back_m, 0.04), canvas).turned(-0.12).moved((0, seat_m, -0.16))
    ]
    rim = np.linspace(0, 2 * np.pi, 11)
    for x in (-half_m, half_m):
        points = np.column_stack([np.full(len(rim), x), wheel_m * (1 + np.cos(rim)), wheel_m * np.sin(rim) - 0.08])
        parts += [rod(start, end, 0.045, canvas) for start, end in itertools.pairwise(points)]
        inner = 0.85 * x
        parts += [
            box((inner, seat_m + 0.22, 0.04), (0.05, 0.035, 0.34), canvas),
            box((inner, seat_m + 0.08, 0.05), (0.01, 0.16, 0.3), canvas),
        ]
        parts += [
            rod((inner, 0.2, -0.17), (inner, 0.94, -0.23), 0.03, METAL),
            rod((inner, 0.94, -0.22), (inner, 0.94, -0.36), 0.035, canvas),
        ]
        parts += [
            rod((inner, seat_m, 0.28), (0.7 * x, 0.08, 0.45), 0.03, METAL),
            box((0.4 * x, 0.07, 0.5), (0.16, 0.02, 0.16), canvas),
        ]
        parts += [rod((inner, seat_m, 0.26), (inner, 0, 0.26), 0.04, METAL)]
    return join(parts)


def walking_frame(random: Random) -> Mesh:
    top_m = random.uniform(0.78, 0.9)
    corners = [(-0.26, 0.22), (-0.22, 0.58), (0.22, 0.58), (0.26, 0.22)]
    parts = [rod((1.15 * x, 0, z), (x, top_m, z), 0.03, METAL) for x, z in corners]
    for (x0, z0), (x1, z1) in itertools.pairwise(corners):
        parts += [rod((x0, y, z0), (x1, y, z1), 0.03, METAL) for y in (0.4, top_m)]
    return join(parts)


def tray(random: Random) -> Mesh:
    cups = [lathe((0, 0.09), (0.035, 0.045), finish(random)).moved((x, 0, 0)) for x in random.uniform(-0.15, 0.15, 2)]
    return join([box((0, 0, 0), (0.45, 0.025, 0.32), finish(random)), *cups])


def coat(random: Random, top_m: float) -> Mesh:
    """An empty one, on a hook or a hanger."""
    half_m = random.uniform(0.08, 0.24)
    over = np.array(
        [(0, top_m, 0), *((x * half_m, top_m - random.uniform(0.08, 0.25), z) for x in (-1, 1) for z in (-0.05, 0.05))]
    )
    return drape(
        over, top_m, top_m - random.uniform(0.6, 1.1), 0.025, random.uniform(0, 0.07, AROUND), Fabric.random(random)
    )


def coat_stand(random: Random) -> Mesh:
    wood, top_m = finish(random), random.uniform(1.55, 1.9)
    parts = [lathe((0, 0.04, 0.05, top_m), (0.2, 0.2, 0.02, 0.02), wood)]
    for turn in np.arange(4) * np.pi / 2 + random.random():
        parts.append(rod((0, top_m - 0.2, 0), (0, top_m - 0.05, 0.17), 0.025, wood).turned(yaw=turn))
        if random.random() < 0.55:
            parts.append(coat(random, top_m - random.uniform(0.05, 0.2)).moved((0, 0, 0.11)).turned(yaw=turn))
    return join(parts)


def plant(random: Random) -> Mesh:
    top_m, spread_m, leaf_m = random.uniform(0.7, 1.9), random.uniform(0.08, 0.22), random.uniform(0.1, 0.3)
    parts = [lathe((0, 0.35), (0.13, 0.19), finish(random)), rod((0, 0.3, 0), (0, top_m - 0.2, 0), 0.04, LEAF)]
    for _ in range(random.integers(10, 40)):
        leaf = box((0, 0, 0), (leaf_m, 0.01, 0.6 * leaf_m), LEAF).turned(*random.uniform(-1.5, 1.5, 3))
        parts.append(
            leaf.moved((random.normal(0, spread_m), random.uniform(0.45 * top_m, top_m), random.normal(0, spread_m)))
        )
    return join(parts)


def lamp(random: Random) -> Mesh:
    top_m, shade_m = random.uniform(1.2, 1.8), random.uniform(0.1, 0.24)
    shade = lathe((top_m - 0.26, top_m), (shade_m, shade_m * random.uniform(0.4, 1)), Fabric.random(random))
    return join([lathe((0, 0.03, 0.04, top_m - 0.2), (0.15, 0.15, 0.018, 0.018), finish(random)), shade])


def cupboard(random: Random) -> Mesh:
    size = random.uniform((0.35, 0.6, 0.3), (1.6, 2.1, 0.65))
    return box((0, size[1] / 2, 0), size, finish(random, 0.05))


def door(random: Random, opened: float) -> Mesh:
    """Hinged at the origin; shut, it lies along x."""
    leaf = [box((0.45, 1.01, 0), (0.9, 2.02, 0.04), finish(random, 0)), box((0.8, 1.02, 0), (0.12, 0.03, 0.14), METAL)]
    return join(leaf).turned(yaw=opened)
