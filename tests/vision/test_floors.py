"""Seeded floors for exits and for names, through the whole of `replay`."""

from datetime import UTC, datetime
from functools import cache

import numpy as np
import pytest

from analysis.default import layout
from analysis.default.shape import DIMENSIONS, LASTING, SHARED_ERROR
from analysis.method import Passage
from evaluation.exit_trial import FALSE_EXITS, LONE, NOTICED, RESIDENTS, footage_of, score_exits
from evaluation.naming_score import score_names
from evaluation.replay.home import OfflineHome, Passed
from evaluation.replay.playing import play
from evaluation.replay.seen import Seen, SeenPassage, SeenTrack
from evaluation.witness import witness
from simulation.site import SimulatedSite
from tests.made_up import method

SITE = SimulatedSite(seed=7, residents=8, carers=1, visitors=5, days=1, walks=3, outings=5, shrink=2)


@cache
def filmed_day():
    return list(play(footage_of(SITE), witness))


def test_every_resident_rings_and_visitors_can_leave_in_quiet():
    did, were = score_exits(SITE, filmed_day())

    assert did[RESIDENTS] == were[RESIDENTS] >= 5
    assert did[FALSE_EXITS] == 0
    assert did[NOTICED] >= were[NOTICED] - 1
    assert did[LONE] <= were[LONE] / 2


def test_residents_are_named_and_never_wrongly():
    figures = score_names(filmed_day(), SITE.members)

    assert figures["resident_tracks_named"] >= 0.75
    assert figures["time_named_wrongly"] <= 0.005
    assert figures["visitor_tracks_named"] == figures["carer_tracks_named"] == figures["in_two_places"] == 0


def risks_of_coming_and_going(seed, residents=20, visitors=20):
    """The hardest case, too rare to film enough of: nobody was seen indoors, and all come in and go out in a coat."""
    random, precision = np.random.default_rng(seed), 1.6
    bodies = random.normal(size=(residents + visitors, DIMENSIONS))

    def reading(person, figure):
        traits = np.concatenate([bodies[person, LASTING], figure])
        values = traits + random.normal(size=DIMENSIONS) * np.sqrt((SHARED_ERROR + (1 - SHARED_ERROR) / 4) / precision)
        return np.stack([layout.row(1, 0, 0, (1, 0), np.stack([values, np.full(DIMENSIONS, precision)]), None)] * 4)

    def any_figure():
        return random.normal(size=DIMENSIONS - LASTING.stop)

    enrolled = {person: [method.template(reading(person, any_figure()))] for person in range(residents)}
    figures, recordings = [any_figure() for _ in bodies], []
    for inward in (True, False):
        for person in random.permutation(len(bodies)).tolist():
            track = SeenTrack(
                1, 0, 3, 4, 12, [(0.5 * n, each) for n, each in enumerate(reading(person, figures[person]))]
            )
            start = datetime.fromtimestamp(2e9 + 30 * len(recordings), UTC)
            passage = SeenPassage(1, "door", Passage(inward, 0.5 if inward else 3), 3)
            recordings.append(Seen(f"{person} {inward}", "hall", start, {1: track}, [passage]))
    events = OfflineHome(method, enrolled, range(residents), True).play(recordings)
    rulings = {
        int(each.seen.name.split()[0]): each.ruling for each in events if isinstance(each, Passed) and each.ruling
    }
    return [rulings[person] for person in range(len(bodies))]


@pytest.fixture(scope="module")
def rulings():
    return np.array([risks_of_coming_and_going(seed) for seed in range(4)])


def test_every_resident_who_was_away_rings_when_she_leaves_again(rulings):
    """Some are within a factor of ten of the threshold, so a looser one fails this."""
    residents = rulings[:, :20].ravel()
    assert all(each.rings for each in residents)
    assert min(each.risk for each in residents) < 1e-2


def test_most_of_the_visitors_among_them_are_quiet(rulings):
    assert np.mean([each.rings for each in rulings[:, 20:].ravel()]) <= 0.4
