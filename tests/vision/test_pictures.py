from dataclasses import replace

from analysis.look import Quality
from analysis.pictures import merit
from tests.scenery import looks_of


def test_a_whole_figure_with_faults_is_shown_rather_than_a_faultless_head_and_shoulders():
    far, near = looks_of(1)[0], looks_of(1)[-1]
    bust = replace(near, depth_mm=near.depth_mm[: len(near.depth_mm) // 3], colour=None, quality=Quality())
    whole = replace(far, quality=Quality(merged=True, far=True))
    assert merit(whole) > merit(bust)
    assert merit(near) > merit(whole)
