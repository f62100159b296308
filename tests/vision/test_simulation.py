import itertools
import json
from collections import defaultdict

import numpy as np
import pytest

from simulation.home.cast import Mobility, dressed
from simulation.home.day import ENROLMENT_DAY, Home
from simulation.home.rooms import Room
from simulation.people import poses
from simulation.people.figure import Figure, Stance
from simulation.people.outfit import Garment, Outfit
from simulation.people.person import BODIES, Person
from simulation.world.sensor import MODELS
from tests.scenery import TOWARD_CAMERA, bare_stage, somebody, walking
from tests.support import json_lines, reidweb

BODY_KG_M3 = 1040


def test_bodies_have_realistic_heights_and_weights():
    from simulation.people.person import body_model

    random = np.random.default_rng(0)
    people = [Person.random(random) for _ in range(300)]
    corners = np.array([person.body()[0][body_model().faces] for person in people])
    heights_m = np.ptp(corners[..., 1], axis=(1, 2))
    body_mass_index = BODY_KG_M3 * np.linalg.det(corners).sum(1) / 6 / heights_m**2

    assert (heights_m.mean(), heights_m.std()) == pytest.approx((1.66, 0.1), abs=0.02)
    assert 22 < np.median(body_mass_index) < 29
    assert 2.5 < body_mass_index.std() < 6
    assert BODIES.stat().st_size < 5e6


def test_a_blanket_hides_the_waist_that_a_t_shirt_shows():
    def waist_m2(garment):
        figure = Figure(somebody(1).person, Outfit.random(np.random.default_rng(1), False, garment))
        shot = bare_stage(lit=False).film(
            [Actor("", figure.body(Stance(poses.upright(), z=3, heading=np.pi)))], np.random.default_rng(0)
        )
        return np.count_nonzero(shot.owner)

    from simulation.world.stage import Actor

    assert waist_m2(Garment.BLANKET) > 1.08 * waist_m2(Garment.T_SHIRT)


@pytest.mark.parametrize("model", MODELS)
def test_each_sensor_is_near_the_truth_with_its_own_flaws(model):
    shot = bare_stage(model=model, shrink=1).film(
        [walking(somebody(1), TOWARD_CAMERA).actor(2, 1)], np.random.default_rng(0)
    )
    depth_mm, on_person = shot.frame.depth_mm, (shot.owner == 1) & (shot.canvas.owner == 1)

    assert depth_mm.shape[::-1] == MODELS[model].size
    assert 0.0005 < np.median(abs(depth_mm[on_person] / 1000 - shot.canvas.depth_m[on_person])) < 0.04
    assert 0 < np.mean(depth_mm == 0) < 0.2
    if model == "kinect1":
        assert np.median(np.diff(np.unique(depth_mm[on_person]))) == pytest.approx(22, abs=6)


def test_a_day_is_the_same_for_its_seed_and_dark_at_night():
    first, again, night = (
        Home(night=night, shrink=2, seconds=60).film(Room.HALL).shot(300).frame for night in (False, False, True)
    )
    assert np.array_equal(first.depth_mm, again.depth_mm)
    assert np.array_equal(first.colour, again.colour)
    assert night.colour is None


@pytest.mark.parametrize("seed", range(4))
def test_nobody_is_in_two_rooms_at_once_and_someone_leaves_in_the_first_minute(seed):
    home, visits = Home(seed, residents=16, carers=2, visitors=3, seconds=1200), defaultdict(list)
    for visit in home.visits:
        visits[visit.member].append(visit)

    assert all(one.end_s <= later.start_s for own in visits.values() for one, later in itertools.pairwise(own))
    assert min(visit.start_s for visit in home.visits if visit.leaves) < 50
    assert sum(member.mobility == Mobility.WHEELCHAIR for member in home.enrolled) == 8


def test_enrolment_was_in_other_clothes():
    home = Home()
    for member in home.enrolled:
        assert not np.array_equal(*(dressed(member, day).outfit.front.ground for day in (ENROLMENT_DAY, home.day)))


def test_a_home_is_written_as_recordings_with_their_truth(tmp_path):
    assert reidweb("simulate", tmp_path, "--seconds", 1, "--residents", 1, "--night").returncode == 0
    for recording in (tmp_path / "lounge", *tmp_path.glob("enrol/*(simulated)")):
        truth = json.loads((recording / "truth.json").read_text())
        assert [line["frame"] for line in json_lines(reidweb("track", recording))] == list(truth["frames"])
    assert truth["frames"]["000005"][0]["posture"] == "standing"
