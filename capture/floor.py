"""Find the floor in one depth image: the lowest level surface of some size, with next to nothing under it."""

import numpy as np

from analysis.arrays import Depth, Floats, Mask, kernel
from analysis.geometry import Floor, Lens

PATCH_RAD = 0.024  # the side of the patches whose slopes are measured: 7 cm at 3 m
MAX_RANGE_M = 6.5
CAMERA_HEIGHTS_M = (0.45, 3.6)
MIN_UPRIGHTNESS = 0.5  # the cosine of the largest angle between the image's up and the room's
LEVEL_COSINE = 0.94  # a patch within 20 degrees of a plane may be part of it
MIN_PATCHES = 10
MIN_AREA_M2 = 0.15
HYPOTHESES = 160
UNDER_M = 0.15
UNDER_COST = 4.0  # so a table loses to a quarter as much floor and furniture seen below it


def find_floor(depth_mm: Depth, lens: Lens) -> Floor | None:
    points, normals, areas_m2 = surface_patches(depth_mm, lens)
    facing_up = -normals[:, 1] > MIN_UPRIGHTNESS - 0.1
    if facing_up.sum() < MIN_PATCHES:
        return None
    seeds = np.flatnonzero(facing_up)
    seeds = seeds[np.linspace(0, len(seeds) - 1, min(HYPOTHESES, len(seeds))).astype(int)]
    planes, support, under = _grow_planes(points, normals, areas_m2, seeds)
    possible = (
        (-planes[:, 1] > MIN_UPRIGHTNESS)
        & (planes[:, 3] > CAMERA_HEIGHTS_M[0])
        & (planes[:, 3] < CAMERA_HEIGHTS_M[1])
        & (support > MIN_AREA_M2)
    )
    merit = np.where(possible, support - UNDER_COST * under, -np.inf)
    if merit.max() <= 0:
        return None
    return Floor(*_refined(planes[merit.argmax()], points, normals).tolist())


def surface_patches(depth_mm: Depth, lens: Lens) -> tuple[Floats, Floats, Floats]:
    """The centre, the normal toward the camera and the area of each small patch that is smooth."""
    side = max(4, round(PATCH_RAD * lens.fx / 2) * 2)
    patches = _fit_patches(depth_mm, side, lens.fx, lens.fy, lens.cx, lens.cy)
    return np.ascontiguousarray(patches[:, :3]), np.ascontiguousarray(patches[:, 3:6]), patches[:, 6].copy()


