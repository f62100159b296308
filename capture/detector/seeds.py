"""Seeds: the places where a person could be. Every head and shoulder is the top edge of something."""

import numpy as np

from analysis.arrays import Depth, Floats, kernel
from analysis.geometry import Floor, Lens, pixel_to_room

GRID_FOCAL_PX = 135  # the image is read on a grid this coarse: a head at 6 m is still four cells wide
NEAREST_M, FARTHEST_M = 0.5, 6.8
LOWEST_M, HIGHEST_M = 0.12, 2.2
SPACING_M = 0.26
MOST_SEEDS = 160


def grid_step(lens: Lens) -> int:
    return max(1, round(lens.fx / GRID_FOCAL_PX))


def find_seeds(depth_mm: Depth, lens: Lens, floor: Floor) -> Floats:
    """(n, 3) camera points, highest first."""
    edges = _top_edges(depth_mm, grid_step(lens), pixel_to_room(lens, floor), lens.fx, lens.fy, lens.cx, lens.cy)
    return _spaced(edges[np.argsort(-edges[:, 3], kind="stable")])


@kernel
def _top_edges(depth_mm: Depth, step: int, m: Floats, fx: float, fy: float, cx: float, cy: float) -> Floats:
    """Camera points, and their heights."""
    rows, columns = depth_mm.shape
    edges, count = np.empty((rows * columns // step**2 // 2, 4)), 0
    for v in range(0, rows - 2 * step, step):
        for u in range(step, columns - step, step):
            z = depth_mm[v, u] * 0.001
            if not NEAREST_M < z < FARTHEST_M:
                continue
            above = 0.0  # looked for across a small hole
            for row in range(v - step, max(v - 4 * step, -1), -step):
                if depth_mm[row, u]:
                    above = depth_mm[row, u] * 0.001
                    break
            jump = above - z if above else np.inf
            if jump < 0.05 + 0.0035 * z * z:  # more than a step of disparity
                continue
            # Something must stand under the edge. The floor and table tops recede just as fast below it.
            below, lower = depth_mm[v + step, u] * 0.001, depth_mm[v + 2 * step, u] * 0.001
            if abs(below - z) > min(0.3, 0.6 * jump) or abs(lower - below) > 0.2:
                continue
            if (
                min(
                    abs(depth_mm[v + step, u - step] * 0.001 - below), abs(depth_mm[v + step, u + step] * 0.001 - below)
                )
                > 0.15
            ):
                continue
            height = m[1, 3] + below * (m[1, 0] * u + m[1, 1] * v + m[1, 2])
            if LOWEST_M < height < HIGHEST_M and count < len(edges):
                edges[count] = (u - cx) / fx * below, (v - cy) / fy * below, below, height
                count += 1
    return edges[:count]


@kernel
def _spaced(edges: Floats) -> Floats:
    seeds, count = np.empty((MOST_SEEDS, 3)), 0
    for x, y, z, _ in edges:
        for i in range(count - 1, -1, -1):
            if (x - seeds[i, 0]) ** 2 + (y - seeds[i, 1]) ** 2 + (z - seeds[i, 2]) ** 2 < SPACING_M**2:
                break
        else:
            seeds[count] = x, y, z
            count += 1
            if count == MOST_SEEDS:
                break
    return seeds[:count]
