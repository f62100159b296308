"""The calibration rule, on made-up walks whose errors are known exactly."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.calibration.correction import NONE, Correction
from analysis.calibration.crowns import Crown, crown_of
from analysis.calibration.findings import Calibration, Mount
from analysis.calibration.rule import Sighting, recalibrated
from analysis.geometry import Floor
from capture.offline import subject_tracks
from tests.made_up import CLOTHES
from tests.scenery import MOUNTING, TOWARD_CAMERA, bare_stage, filmed, looks_of, somebody, walking

NOW_S, HOUR_S, FOCAL_PX = 2e9, 3600, 570.0
STATURES_M = np.random.default_rng(0).normal(1.62, 0.09, 20)
SEEDS = pytest.mark.parametrize("seed", range(5))


def walk(random, camera, person, error=NONE, *, height_m=None, floor=MOUNTING, seated=False, metres=2.5, **facts):
    """Shoes and bearing differ by a centimetre from one walk to the next, and a walker bobs by as much."""
    height_m = (height_m or STATURES_M[person]) + random.normal(0, 0.008)
    spots = np.linspace((random.uniform(-1, 1) * metres / 2.5, 1.5), (0, 1.5 + metres), 10)
    heights_m = (height_m + random.normal(0, 0.01, 10)) * error.scale + error.lift_m + spots @ error.slopes
    crowns = [Crown(FOCAL_PX, floor, x, y, z, seated) for (x, z), y in zip(spots, heights_m, strict=True)]
    return Sighting(camera, crowns, person, **facts)


def day(random, errors, enrolled_on="A", people=range(20)):
    """`errors` are each camera's."""
    seen = [walk(random, camera, each, error) for camera, error in errors.items() for each in people]
    return seen + [walk(random, enrolled_on, each, errors.get(enrolled_on, NONE), enrolment=True) for each in people]


def after(*days, before=None):
    calibration = before or Calibration()
    for number, sightings in enumerate(days, 10 if before else 0):
        calibration = recalibrated(calibration, sightings, NOW_S + number * HOUR_S)
    return calibration


def finding(calibration, camera, enrolments=False, floor=MOUNTING):
    return calibration.finding(Mount(camera, FOCAL_PX, floor, enrolments))


def corrected(calibration):
    """How long each corrected camera reads, and apart from them its enrolments."""
    names = ((f"{each.mount.camera}{' enrolments' * each.mount.enrolments}", each) for each in calibration.findings)
    return {name: each.correction.scale for name, each in names if each.correction != NONE}


def near(**scales):
    return pytest.approx({name.replace("_", " "): scale for name, scale in scales.items()}, abs=0.006)


@SEEDS
@pytest.mark.parametrize("scale", [0.96, 0.975, 1.025, 1.05])
def test_only_the_camera_that_disagrees_is_corrected(seed, scale):
    found = after(day(np.random.default_rng(seed), {"A": NONE, "B": NONE, "C": Correction(scale)}))
    assert corrected(found) == near(C=scale)


@SEEDS
def test_a_stereo_cameras_fat_edges_are_not_taken_for_a_wrong_scale(seed):
    random, errors = np.random.default_rng(seed), {"A": NONE, "B": NONE, "C": Correction(1, 0.02)}
    assert not corrected(after(*(day(random, errors) for _ in range(5))))


@SEEDS
def test_sound_cameras_are_left_alone_however_long_it_runs(seed):
    random = np.random.default_rng(seed)
    errors = {"A": Correction(1.004), "B": Correction(0.996, 0, (0, 0.006)), "C": Correction(1, -0.015, (0, 0.005))}
    found = Calibration()
    for hour in range(40):
        found = recalibrated(found, day(random, errors, people=range(5 + hour % 15)), NOW_S + hour * HOUR_S)
        assert not corrected(found)
    assert {found.stamp(camera) for camera in errors} == {""}


