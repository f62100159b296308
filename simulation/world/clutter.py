"""Things that are not people, in far more variety than any one room has. The detector learns to pass them over."""

from collections.abc import Callable

import numpy as np

from simulation.fabrics import Fabric, Random
from simulation.mesh import AROUND, Mesh, blob, box, drape, join, lathe, rod
from simulation.world import furniture
from simulation.world.furniture import finish


def oddment(random: Random, size_m: float) -> Mesh:
    size, fabric, kind = size_m * random.uniform(0.3, 1, 3), finish(random, 0.2), random.random()
    if kind < 0.4:
        return box((0, size[1] / 2, 0), size, fabric).turned(random.normal(0, 0.1), 0, random.uniform(0, 3))
    if kind < 0.75:
        return (
            blob((0, 0, 0), size, fabric, int(random.integers(2, 5)))
            .turned(*random.normal(0, 0.5, 3))
            .moved((0, size[1] / 2.5, 0))
        )
    return lathe(np.linspace(0, size[1] * 1.4, 5), size[0] / 2 * random.uniform(0.25, 1, 5), fabric)


def monitor(random: Random) -> Mesh:
    width_m, case = random.uniform(0.35, 0.75), finish(random, 0.6)
    screen = box((0, 0.12 + width_m * 0.35, 0), (width_m, width_m * 0.7, random.choice([0.04, 0.06, 0.35])), case)
    return join([screen, rod((0, 0, -0.03), (0, 0.2, -0.03), 0.08, case)])


def desk(random: Random) -> Mesh:
    width_m = random.uniform(0.9, 2.2)
    things = [
        monitor(random) if random.random() < 0.45 else oddment(random, 0.45) for _ in range(random.integers(1, 6))
    ]
    placed = [
        t.placed(random.uniform(-0.45, 0.45) * width_m, random.normal(0, 0.12), random.normal(0, 0.5)) for t in things
    ]
    seat = (furniture.office_chair if random.random() < 0.5 else furniture.chair)(random)
    seat = seat.placed(random.normal(0, 0.3), random.uniform(0.3, 0.8), np.pi + random.normal(0, 0.6))
    return join([furniture.table(random, width_m), join(placed).moved((0, 0.75, 0)), seat])


def shelves(random: Random) -> Mesh:
    wood, width_m, top_m = finish(random), random.uniform(0.5, 1.5), random.uniform(0.9, 2.1)
    parts = [box((x * width_m / 2, top_m / 2, 0), (0.03, top_m, 0.35), wood) for x in (-1, 1)]
    for y in np.linspace(0.08, top_m, random.integers(3, 6)):
        parts.append(box((0, y, 0), (width_m, 0.03, 0.35), wood))
        parts += [
            oddment(random, 0.36).moved((x * width_m, y, 0)) for x in random.uniform(-0.4, 0.4, random.integers(4))
        ]
    return join(parts)


def heap(random: Random) -> Mesh:
    """Boxes, bags and cushions on top of each other."""
    parts, height_m = [], 0.0
    for _ in range(random.integers(1, 6)):
        parts.append(
            oddment(random, random.uniform(0.3, 0.9)).moved((random.normal(0, 0.1), height_m, random.normal(0, 0.1)))
        )
        height_m = 0.85 * float(parts[-1].vertices[:, 1].max())
    return join(parts)


def apparatus(random: Random) -> Mesh:
    """Upright and about a person's size: a boiler, a fan, a hoist, a drip stand."""
    top_m, fabric = random.uniform(0.9, 2), finish(random)
    radii_m = np.repeat(random.choice([0.03, 0.08, 0.15, 0.22, 0.28], 4) * random.uniform(0.8, 1.2, 4), 2)
    heights_m = np.repeat(np.sort([0, top_m, *random.uniform(0, top_m, 3)]), 2)[1:-1] + np.tile([0.03, -0.03], 4)
    parts = [lathe(heights_m, radii_m, fabric), oddment(random, 0.45).moved((0, top_m - 0.05, 0))]
    for _ in range(random.integers(4)):
        start = np.array([0, random.uniform(0.4, 1) * top_m, 0])
        parts.append(rod(start, start + random.normal(0, 0.25, 3), random.uniform(0.03, 0.12), fabric))
    return join(parts)


