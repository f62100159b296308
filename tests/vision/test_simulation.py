import itertools
import json
import pickle
from collections import defaultdict
from datetime import datetime

import numpy as np
import pytest

from simulation.doors.manners import NO_PASSAGE, Manner, Way
from simulation.home.cast import Attire, Mobility, Role, dressed
from simulation.home.day import ENROLMENT_DAY, Home
from simulation.home.rooms import Room
from simulation.people import poses
from simulation.people.figure import Figure, Stance
from simulation.people.outfit import Garment, Outfit
from simulation.people.person import BODIES, Person
from simulation.site import SimulatedSite
from simulation.site.clip import Tag
from simulation.world.sensor import MODELS
from tests.scenery import TOWARD_CAMERA, bare_stage, somebody, walking
from tests.support import error_line, json_lines, reidweb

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
    assert min(visit.start_s for visit in home.visits if visit.leaves) < 60
    assert sum(member.mobility == Mobility.WHEELCHAIR for member in home.enrolled) == 8


@pytest.mark.parametrize("seed", range(4))
def test_guests_come_in_by_the_door_and_nobody_is_seen_indoors_while_out(seed):
    home = Home(seed, residents=16, carers=2, visitors=3, seconds=1200)
    inside = set(home.enrolled)
    for visit in home.visits:
        assert (visit.member in inside) != visit.arrives
        inside ^= {visit.member} if visit.arrives or visit.leaves else set()


def test_the_demo_opens_with_a_visitor_who_comes_and_goes_and_then_a_resident_who_walks_out():
    home = Home()
    at_door = [visit for visit in home.visits if visit.end_s < 120 and (visit.arrives or visit.leaves)]
    comes, goes, walks_out = (visit for visit in at_door if visit.member.role != Role.CARER)
    assert (comes.arrives, goes.leaves, comes.member.role, goes.member) == (True, True, Role.VISITOR, comes.member)
    assert (walks_out.leaves, walks_out.member.role) == (True, Role.RESIDENT)
    assert goes.end_s + 15 < walks_out.start_s < walks_out.end_s < 75


def test_a_coat_is_ones_own_and_goes_over_the_days_clothes():
    member, other = Home().members[:2]
    indoors, out, next_day = (dressed(member, day, Attire(coat)).outfit for day, coat in ((1, 0), (1, 1), (2, 1)))
    assert (out.garment, out.heel_m, out.hair_tied) == (Garment.COAT, indoors.heel_m, indoors.hair_tied)
    assert out.ease_m > indoors.ease_m
    assert np.array_equal(out.legs.ground, indoors.legs.ground)
    assert np.array_equal(out.front.ground, next_day.front.ground)
    assert not np.array_equal(out.legs.ground, next_day.legs.ground)
    alike, original = dressed(member, 1, Attire(like=other)).outfit, dressed(other, 1, Attire()).outfit
    assert np.array_equal(alike.front.ground, original.front.ground)


@pytest.mark.parametrize(("seed", "outings"), [(1, 6), (2, 60), (3, 200)])
def test_a_sites_days_are_one_consistent_story(seed, outings):
    site = SimulatedSite(seed, outings=outings)
    away = {part.member for clip in site.clips if clip.day == 1 for part in clip.people if Tag.WAS_AWAY in part.tags}
    inside, last_at = set(site.residents) - away, {}
    for clip in site.clips:
        assert (clip.start - site.clips[0].start.replace(hour=0, minute=0, second=0)).days + 1 == clip.day
        for part in clip.people:
            assert (part.member in inside) != (part.way == Way.IN)
            inside ^= {part.member} if part.way else set()
        for busy in (clip.camera, *(part.member for part in clip.people)):
            assert busy not in last_at or (clip.start - last_at[busy]).total_seconds() >= 60
            last_at[busy] = clip.start

    exits = [(clip, part) for clip in site.clips for part in clip.people if part.way == Way.OUT]
    exits = [(clip, part) for clip, part in exits if part.role == Role.RESIDENT]
    assert len(exits) >= 3 * outings
    if outings > 50:
        assert {clip.manner for clip, _ in exits} == set(Manner) - set(NO_PASSAGE)
        assert {tag for _, part in exits for tag in part.tags} == set(Tag)


def test_a_clip_is_the_same_after_pickling():
    clip = next(clip for clip in SimulatedSite(shrink=2).clips if clip.doors)
    again = pickle.loads(pickle.dumps(SimulatedSite(shrink=2))).clips[int(clip.name)]
    assert np.array_equal(*(each.film().shot(20).frame.depth_mm for each in (clip, again)))


def test_a_site_is_written_with_its_times_doors_and_truth(tmp_path):
    options = "--site", "--residents", 1, "--carers", 0, "--visitors", 1, "--outings", 0, "--fps", 0.2
    assert reidweb("simulate", tmp_path, *options).returncode == 0
    truth = json.loads((tmp_path / "truth.json").read_text())["recordings"]
    cameras = {path.parent.name: json.loads(path.read_text()) for path in tmp_path.glob("recordings/*/camera.json")}
    assert cameras.keys() == truth.keys()
    assert len(list(tmp_path.glob("enrol/*/depth"))) == 1
    assert sorted(truth, key=lambda name: datetime.fromisoformat(cameras[name]["start"])) == sorted(truth)
    ways = [(name, person["way"]) for name in truth for person in truth[name]["people"] if person["role"] == "visitor"]
    assert [way for name, way in ways if cameras[name]["exits"]] == ["in", "out"]
    assert "not empty" in error_line(reidweb("simulate", tmp_path, "--site"))
    assert "--days needs --site" in error_line(reidweb("simulate", tmp_path, "--days", 2))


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
