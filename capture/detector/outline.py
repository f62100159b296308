"""From the inspector's coarse cells to measurements, and to the person's own pixels."""

import numpy as np

from analysis.arrays import Box, Depth, Floats, Ints, Mask, kernel
from capture.detector.windows import INSPECTING

CELL_M = INSPECTING.cell_m
REACH_M = 1.45  # from the chest; a stray cell beyond it is not this person
HEAD_REACH_M = 0.17
TORSO_REACH_M = 0.28
FLOOR_CLEARANCE_M = 0.025


@kernel
def measure_cells(
    depth_mm: Depth, pixels: Ints, logits: Floats, m: Floats, chest: Floats, head: Floats
) -> tuple[int, Box, float, float, Ints]:
    """The number of the person's cells, their box, the torso's depth, the height, and some pixels of the torso."""
    (rows, columns), cells = depth_mm.shape, len(logits)
    left, top, right, bottom = columns, rows, 0, 0
    depths, torso = np.empty(cells * cells), np.empty(cells * cells, np.int32)
    count, on_torso, total_m, crown_m = 0, 0, 0.0, -1.0
    for row in range(cells):
        for column in range(cells):
            pixel = pixels[row, column]
            if logits[row, column] <= 0 or pixel < 0:
                continue
            v, u = divmod(pixel, columns)
            z = depth_mm[v, u] * 0.001
            x = z * (m[0, 0] * u + m[0, 1] * v + m[0, 2])
            y = z * (m[1, 0] * u + m[1, 1] * v + m[1, 2]) + m[1, 3]
            ahead = z * (m[2, 0] * u + m[2, 1] * v + m[2, 2])
            from_chest = (x - chest[0]) ** 2 + (y - chest[1]) ** 2 + (ahead - chest[2]) ** 2
            if z == 0 or from_chest > REACH_M**2:
                logits[row, column] = -5
                continue
            left, top, right, bottom = min(left, u), min(top, v), max(right, u), max(bottom, v)
            count, total_m = count + 1, total_m + z
            if from_chest < TORSO_REACH_M**2:
                depths[on_torso], torso[on_torso] = z, pixel
                on_torso += 1
            if (x - head[0]) ** 2 + (ahead - head[2]) ** 2 < HEAD_REACH_M**2 and y < head[1] + HEAD_REACH_M:
                crown_m = max(crown_m, y)
    distance_m = np.median(depths[:on_torso]) if on_torso else total_m / max(count, 1)
    margin = int(CELL_M / (max(distance_m, 0.3) * np.hypot(m[0, 0], m[1, 0]))) + 1  # a cell, in pixels
    box = max(left - margin, 0), max(top - margin, 0), min(right + margin, columns - 1), min(bottom + margin, rows - 1)
    # The crown lies half a cell above the highest one. Where it gives no reading, the head's centre tells.
    return count, box, distance_m, crown_m + 0.015 if crown_m > head[1] else head[1] + 0.115, torso[:on_torso]


@kernel
def shared_cells(pixels: Ints, logits: Floats, columns: int, to_other: Floats, other_logits: Floats) -> float:
    """The share of one person's cells that are another's too. `to_other` maps a pixel to the other's cells."""
    own, shared, cells = 0, 0, len(logits)
    for row in range(cells):
        for column in range(cells):
            if logits[row, column] > 0 and pixels[row, column] >= 0:
                v, u = divmod(pixels[row, column], columns)
                x = round(to_other[0, 0] * u + to_other[0, 1] * v + to_other[0, 2])
                y = round(to_other[1, 0] * u + to_other[1, 1] * v + to_other[1, 2])
                own += 1
                shared += 0 <= x < cells and 0 <= y < cells and other_logits[y, x] > 0
    return shared / max(own, 1)


@kernel
def refine_outline(depth_mm: Depth, box: Box, to_cell: Floats, pixels: Ints, logits: Floats, m: Floats) -> Mask:
    """Each pixel follows the cells around it that are at its own depth, so the outline keeps to the true edge."""
    left, top, right, bottom = box
    flat, cells = depth_mm.ravel(), len(logits)
    mask = np.zeros((bottom - top + 1, right - left + 1), np.bool_)
    for v in range(top, bottom + 1):
        for u in range(left, right + 1):
            z = depth_mm[v, u] * 0.001
            if z == 0 or m[1, 3] + z * (m[1, 0] * u + m[1, 1] * v + m[1, 2]) < FLOOR_CLEARANCE_M:
                continue
            x = to_cell[0, 0] * u + to_cell[0, 1] * v + to_cell[0, 2]
            y = to_cell[1, 0] * u + to_cell[1, 1] * v + to_cell[1, 2]
            vote, tolerance = 0.0, 0.09 + 0.004 * z * z
            for row in range(max(int(y + 0.5) - 1, 0), min(int(y + 0.5) + 2, cells)):
                for column in range(max(int(x + 0.5) - 1, 0), min(int(x + 0.5) + 2, cells)):
                    if pixels[row, column] >= 0:
                        alike = 1 - abs(flat[pixels[row, column]] * 0.001 - z) / tolerance
                        if alike > 0:
                            near = 1 / (0.3 + (row - y) ** 2 + (column - x) ** 2)
                            vote += alike * near * min(max(logits[row, column], -3), 3)
            mask[v - top, u - left] = vote > 0
    return mask