def covered(random: Random) -> Mesh:
    """Something under a sheet."""
    under = (heap, furniture.chair, apparatus, furniture.cupboard)[random.integers(4)](random)
    top_m = float(under.vertices[:, 1].max()) + 0.01
    folds = random.uniform(0, 0.08, AROUND)
    return join(
        [under, drape(under.vertices, top_m, top_m * random.uniform(0, 0.5), 0.02, folds, Fabric.random(random))]
    )


def chair_with_things(random: Random) -> Mesh:
    seat = (furniture.chair, furniture.office_chair, furniture.armchair, furniture.wheelchair)[random.integers(4)](
        random
    )
    if random.random() < 0.5:
        return join([seat, furniture.coat(random, float(seat.vertices[:, 1].max()) + 0.04).moved((0, 0, -0.24))])
    return join([seat, oddment(random, 0.6).moved((0, furniture.SEAT_M, 0))])


def strewn_sofa(random: Random) -> Mesh:
    base = furniture.sofa(random) if random.random() < 0.6 else furniture.bed(random).turned(yaw=np.pi / 2)
    things = [
        oddment(random, 0.65).moved((random.uniform(-0.6, 0.6), 0.45, random.normal(0, 0.1)))
        for _ in range(random.integers(4))
    ]
    return join([base, *things])


def stairs(random: Random) -> Mesh:
    wood, width_m = finish(random, 0), random.uniform(0.8, 1.3)
    steps = [box((0, 0.18 * n, -0.26 * n), (width_m, random.choice([0.04, 0.18]), 0.28), wood) for n in range(1, 11)]
    posts = [
        rod((width_m / 2, 0.18 * n, -0.26 * n), (width_m / 2, 0.18 * n + 0.9, -0.26 * n), 0.04, wood) for n in range(11)
    ]
    return join([*steps, *posts, rod((width_m / 2, 0.9, 0), (width_m / 2, 2.7, -2.6), 0.07, wood)])


def curtain(random: Random) -> Mesh:
    cloth, hem_m = Fabric.random(random), random.uniform(0, 1)
    pleats = np.cumsum(random.uniform(0.06, 0.14, random.integers(3, 9)))
    return join([lathe((hem_m, 2.3), random.uniform(0.04, 0.09, 2), cloth).moved((x, 0, 0)) for x in pleats])


def pillar(random: Random) -> Mesh:
    side_m, paint = random.uniform(0.08, 0.5), finish(random, 0)
    return (
        box((0, 1.5, 0), (side_m, 3, side_m), paint)
        if random.random() < 0.6
        else lathe((0, 3), [side_m / 2] * 2, paint)
    )


def on_the_wall(random: Random) -> Mesh:
    if random.random() < 0.4:
        return furniture.coat(random, random.uniform(1.4, 1.9))
    return oddment(random, 0.8).moved((0, random.uniform(0.5, 1.9), 0))


FREE_STANDING: tuple[Callable[[Random], Mesh], ...] = (
    *(desk, desk, heap, heap, apparatus, apparatus, covered, chair_with_things, chair_with_things, strewn_sofa, pillar),
    *(furniture.table, furniture.chair, furniture.office_chair, furniture.armchair, furniture.armchair),
    *(furniture.wheelchair, furniture.walking_frame, furniture.coat_stand, furniture.plant, furniture.lamp),
)
BY_A_WALL: tuple[Callable[[Random], Mesh], ...] = (
    *(desk, shelves, shelves, heap, apparatus, strewn_sofa, stairs, curtain, on_the_wall, on_the_wall, pillar),
    *(furniture.cupboard, furniture.cupboard, furniture.coat_stand, furniture.plant),
    lambda random: furniture.door(random, -random.uniform(0, 2)),
)