@SEEDS
def test_a_bad_enrolling_camera_is_outvoted_and_its_enrolments_are_corrected(seed):
    found = after(day(np.random.default_rng(seed), {"A": Correction(1.03), "B": NONE, "C": NONE}))
    assert corrected(found) == near(A=1.03, A_enrolments=1.03)


def test_a_wrong_guess_between_two_cameras_is_put_right_by_a_third():
    random, errors = np.random.default_rng(0), {"A": Correction(1.03), "B": NONE}
    first = after(day(random, errors))
    assert corrected(first) == near(B=1 / 1.03)
    assert corrected(after(day(random, errors | {"C": NONE}), before=first)) == near(A=1.03, A_enrolments=1.03)


def test_a_lone_camera_that_drifts_is_corrected_and_its_earlier_enrolments_are_not():
    random = np.random.default_rng(0)
    enrolments = [each for each in day(random, {}) if each.enrolment]
    days = ([walk(random, "A", each, error) for each in range(20)] + enrolments for error in (NONE, Correction(1.025)))
    assert corrected(after(*days)) == near(A=1.025)


def test_a_few_enrolments_go_by_their_camera():
    random = np.random.default_rng(0)
    sightings = day(random, {"A": NONE, "B": NONE, "C": Correction(1.03)})
    found = after([*sightings, walk(random, "C", 0, Correction(1.03), enrolment=True)])
    assert finding(found, "C", enrolments=True).correction == finding(found, "C").correction != NONE


def test_a_correction_holds_still_and_a_quiet_camera_keeps_its_own():
    random, errors = np.random.default_rng(0), {"A": NONE, "B": NONE, "C": Correction(1.02), "D": Correction(0.97)}
    first = found = after(day(random, errors | {"E": NONE}))
    stamps = set()
    for hour in range(1, 60):
        found = recalibrated(found, day(random, {each: errors[each] for each in "ABC"}), NOW_S + 6 * hour * HOUR_S)
        stamps.add(found.stamp("C"))
        assert corrected(found) == near(C=1.02, D=0.97)
    assert finding(found, "D") == finding(first, "D")
    assert len(stamps) < 12


def test_a_bad_camera_that_sees_too_few_to_be_judged_drags_no_other_along():
    random = np.random.default_rng(0)
    first = after(day(random, {"A": NONE, "B": NONE, "C": NONE}))
    bad = [walk(random, "D", each, Correction(1.08)) for each in range(4)]
    found = after(*[day(random, {"A": NONE}, people=range(6)) + bad] * 30, before=first)
    assert not corrected(found)
    assert finding(found, "B").measured == finding(first, "B").measured


def test_a_camera_that_is_mended_loses_its_correction():
    random = np.random.default_rng(0)
    assert not corrected(after(*(day(random, {"A": NONE, "B": error}) for error in (Correction(1.03), NONE))))


@SEEDS
def test_wrong_names_hats_armchairs_and_one_restless_person_correct_nothing(seed):
    random = np.random.default_rng(seed)
    sightings = day(random, {"A": NONE}) + [walk(random, "B", each) for each in range(3, 12)]
    sightings += [walk(random, "B", each, height_m=STATURES_M[each] + 0.12) for each in (0, 1) for _ in range(30)]
    sightings += [walk(random, "B", 2, Correction(1, 0.1, (0, -0.06))) for _ in range(5)]  # bends to the door
    for camera, seat_m in (("A", 1.2), ("B", 1.3)):
        sightings += [walk(random, camera, each, height_m=seat_m, seated=True, metres=0.2) for each in range(20)]
    assert not corrected(after(sightings))


def test_wheelchairs_and_unnamed_occupants_count_but_four_people_are_too_few():
    random, errors = np.random.default_rng(0), {"A": NONE, "B": NONE, "C": Correction(1.03)}

    def wheeled(count):
        walks = (walk(random, c, n, errors[c], height_m=1.3, seated=True) for c in errors for n in range(count))
        return [each._replace(person=None, occupant=each.person) for each in walks]

    assert corrected(after(wheeled(12))) == near(C=1.03)
    assert not corrected(after(wheeled(4) * 20))


