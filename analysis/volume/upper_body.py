"""The upper-body detector of Mitzel and Leibe, which the volume paper starts from.

Regions of interest come from a floor plan of the points. Near each peak of a region's top outline, a window of
depth is compared with a head-and-shoulders template. Regions are first drawn upright, so the camera may be tilted.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from analysis.arrays import Depth, Floats, Mask, kernel
from analysis.geometry import Floor, Lens
from analysis.upright import facing, upright_view

TEMPLATE_CELLS = 30
BODY_CELLS = 90  # so the template spans the top third of a person
MAX_DIFFERENCE = 0.25  # mean squared, between a normalised window and the template
MAX_OVERLAP = 0.3
PLAN_CELL_M = 0.05
PLAN_HALF_WIDTH_M, PLAN_DEPTH_M = 5.0, 7.0
VOTING_HEIGHTS_M = (0.1, 2.5)
TOP_HEIGHTS_M = (1.0, 2.1)
MIN_PLAN_SURFACE_M2 = 0.0025  # of upright surface over one plan cell, after blurring
MIN_REGION_CELLS = 10
HEADROOM_CELLS = 3
SIDEWAYS_CELLS = 5


@dataclass(frozen=True)
class UpperBody:
    """An upright square that faces the camera and holds a head and shoulders."""

    top: Floats  # the room point at the middle of its top edge
    side_m: float
    difference: float

    def holds(self, room_points: Floats) -> Mask:
        local = (room_points - self.top) @ facing(self.top[0], self.top[2]).T
        return np.asarray((abs(local[:, 0]) <= self.side_m / 2) & (local[:, 1] >= -self.side_m) & (local[:, 1] <= 0))


@cache
def template() -> Floats:
    """1 on a drawn head, neck and sloping shoulders, and 0 around them."""
    y, x = (np.mgrid[:TEMPLATE_CELLS, :TEMPLATE_CELLS] + 0.5) / TEMPLATE_CELLS
    x -= 0.5
    head = (x / 0.15) ** 2 + ((y - 0.21) / 0.2) ** 2 <= 1
    neck = (abs(x) <= 0.1) & (y >= 0.3)
    shoulders = abs(x / 0.42) ** 2.5 + abs((y - 1) / 0.55) ** 2.5 <= 1
    return np.asarray(head | neck | shoulders, np.float32)


def find_upper_bodies(depth_mm: Depth, lens: Lens, floor: Floor) -> list[UpperBody]:
    """Best first."""
    rows, columns = np.nonzero(depth_mm)
    depth_m = depth_mm[rows, columns] / 1000
    points = floor.to_room(lens.unproject(columns * 1.0, rows * 1.0, depth_m))
    regions = _plan_regions(points, depth_m**2 / (lens.fx * lens.fy))
    found = []
    for region in np.unique(regions[regions > 0]):
        inside = regions == region
        if TOP_HEIGHTS_M[0] <= points[inside, 1].max() <= TOP_HEIGHTS_M[1]:
            alone = np.zeros_like(depth_mm)
            alone[rows[inside], columns[inside]] = depth_mm[rows[inside], columns[inside]]
            found += _search_region(alone, lens, floor, points[inside])
    return _without_overlaps(found)


def _plan_regions(points: Floats, areas_m2: Floats) -> Floats:
    """The number of each point's region on the floor plan, 0 for none."""
    shape = round(PLAN_DEPTH_M / PLAN_CELL_M), round(2 * PLAN_HALF_WIDTH_M / PLAN_CELL_M)
    row = np.floor(points[:, 2] / PLAN_CELL_M).astype(int)
    column = np.floor((points[:, 0] + PLAN_HALF_WIDTH_M) / PLAN_CELL_M).astype(int)
    votes = (row >= 0) & (row < shape[0]) & (column >= 0) & (column < shape[1])
    votes &= (points[:, 1] >= VOTING_HEIGHTS_M[0]) & (points[:, 1] <= VOTING_HEIGHTS_M[1])
    cell = np.where(votes, row * shape[1] + column, 0)
    plan = np.bincount(cell, areas_m2 * votes, shape[0] * shape[1]).reshape(shape).astype(np.float32)
    occupied = cv2.GaussianBlur(plan, (0, 0), 2) > MIN_PLAN_SURFACE_M2
    _, labels, stats, _ = cv2.connectedComponentsWithStats(occupied.astype(np.uint8))
    large = stats[:, cv2.CC_STAT_AREA] >= MIN_REGION_CELLS
    return np.asarray((labels * large[np.asarray(labels, int)]).ravel()[cell] * votes)


def _search_region(depth_mm: Depth, lens: Lens, floor: Floor, points: Floats) -> list[UpperBody]:
    height_m = float(points[:, 1].max())
    cell_m = height_m / BODY_CELLS
    across_m, _, ahead_m = points.mean(0)
    turn = facing(across_m, ahead_m)
    half_cells = math.ceil(abs(points @ turn[0]).max() / cell_m) + TEMPLATE_CELLS // 2 + SIDEWAYS_CELLS
    top = np.array([across_m, height_m + HEADROOM_CELLS * cell_m, ahead_m])
    view = upright_view(depth_mm, lens, floor, top, cell_m, (BODY_CELLS // 2 + TEMPLATE_CELLS, 2 * half_cells))
    outline = np.where(view.any(0), (view > 0).argmax(0), len(view)).astype(np.float32)
    highest_nearby = cv2.erode(outline[None], np.ones((1, 2 * SIDEWAYS_CELLS + 1), np.uint8))[0]
    found = []
    for peak in np.flatnonzero((outline == highest_nearby) & (outline < BODY_CELLS // 2)):
        difference, row, column, distance_m = _best_window(view, template(), int(outline[peak]), int(peak))
        if difference < MAX_DIFFERENCE:
            local = np.array([(column - half_cells) * cell_m, top[1] - row * cell_m, distance_m])
            found.append(UpperBody(local @ turn, TEMPLATE_CELLS * cell_m, difference))
    return found


@kernel
def _best_window(view: Floats, drawn: Floats, peak_row: int, peak_column: int) -> tuple[float, int, int, float]:
    """The least difference near a peak, with that window's top row, middle column and distance."""
    size, half = len(drawn), len(drawn) // 2
    best = (1e9, 0, 0, 0.0)
    for row in range(max(0, peak_row - 1), peak_row + 2):
        for column in range(peak_column - SIDEWAYS_CELLS, peak_column + SIDEWAYS_CELLS + 1):
            if column < half or column + half > view.shape[1]:
                continue
            window = view[row : row + size, column - half : column + half]
            centre = window[half - 5 : half + 5, half - 5 : half + 5].flatten()
            if centre.any():
                distance = float(np.median(centre[centre > 0]))
                difference = float(np.mean((window / distance - drawn) ** 2))
                if difference < best[0]:
                    best = (difference, row, column, distance)
    return best


def _without_overlaps(found: list[UpperBody]) -> list[UpperBody]:
    kept: list[UpperBody] = []
    for body in sorted(found, key=lambda body: body.difference):
        if all(math.dist(body.top[::2], other.top[::2]) > (1 - MAX_OVERLAP) * body.side_m for other in kept):
            kept.append(body)
    return kept
