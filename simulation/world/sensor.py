"""What real depth cameras make of a perfect picture."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import cv2
import numpy as np

from analysis.arrays import Colour, Depth, Floats, Ints, kernel
from analysis.geometry import Floor, Lens
from simulation.fabrics import Random
from simulation.world.raster import Canvas

NOISE_SIDE = 1024
EDGE_M = 0.07


class Flaws(NamedTuple):
    """Lengths on the image are in pixels at a focal length of 570."""

    ragged_px: float  # how far an edge wanders
    fatten_px: float  # how far a near edge spreads over what is behind it
    baseline_m: float  # to the projector, which casts the shadows
    step: float  # of disparity, in 1/m
    ripple: float  # noise of disparity that is smooth over a few pixels, in 1/m
    wave: float  # and over a few dozen
    grain_m: float  # noise of each pixel alone, at 1 m
    flying: float  # share of edge pixels that land between the two surfaces
    edge_loss: float  # share of edge pixels with no reading
    grazing: float  # a surface steeper than this, as a tangent, gives no reading
    nearest_m: float
    farthest_m: float


@dataclass(frozen=True)
class Model:
    size: tuple[int, int]
    focal_px: float
    flaws: Flaws


MODELS = {
    # Disparity comes in eighths of a pixel over a 7.5 cm baseline.
    "kinect1": Model((640, 480), 570, Flaws(0.7, 1.7, 0.075, 0.00287, 0.0007, 0.0003, 0, 0, 0.06, 9, 0.5, 8)),
    "kinect2": Model((512, 424), 365, Flaws(0.3, 0, 0.03, 0, 0.0001, 0.0002, 0.0016, 0.5, 0.3, 12, 0.5, 7)),
    "stereo": Model((640, 480), 420, Flaws(1.1, 2.0, 0.05, 0.0012, 0.0008, 0.0015, 0, 0.35, 0.08, 14, 0.3, 8)),
}


@dataclass(frozen=True, eq=False)
class Sensor:
    """One camera, with the errors that it keeps from frame to frame."""

    size: tuple[int, int]
    lens: Lens
    flaws: Flaws
    scale: float = 1.0
    floor_error: tuple[float, float, float] = (0, 0, 0)  # of the normal's x and z, and of the height in metres
    colour_shift_px: tuple[int, int] = (0, 0)
    cast: tuple[float, float, float] = (1, 1, 1)

    @classmethod
    def random(cls, random: Random, model: str | None = None, shrink: int = 1, variety: float = 0.1) -> Self:
        chosen = MODELS[model or str(random.choice(list(MODELS), p=[0.55, 0.25, 0.2]))]
        width, height = chosen.size[0] // shrink, chosen.size[1] // shrink
        focal_px = chosen.focal_px * random.uniform(1 - variety / 3, 1 + variety / 10) / shrink
        varied = np.array(chosen.flaws, float)
        varied[:-2] *= np.exp(random.normal(0, variety, len(varied) - 2))
        red, green, blue = random.normal(1, 0.07, 3) * random.uniform(0.8, 1.15)
        return cls(
            (width, height),
            Lens(focal_px, focal_px, (width - 1) / 2, (height - 1) / 2),
            Flaws(*varied.tolist()),
            random.normal(1, 0.004),
            (random.normal(0, 0.002), random.normal(0, 0.002), random.normal(0, 0.005)),
            (round(random.normal(0, 2.5) / shrink), round(random.normal(0, 1.5) / shrink)),
            (red, green, blue),
        )

    def cropped(self, left: int, top: int, size: tuple[int, int]) -> Self:
        return replace(self, size=size, lens=self.lens.cropped(left, top))

    def measured_floor(self, true: Floor) -> Floor:
        """What fitting a plane to this camera's depth would give."""
        up = true.up + np.array([self.floor_error[0], 0, self.floor_error[1]])
        a, b, c = up / np.linalg.norm(up)
        return Floor(float(a), float(b), float(c), true.d * self.scale + self.floor_error[2])

    def depth(self, canvas: Canvas, random: Random) -> tuple[Depth, Ints]:
        """The depth image, and the person whom each of its pixels shows."""
        rows, columns = canvas.depth_m.shape
        white, fine, coarse = _noise_bank(max(1, round(self.lens.fx / 190)))
        corners = random.integers(0, (NOISE_SIDE - rows, NOISE_SIDE - columns), (6, 2))
        fields = zip((fine, fine, fine, coarse, coarse, white), corners, strict=True)
        noise = tuple(field[top : top + rows, left : left + columns] for field, (top, left) in fields)
        return _sense(canvas.depth_m, canvas.owner, canvas.absorbs, noise, self.flaws, self.lens.fx, self.scale)

    def colour(self, canvas: Canvas, random: Random) -> Colour | None:
        if not canvas.colour.size:
            return None
        shifted = np.roll(canvas.colour, self.colour_shift_px[::-1], (0, 1))
        tinted = cv2.transform(cv2.blur(shifted, (2, 2)), np.diag(self.cast))
        top, left = random.integers(0, 64, 2)
        return np.asarray(
            cv2.add(tinted, _colour_grain()[top : top + len(tinted), left : left + tinted.shape[1]]), np.uint8
        )


