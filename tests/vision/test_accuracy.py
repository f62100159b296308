"""Accuracy floors for naming, on seeded simulated people."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.default.metric import Metric, adapt_if_better, shipped_metric
from analysis.default.outfit import describe_clothes
from analysis.default.shape import WEIGHTS, ShapeReader, information
from analysis.look import Quality
from analysis.method import Verdict
from evaluation.experiments import appearance_paper, on_foot
from evaluation.metrics import Tally
from simulation.fabrics import generated_people
from tests.scenery import looks_of


def test_people_are_named_on_another_day_in_the_dark_and_strangers_are_not():
    figures = {(name, method): tally.summary() for name, method, tally in on_foot(14, seed=77, days=1).results()}
    walking, seated = (figures[f"another day, {posture}", "default"] for posture in ("walking", "seated"))

    assert walking["rank1"] >= 0.85 > figures["another day, walking", "volume"]["rank1"]
    assert seated["rank1"] >= 0.6
    assert walking["named_rightly"] >= 0.4
    assert walking["named_wrongly"] == seated["named_wrongly"] == 0
    assert walking["strangers_named"] + seated["strangers_named"] <= 1 / 14 + 1e-3


def test_a_front_is_matched_to_its_back():
    rank1 = {method: tally.summary()["rank1"] for _, method, tally in appearance_paper(12)}
    assert rank1["default"] >= max(0.9, rank1["mcd"])


def test_a_half_hidden_look_counts_for_less_and_a_cut_head_for_nothing():
    reader, look = ShapeReader(), looks_of(1)[-1]
    half = look.depth_mm.copy()
    half[len(half) // 4 :] = 0

    assert information(reader.read(replace(look, depth_mm=half))) < 0.85 * information(reader.read(look))
    assert reader.read(replace(look, quality=Quality(head_clipped=True))) is None
    assert WEIGHTS.stat().st_size < 5e6


def test_the_metric_adapts_to_a_camera_with_a_strong_cast():
    along = np.indices((128, 48))[0] / 108 - 0.18

    def view(colour, mask, cast):
        return describe_clothes(np.maximum(colour * cast, 1).astype(np.uint8) * mask[..., None], along)

    people = [
        np.stack([view(*person, cast) for cast in ((1, 1, 1), (1, 0.7, 0.4))]) for person in generated_people(160, 9)
    ]
    adapted = Metric.from_bytes(adapt_if_better(people[:100]).to_bytes())
    before, after = (
        np.mean(m.cross_view_cosines(people[100:]).argmax(1) == np.arange(60)) for m in (shipped_metric(), adapted)
    )

    assert after > before + 0.05
    assert adapt_if_better(people[:10]) is None


def test_the_measures():
    tally = Tally(4)
    ranking = [(0, 3.0), (1, 2.0), (2, 2.0), (3, 0.0)]
    tally.ranks = [tally.rank_of(0, Verdict(ranking)), tally.rank_of(1, Verdict(ranking)), tally.rank_of(0, Verdict())]
    for person in (0, 1, None):
        tally.note_name(person, Verdict(ranking, "probably"))
    tally.note_name(None, Verdict(ranking, "might_be"))

    assert tally.ranks == [1, 3, 4]
    assert tally.summary() == pytest.approx(
        {"gallery": 4, "probes": 3, "rank1": 1 / 3, "rank5": 1, "nauc": 7 / 12}
        | {"named_rightly": 0.5, "named_wrongly": 0.5, "strangers_named": 0.5},
        abs=1e-3,
    )
