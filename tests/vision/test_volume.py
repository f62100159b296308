from dataclasses import replace

import numpy as np
import pytest

from analysis.certainty import Certainty
from analysis.geometry import Floor, Lens
from analysis.look import JOINT_COUNT, Joint, Look, Quality
from analysis.volume.features import measure
from analysis.volume.method import VolumeMethod
from analysis.volume.upper_body import find_upper_bodies
from simulation.fabrics import Fabric
from simulation.mesh import box, lathe
from simulation.world.raster import Canvas, Viewpoint
from tests.support import judged

CLAY = Fabric.plain(np.ones(3))
TRUNK_M, NECK_M, HEAD_M, TOP_M = 0.2, 0.05, 0.1, 1.7  # three radii and a height
LEVEL = Floor.seen_from(1.3)


def look_at(mesh, floor=LEVEL, away_m=4):
    view = Viewpoint(Lens(900, 900, 320, 400), (640, 800), floor)
    canvas = Canvas.blank(view, lit=False)
    canvas.draw(mesh.moved((0, 0, away_m)), view)
    depth_mm = np.where(canvas.depth_m < 10, np.rint(canvas.depth_m * 1000), 0).astype(np.uint16)
    return Look(depth_mm, None, view.lens, floor, (0, TOP_M - HEAD_M, away_m))


def skittle():
    """A cylinder, a neck that is narrowest 0.23 m below the top, and a ball."""
    turn = np.linspace(-1, np.pi / 2, 12)
    heights = [0, 1.42, 1.43, 1.47, *(TOP_M - HEAD_M + HEAD_M * np.sin(turn))]
    return lathe(heights, [TRUNK_M, TRUNK_M, NECK_M + 0.02, NECK_M - 0.01, *(HEAD_M * np.cos(turn))], CLAY)


@pytest.mark.parametrize("floor", [LEVEL, Floor.seen_from(2.2, 16, 10)])
def test_the_features_of_a_solid_of_known_size(floor):
    features = measure(look_at(skittle(), floor))
    plane_m = 0.05  # before the axis: the depth of a shoulder point is that of the outer 2 cm of the round trunk
    cap_m3 = np.pi * (HEAD_M - plane_m) ** 2 * (2 * HEAD_M + plane_m) / 3
    segment_m2 = TRUNK_M**2 * np.arccos(plane_m / TRUNK_M) - plane_m * np.sqrt(TRUNK_M**2 - plane_m**2)

    assert features.height_m == pytest.approx(TOP_M, abs=0.01)
    assert features.shoulder_width_m == pytest.approx(2 * TRUNK_M, abs=0.02)
    assert features.face_length_m == pytest.approx(0.23, abs=0.025)
    assert features.head_m3 == pytest.approx(cap_m3, rel=0.2)
    assert features.upper_torso_m3 == pytest.approx(segment_m2 * 0.225, rel=0.15)
    assert features.lower_torso_m3 == pytest.approx(segment_m2 * 0.275, rel=0.15)


def test_a_skeleton_gives_the_landmarks_and_exact_volumes():
    joints = np.tile([0.0, 1.0, 4.0], (JOINT_COUNT, 1))
    joints[Joint.SHOULDER_CENTRE, 1], joints[Joint.HIP_CENTRE, 1] = 1.4, 0.9
    joints[Joint.LEFT_SHOULDER], joints[Joint.RIGHT_SHOULDER] = (-0.15, 1.4, 4), (0.15, 1.4, 4)
    look = replace(look_at(box((0, 0.85, 0), (0.4, 1.7, 0.2), CLAY)), skeleton=LEVEL.to_camera(joints))

    features = measure(look, use_skeleton=True)

    assert features.shoulder_width_m == pytest.approx(0.3)
    assert features[3:] == pytest.approx([0.3 * 0.1 * height for height in (0.3, 0.25, 0.25)], rel=0.04)


@pytest.mark.parametrize(
    ("mesh", "count"),
    [(skittle(), 1), (box((0, 0.9, 0), (0.1, 1.8, 0.1), CLAY), 0), (box((0, 0.4, 0), (1, 0.8, 1), CLAY), 0)],
)
def test_the_template_takes_a_head_and_shoulders_but_no_post_or_crate(mesh, count):
    look = look_at(mesh)
    assert len(find_upper_bodies(look.depth_mm, look.lens, look.floor)) == count


@pytest.mark.parametrize("quality", [Quality(head_clipped=True), Quality(head_holed=True)])
def test_a_cut_or_holed_head_is_not_measured(quality):
    assert VolumeMethod().describe(replace(look_at(skittle()), quality=quality)) is None


def features_near(height_m, count=20):
    noise = np.random.default_rng(round(height_m * 100) + count).normal(0, 0.005, (count, 6))
    return (height_m * np.array([1, 0.27, 0.13, 0.001, 0.004, 0.006]) * (1 + noise)).astype(np.float32)


def test_the_vote_names_only_past_its_margin():
    people = [features_near(height_m) for height_m in (1.55, 1.7, 1.85)]
    clear, split = features_near(1.7, 6), np.concatenate([features_near(1.55, 4), features_near(1.85, 3)])

    verdicts = [judged(VolumeMethod(), people, descriptors) for descriptors in (clear, split, clear[:1])]

    assert [(v.ranking[0][0], v.certainty) for v in verdicts] == [(1, "probably"), (0, "might_be"), (1, "might_be")]


def test_the_only_person_enrolled_is_never_probable():
    assert judged(VolumeMethod(), [features_near(1.7)], features_near(1.5)).certainty == Certainty.MIGHT_BE
