import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.default import layout
from analysis.default.shape import DIMENSIONS, LASTING, fuse, same_body
from analysis.register.people import across_days
from tests.made_up import ADA, BODIES, STRANGER, looks


@given(st.integers(1, 200), st.floats(0.1, 30))
def test_a_hundred_looks_are_not_a_hundred_proofs(count, precision):
    fused = fuse(layout.beliefs(looks(ADA, precision, count=count)))
    assert 0.99 * precision <= fused[1, 0] < 4 * precision


def test_one_wild_look_counts_for_little():
    fused = fuse(layout.beliefs(np.concatenate([looks(ADA), looks(STRANGER, count=1)])))
    assert abs(fused[0] - BODIES[ADA]).mean() < 0.05


def test_the_ratio_is_a_true_likelihood_ratio():
    random = np.random.default_rng(1)

    def reading():
        return np.stack([random.normal(size=DIMENSIONS) * (1 + 1 / 0.15) ** 0.5, np.full(DIMENSIONS, 0.15)])

    strangers = np.array([same_body(reading(), reading()[None])[0] for _ in range(20_000)])
    assert np.exp(strangers).mean() == pytest.approx(1, abs=0.05)


def test_days_in_other_clothes_each_count_in_full():
    alike, unlike = ([layout.beliefs(looks(ADA, coat=n * step))[0] for n in range(4)] for step in (0, 1))
    assert across_days(unlike)[1, LASTING] == pytest.approx(across_days(alike)[1, LASTING])
