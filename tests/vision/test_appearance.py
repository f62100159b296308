import numpy as np
import pytest

from analysis.appearance.method import AppearanceMethod
from analysis.appearance.parts import split_by_asymmetry, split_by_skeleton
from analysis.appearance.patches import bags, dissimilarities
from analysis.appearance.prototypes import build_prototypes
from analysis.look import JOINT_COUNT, Joint
from analysis.method import describe_all
from simulation.fabrics import generated_people
from tests.scenery import looks_of
from tests.support import judged

method = AppearanceMethod()


def doll(waist=70):
    colour, mask = np.zeros((128, 64, 3), np.uint8), np.zeros((128, 64), bool)
    mask[:20, 26:38] = mask[20:, 10:54] = True
    colour[20:waist], colour[waist:] = (250, 240, 240), (0, 0, 40)
    return colour * mask[..., None], mask


@pytest.mark.parametrize("waist", [58, 70, 80])
def test_sdalf_finds_the_neck_and_the_change_of_colour(waist):
    torso, legs = split_by_asymmetry(*doll(waist))
    assert (torso.stop, legs.start, legs.stop) == (waist, waist, 128)
    assert 20 <= torso.start <= 32


def test_a_skeleton_splits_at_the_papers_joints():
    rows = np.zeros(JOINT_COUNT)
    rows[[Joint.HEAD, Joint.SHOULDER_CENTRE, Joint.HIP_CENTRE, Joint.LEFT_FOOT, Joint.RIGHT_FOOT]] = (
        10,
        26,
        60,
        118,
        122,
    )
    assert split_by_skeleton(rows) == (range(18, 60), range(60, 122))


def test_patches_are_histograms_of_the_foreground_alone():
    torso, _ = bags(*doll(), (range(20, 70), range(70, 128)))

    assert 40 < len(torso) <= 80
    assert torso.sum(1) == pytest.approx(1)
    assert (np.count_nonzero(torso, axis=1) == 3).all()


def test_the_dissimilarity_is_the_eleventh_smallest_distance():
    near, far = np.eye(40)[:1], np.eye(40)[1:2]
    assert dissimilarities(np.vstack([near] * 11 + [far] * 30), near) == pytest.approx([0])
    assert dissimilarities(np.vstack([near] * 10 + [far] * 30), near) == pytest.approx([1])
    assert dissimilarities(near, near) == pytest.approx([0])


def test_prototypes_are_real_patches_and_always_the_same():
    first, again = (build_prototypes(generated_people(20), count=8) for _ in range(2))

    assert [part.shape for part in first] == [(8, 40), (8, 40)]
    assert first[0].sum(1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(first, again)


def test_a_template_is_the_five_largest_silhouettes():
    areas = np.array([[3], [9], [1], [7], [5], [8], [2]], np.float32)
    assert method.template(areas).ravel().tolist() == [9, 8, 7, 5, 3]


def test_only_a_larger_silhouette_changes_the_match_and_the_median_scores_it():
    def descriptor(area, value):
        return [area, value, value]

    templates = method.template_scorer([np.array([descriptor(1, v) for v in (0.5, 0.4, 0.0)], np.float32)])

    assert templates(np.array([descriptor(9, 0.5), descriptor(5, 0.9)], np.float32)) == pytest.approx([0.9])
    assert templates(np.array([descriptor(9, 0.5), descriptor(10, 0.9)], np.float32)) == pytest.approx([0.5])


def test_a_resident_is_named_through_their_enrolled_tracks():
    people = [describe_all(method, looks_of(seed)[1::2]) for seed in (1, 2, 3)]
    assert judged(method, people, describe_all(method, looks_of(2)[::2])).person == 1


def test_without_colour_there_is_no_descriptor():
    assert describe_all(method, looks_of(1, lit=False)) is None