@SEEDS
@pytest.mark.parametrize("lift_m", [0, -0.08])
def test_a_floor_that_is_out_of_level_is_levelled(seed, lift_m):
    error = Correction(1, lift_m, (0, 0.03))
    found = finding(after(day(np.random.default_rng(seed), {"A": NONE, "B": NONE, "C": error})), "C")
    scale, found_lift_m, (across, ahead) = found.correction
    assert (scale, across, found.words) == (1, 0, "Its floor is 2° out of level. This is corrected.")
    for ahead_m in (1.5, 4):
        assert found_lift_m + ahead * ahead_m == pytest.approx(lift_m + 0.03 * ahead_m, abs=0.015)


def test_one_that_is_too_far_out_is_not_corrected_and_says_what_to_do():
    found = after(day(np.random.default_rng(0), {"A": NONE, "B": NONE, "C": Correction(0.9)}))
    assert not corrected(found)
    assert finding(found, "C").words.startswith("Reads 10 % short beside the others. That is too much to correct")
    assert "replace the camera" in finding(found, "C").words


@pytest.mark.parametrize("wrong_names", [False, True])
def test_one_that_knows_nobody_or_the_wrong_people_is_found_out_by_their_clothes(wrong_names):
    random, error, sightings = np.random.default_rng(0), Correction(1.08), []
    for person, outfit in enumerate(CLOTHES):
        sightings += [walk(random, camera, person, outfit=outfit) for camera in "AB"]
        taken_for = int(abs(STATURES_M[: len(CLOTHES)] - STATURES_M[person] * error.scale).argmin())
        who = {"person": taken_for if wrong_names and person % 2 else None, "occupant": 100 + person}
        sightings += [walk(random, "C", person, error, outfit=outfit)._replace(**who)]
    found = after(sightings)
    assert not corrected(found)
    assert [each.mount.camera for each in found.findings if each.words] == ["C"]
    assert finding(found, "C").too_far_out


def test_a_knocked_or_replaced_camera_starts_afresh():
    random, knocked = np.random.default_rng(0), Floor.seen_from(1.9, 19)
    sightings = day(random, {"A": NONE, "B": NONE, "C": Correction(1.03)})
    found = after([walk(random, "C", each, floor=knocked) for each in range(20)] + sightings)
    assert finding(found, "C", floor=Floor.seen_from(1.91, 14.5)).words.startswith("Reads 3 % long")
    assert finding(found, "C", floor=knocked).correction == NONE

    other = walk(random, "C", 0)
    replaced = after([other._replace(crowns=[each._replace(focal_px=573) for each in other.crowns]), *sightings])
    assert replaced.in_use("C", MOUNTING).words == ""
    assert finding(replaced, "C").words  # for the templates that the old one made


def test_a_corrected_look_is_what_a_sound_camera_gives():
    stage = bare_stage()
    stage.sensor = replace(stage.sensor, scale=stage.sensor.scale * 1.03)
    (long,) = subject_tracks(filmed(stage, [walking(somebody(4, 1.45), TOWARD_CAMERA)]), False)

    def crown_m(looks):
        return np.median([crown.up_m for look in looks if (crown := crown_of(look))])

    sound_m = crown_m(looks_of(4, 1.45))
    assert sound_m == pytest.approx(1.45, abs=0.04)
    assert crown_m(long) == pytest.approx(1.03 * sound_m, abs=0.01)
    assert crown_m(map(Correction(1.03).applied, long)) == pytest.approx(sound_m, abs=0.01)
    look = long[0]
    assert NONE.applied(look) is look
    points, level = look.room_points, Correction(1, 0.02, (0.01, -0.03)).applied(look)
    assert level.room_points[:, 1] == pytest.approx(points[:, 1] - 0.02 - points[:, ::2] @ (0.01, -0.03), abs=0.002)