@kernel
def _fit_patches(depth_mm: Depth, side: int, fx: float, fy: float, cx: float, cy: float) -> Floats:
    """Inverse depth is linear across a plane, so the means of a patch's four quarters give its slope."""
    half, step = side // 2, max(1, side // 6)
    patches = np.empty(((depth_mm.shape[0] // side) * (depth_mm.shape[1] // side), 7))
    count = 0
    quarters = np.empty(4)
    for top in range(0, depth_mm.shape[0] - side + 1, side):
        for left in range(0, depth_mm.shape[1] - side + 1, side):
            for quarter in range(4):
                total, seen, all_pixels = 0.0, 0, 0
                for v in range(top + quarter // 2 * half, top + quarter // 2 * half + half, step):
                    for u in range(left + quarter % 2 * half, left + quarter % 2 * half + half, step):
                        total += depth_mm[v, u]
                        seen += depth_mm[v, u] > 0
                        all_pixels += 1
                quarters[quarter] = 1000 * seen / total if 2 * seen > all_pixels else np.nan
            inverse = quarters.mean()
            twist = abs(quarters[0] - quarters[1] - quarters[2] + quarters[3])
            if not (inverse > 1 / MAX_RANGE_M and twist < 0.03 * inverse):
                continue
            centre = (half + (half - 1) // step * step) / 2
            x, y = (left + centre - cx) / fx, (top + centre - cy) / fy
            a = (quarters[1] + quarters[3] - quarters[0] - quarters[2]) / 2 / half * fx
            b = (quarters[2] + quarters[3] - quarters[0] - quarters[1]) / 2 / half * fy
            c = inverse - a * x - b * y
            length, z = np.sqrt(a * a + b * b + c * c), 1 / inverse
            # A surface seen edge-on counts for no more than three times its apparent area.
            area = (side * z) ** 2 / (fx * fy) * min(length * z, 3.0)
            patches[count] = (x * z, y * z, z, -a / length, -b / length, -c / length, area)
            count += 1
    return patches[:count]


@kernel
def _on_plane(plane: Floats, point: Floats, normal: Floats) -> bool:
    height = plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] + plane[3]
    slope = plane[0] * normal[0] + plane[1] * normal[1] + plane[2] * normal[2]
    return bool(abs(height) < 0.02 + 0.008 * point[2] and slope > LEVEL_COSINE)


@kernel
def _fit_plane(plane: Floats, points: Floats, normals: Floats, chosen: Mask) -> Floats:
    """Least squares on the chosen patches' positions and, so that a thin strip is enough, their slopes."""
    left, right = np.zeros((3, 3)), np.zeros(3)
    for i in np.flatnonzero(chosen):
        row, value = (points[i, 0], points[i, 2], 1.0), points[i, 1]
        weight = 1 / (1 + points[i, 2])
        for j in range(3):
            right[j] += weight * row[j] * value
            for k in range(3):
                left[j, k] += weight * row[j] * row[k]
        for j in range(2):
            left[j, j] += 0.005 * weight
            right[j] -= 0.005 * weight * normals[i, 2 * j] / min(normals[i, 1], -0.1)
    if left[2, 2] == 0:
        return plane
    # y = a x + c z + d, with d eliminated first.
    xx, zz = left[0, 0] - left[0, 2] ** 2 / left[2, 2], left[1, 1] - left[1, 2] ** 2 / left[2, 2]
    xz = left[0, 1] - left[0, 2] * left[1, 2] / left[2, 2]
    xy, zy = right[0] - left[0, 2] * right[2] / left[2, 2], right[1] - left[1, 2] * right[2] / left[2, 2]
    a, c = (xy * zz - zy * xz) / (xx * zz - xz * xz), (zy * xx - xy * xz) / (xx * zz - xz * xz)
    d = (right[2] - a * left[0, 2] - c * left[1, 2]) / left[2, 2]
    return np.asarray(np.array([a, -1.0, c, d]) / np.sqrt(a * a + c * c + 1))


@kernel
def _refined(plane: Floats, points: Floats, normals: Floats) -> Floats:
    chosen = np.empty(len(points), np.bool_)
    for _ in range(4):
        for i in range(len(points)):
            chosen[i] = _on_plane(plane, points[i], normals[i])
        plane = _fit_plane(plane, points, normals, chosen)
    return plane


@kernel
def _grow_planes(points: Floats, normals: Floats, areas_m2: Floats, seeds: Floats) -> tuple[Floats, Floats, Floats]:
    """From each seed patch: a plane, the area that lies on it and the area that lies under it."""
    planes, support, under = np.zeros((len(seeds), 4)), np.zeros(len(seeds)), np.zeros(len(seeds))
    facing_up = normals[:, 1] < -0.2
    level_points, level_normals = points[facing_up], normals[facing_up]
    explained = np.zeros(len(points), np.bool_)
    for j, seed in enumerate(seeds):
        if explained[seed] and j % 8:  # A large plane needs only a few tries.
            continue
        planes[j, :3], planes[j, 3] = normals[seed], -np.sum(normals[seed] * points[seed])
        plane = planes[j] = _refined(planes[j], level_points, level_normals)
        count = 0
        for i, point in enumerate(points):
            if _on_plane(plane, point, normals[i]):
                support[j] += areas_m2[i]
                explained[i] = True
                count += 1
            elif (
                plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] + plane[3] < -UNDER_M - 0.02 * point[2]
            ):
                under[j] += areas_m2[i]
        support[j] *= count >= MIN_PATCHES
    return planes, support, under