@cache
def _noise_bank(grain_px: int) -> tuple[Floats, ...]:
    """Fields of unit variance, from which each frame takes a random window."""
    random = np.random.default_rng(grain_px)
    sides = NOISE_SIDE, NOISE_SIDE * 2 // (3 * grain_px), NOISE_SIDE // (7 * grain_px)
    small = (random.standard_normal((side, side), np.float32) for side in sides)
    fields = (np.asarray(cv2.resize(field, (NOISE_SIDE, NOISE_SIDE), interpolation=cv2.INTER_CUBIC)) for field in small)
    return tuple(np.asarray(field / field.std(), np.float32) for field in fields)


@cache
def _colour_grain() -> Colour:
    return np.random.default_rng(0).integers(0, 9, (NOISE_SIDE, NOISE_SIDE, 3), np.uint8)


@kernel
def _sense(
    true_m: Floats,
    true_owner: Ints,
    absorbs: Floats,
    noise: tuple[Floats, ...],
    flaws: Flaws,
    focal_px: float,
    scale: float,
) -> tuple[Depth, Ints]:
    rows, columns = true_m.shape
    depth_mm, owner = np.zeros((rows, columns), np.uint16), np.zeros((rows, columns), np.int8)
    wander_u, wander_v, ripple, wave, patchy, white = noise
    ragged, fatten = flaws.ragged_px * focal_px / 570, flaws.fatten_px * focal_px / 570
    for v in range(rows):
        lit_from = np.inf  # the leftmost projector column that nearer things to the right have used up
        for u in range(columns - 1, -1, -1):
            i = min(max(int(v + 0.5 + ragged * wander_v[v, u]), 0), rows - 1)
            j = min(max(int(u + 0.5 + ragged * wander_u[v, u]), 0), columns - 1)
            reach = max(1, int(fatten + 0.5))
            z = near = far = true_m[i, j]
            near_i, near_j = i, j
            for y, x in ((i - reach, j), (i + reach, j), (i, j - reach), (i, j + reach)):
                if 0 <= y < rows and 0 <= x < columns:
                    far = max(far, true_m[y, x])
                    if true_m[y, x] < near:
                        near, near_i, near_j = true_m[y, x], y, x
            steepness = (far - near) * focal_px / (2 * reach * z)
            at_edge = far - near > EDGE_M and steepness > 20
            if z - near > EDGE_M and at_edge and fatten + 0.3 * ripple[v, u] > reach - 0.5:
                z, i, j = near, near_i, near_j
            column = u - flaws.baseline_m * focal_px / z
            shadowed = column > lit_from + 1
            lit_from = min(lit_from, column)
            # About uniform from 0 to 1, in patches.
            mixed = 0.9 * patchy[v, u] + 0.43 * ripple[v, u]
            chance = 0.5 + 0.5 * mixed / np.sqrt(1.2 + mixed * mixed) * 1.08
            loss = absorbs[i, j] + (
                flaws.edge_loss if at_edge else steepness / flaws.grazing - 1 if steepness > flaws.grazing else 0
            )
            if shadowed or (loss > 0 and chance < loss) or not flaws.nearest_m < z < flaws.farthest_m + 0.3 * mixed:
                continue
            if at_edge and abs(white[v, u]) < 1.3 * flaws.flying and far - near < 2.5:
                z = near + (far - near) * abs(white[v, u]) / (1.3 * flaws.flying)
            disparity = 1 / z + flaws.ripple * ripple[v, u] + flaws.wave * wave[v, u]
            if flaws.step:
                disparity = np.floor(disparity / flaws.step + 0.5) * flaws.step
            depth_mm[v, u] = 1000 * scale * (1 / disparity + flaws.grain_m * z * white[v, u]) + 0.5
            owner[v, u] = true_owner[i, j] if abs(z - true_m[i, j]) < 2 * EDGE_M else 0
    return depth_mm, owner
