"""The default method's reasoning, on made-up readings, so that each kind of evidence can be set exactly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.default import layout
from analysis.default.method import DefaultMethod
from analysis.default.outfit import describe_clothes
from analysis.default.shape import DIMENSIONS, TODAY, fuse, same_body
from analysis.method import Sighting
from evaluation.judging import Replay
from simulation.fabrics import generated_people

method = DefaultMethod()
BODIES = np.random.default_rng(0).normal(size=(12, DIMENSIONS)).astype(np.float32)
ALONG = np.indices((128, 48))[0] / 108 - 0.18
CLOTHES = [
    describe_clothes(np.maximum(colour, 1) * mask[..., None], ALONG) for colour, mask in generated_people(12, seed=3)
]
CLEAR, VAGUE = 6.0, 0.13
ADA, STRANGER = 0, 11


def looks(person, precision=CLEAR, clothes=None, merged=False, count=6, seated=False):
    belief = np.stack([BODIES[person], np.full(DIMENSIONS, precision)])
    belief[1, TODAY] *= 0.65  # so that a vague figure alone links nobody
    outfit = None if clothes is None else CLOTHES[clothes]
    return np.stack([layout.row(1, merged, 0, (not seated, seated), belief, outfit)] * count)


def in_another_figure(descriptors):
    descriptors[:, layout.POSTURES.stop :][:, TODAY] *= -1
    return descriptors


class Home(Replay):
    def __init__(self, residents=8, learned=None):
        enrolled = {person: [method.template(in_another_figure(looks(person)))] for person in range(residents)}
        super().__init__(method.day(enrolled, learned))

    def sees(self, key, descriptors, at_s, camera=0, room=None, for_s=5, **said):
        sighting = Sighting(key, method.template(descriptors), camera, room or str(camera), at_s, at_s + for_s, **said)
        return self.see(sighting, descriptors)


def excluded(home, descriptors, **said):
    return home.day.excluded_at_door(Sighting("door", method.template(descriptors), 1, "1", 1, 6, **said), descriptors)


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


@pytest.mark.parametrize("residents", [1, 8])
def test_a_resident_is_named_and_a_stranger_is_not_however_few_are_enrolled(residents):
    home = Home(residents)
    assert home.sees("ada", looks(ADA), 0).person == ADA
    stranger = home.sees("stranger", looks(STRANGER), 100)
    assert (stranger.certainty, stranger.ruled_out) == ("unidentified", True)


def test_a_vague_or_merged_look_rules_nobody_out():
    assert not Home().sees(1, looks(STRANGER, VAGUE), 0).ruled_out
    assert not Home().sees(1, looks(STRANGER, merged=True), 0).ruled_out


def test_at_a_door_a_stranger_rules_out_everyone_and_a_resident_everyone_else():
    assert excluded(Home(), looks(STRANGER)) == set(range(8))
    assert excluded(Home(), looks(ADA)) == set(range(8)) - {ADA}


@pytest.mark.parametrize(
    "doubt",
    [{"precision": VAGUE}, {"precision": 0, "clothes": 0}, {"merged": True}, {"count": 1}, {"seated": True}],
    ids=["vague", "not measured", "two people", "one look", "no template for the posture"],
)
def test_at_a_door_a_doubtful_track_excludes_nobody(doubt):
    assert not excluded(Home(), looks(STRANGER, **doubt))


def test_at_a_door_a_wheelchair_that_is_taken_for_someone_standing_excludes_nobody():
    enrolled = {person: [method.template(looks(person, seated=person == ADA))] for person in range(8)}
    home, seen = Replay(method.day(enrolled)), looks(ADA)
    assert not excluded(home, seen)
    assert not excluded(Home(), np.concatenate([looks(STRANGER, seated=True, count=1), looks(STRANGER)]))


def test_a_name_in_another_room_excludes_nobody_at_a_door():
    home = Home()
    home.sees("lounge", looks(ADA), 0)
    at_door = home.sees("door", looks(ADA, 1.0), 1, camera=1)
    assert at_door.person is None
    assert ADA not in excluded(home, looks(ADA, 1.0))


def test_a_good_fit_to_one_person_helps_to_exclude_the_others():
    without_ada = Replay(method.day({person: [method.template(looks(person))] for person in range(1, 8)}))
    seen = looks(ADA, 0.4)
    assert excluded(Home(), seen) > excluded(without_ada, seen)


def test_whoever_a_carer_has_confirmed_is_not_excluded():
    assert ADA not in excluded(Home(), looks(STRANGER), confirmed=ADA)


def test_a_sure_track_names_later_and_earlier_ones_in_the_same_clothes():
    home = Home()
    assert home.sees("before", looks(ADA, VAGUE, clothes=0), 0).person is None

    home.sees("sure", looks(ADA, clothes=0), 100)
    after = home.sees("after", looks(ADA, VAGUE, clothes=0), 200)

    assert (home.verdicts["before"].person, after.person) == (ADA, ADA)
    assert after.evidence["outfit"] > 3
    assert not after.teaches


@pytest.mark.parametrize(
    ("clothes", "at_s"), [(None, 200), (1, 200), (0, 86400)], ids=["dark", "other clothes", "next day"]
)
def test_the_outfit_names_nobody_when_it_cannot_be_theirs_today(clothes, at_s):
    home = Home()
    home.sees("sure", looks(ADA, clothes=0), 100)
    assert home.sees("vague", looks(ADA, VAGUE, clothes), at_s).person is None


def test_an_outfit_is_dropped_when_it_stops_fitting():
    home = Home()
    home.sees("morning", looks(ADA, clothes=0), 0)
    assert home.sees("changed", looks(ADA, clothes=1), 1000).person == ADA

    assert home.sees("new clothes", looks(ADA, VAGUE, clothes=1), 2000).evidence["outfit"] > 3
    assert home.sees("old clothes", looks(ADA, VAGUE, clothes=0), 3000).evidence["outfit"] <= 0


def test_a_stranger_in_a_residents_clothes_is_not_named():
    home = Home()
    home.sees("ada", looks(ADA, clothes=0), 0)
    assert home.sees("stranger", looks(STRANGER, clothes=0), 100).person is None


def test_merged_people_teach_nothing():
    home = Home()
    merged = home.sees("pair", looks(ADA, clothes=0, merged=True), 0)

    assert (merged.person, merged.teaches) == (ADA, False)
    assert home.sees("vague", looks(ADA, VAGUE, clothes=0), 100).person is None


def test_a_match_that_rests_on_a_learned_template_teaches_nothing():
    drifted = {ADA: [method.template(looks(STRANGER, 60))] * 9}
    verdict = Home(learned=drifted).sees(1, looks(STRANGER), 0)
    assert not verdict.teaches


@pytest.mark.parametrize("first_is_surer", [True, False])
@pytest.mark.parametrize("camera", [0, 1])
def test_one_name_is_never_in_two_places_at_once(first_is_surer, camera):
    home, precisions = Home(), (CLEAR, 1.0) if first_is_surer else (1.0, CLEAR)
    assert home.sees("first", looks(ADA, precisions[0]), 0).person == ADA
    home.sees("second", looks(ADA, precisions[1]), 1, camera)

    assert [home.verdicts[key].person for key in ("first", "second")] == (
        [ADA, None] if first_is_surer else [None, ADA]
    )


@given(st.floats(0.5, 400), st.floats(0.5, 400), st.booleans())
def test_nor_is_it_however_sure_both_sightings_are(first, second, confirmed):
    home = Replay(method.day({ADA: [method.template(looks(ADA, 400))]}))
    for key, precision in enumerate((first, second)):
        seen, said = looks(ADA, precision), ADA if confirmed and not key else None
        home.see(Sighting(key, method.template(seen), key, str(key), 0, 5, said), seen)

    assert [confirmed or home.verdicts[0].person == ADA, home.verdicts[1].person == ADA] != [True, True]


def test_two_cameras_in_one_room_may_both_see_someone():
    home = Home()
    home.sees(1, looks(ADA), 0, camera=0, room="Lounge")
    assert home.sees(2, looks(ADA), 0, camera=1, room="Lounge").person == home.verdicts[1].person == ADA


@pytest.mark.parametrize(
    ("usual_gap_s", "gap_s", "named"), [(-4, -4, True), (40, 2, False), (40, 35, True), (3, 2, True)]
)
def test_overlaps_and_walking_times_are_learned(usual_gap_s, gap_s, named):
    home = Home()
    for walk in range(10):
        home.sees((walk, 0), looks(1 + walk % 7), 1000 * walk)
        home.sees((walk, 1), looks(1 + walk % 7), 1000 * walk + 5 + usual_gap_s, camera=1)

    home.sees("there", looks(ADA), 20_000)
    assert (home.sees("here", looks(ADA, 1.0), 20_005 + gap_s, camera=1).person == ADA) == named


def test_a_carers_word_teaches_an_outfit_and_a_correction_takes_it_back():
    home = Home()
    home.sees("told", looks(ADA, VAGUE, clothes=0), 0, confirmed=ADA)
    assert home.sees("next", looks(ADA, VAGUE, clothes=0), 100).person == ADA

    home.sees("told", looks(ADA, VAGUE, clothes=0), 0, denied=[ADA])

    assert home.verdicts["next"].person is home.verdicts["told"].person is None


def log_odds_for_ada(home, precision=0.4, **how):
    return home.sees("asked", looks(ADA, precision, **how), 10_000).claim.log_odds


def test_a_day_with_no_strangers_in_wheelchairs_makes_the_next_one_less_likely():
    home = Home()
    for track in range(30):
        home.sees(track, looks(1, seated=True), 100 * track)

    assert log_odds_for_ada(home, seated=True) > log_odds_for_ada(Home(), seated=True) + 1.5
    assert log_odds_for_ada(home) < log_odds_for_ada(Home()) + 0.5


def test_the_more_residents_have_been_seen_the_likelier_the_one_who_has_not():
    few, most = Home(), Home()
    for track in range(7):
        few.sees(track, looks(1, seated=True), 100 * track)
        most.sees(track, looks(1 + track, seated=True), 100 * track)

    assert log_odds_for_ada(most, 2) > log_odds_for_ada(few, 2) + 0.7


def test_a_stranger_who_was_seen_today_does_not_take_the_name_of_a_resident_in_like_clothes():
    home = Home()
    home.sees("ada", looks(ADA, clothes=0), 0)
    glimpse = looks(STRANGER, 0.02, clothes=0)
    glimpse[:, layout.POSTURES.stop :][:, DIMENSIONS:][:, TODAY] = 0.12
    stranger = looks(STRANGER, clothes=0)
    for each in (glimpse, stranger):  # Their figure is near to hers.
        each[:, layout.POSTURES.stop :][:, TODAY] = 0.75 * BODIES[ADA, TODAY] + 0.66 * BODIES[STRANGER, TODAY]
    assert home.sees("glimpse", glimpse, 100).person == ADA

    assert home.sees("clear", stranger, 200).claim.stranger
    assert home.verdicts["glimpse"].person is None


def test_a_day_full_of_strangers_loosens_nothing():
    home = Home()
    for track in range(30):
        home.sees(track, looks(8 + track % 4, seated=True), 100 * track)

    assert log_odds_for_ada(home, seated=True) < log_odds_for_ada(Home(), seated=True) + 0.1


def test_someone_who_may_have_been_seen_in_other_clothes_is_less_likely():
    home = Home()
    assert home.sees("earlier", looks(ADA, 0.15, clothes=1), 0).certainty == "might_be"

    assert home.sees("same clothes", looks(ADA, VAGUE, clothes=1), 100).evidence["building"] == 0
    unlike = in_another_figure(looks(ADA, 0.15, clothes=0))
    assert home.sees("other clothes", unlike, 200).evidence["building"] < -0.3
