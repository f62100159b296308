"""Whom the register takes a leaver for, and what the exit rule makes of it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.exit_rule import Absence, Excuse, Leaver, Roll, rule_on_exit
from analysis.method import Passage
from tests.made_up import ADA, BEA, HOUR, STRANGER, UNENROLLED, VAGUE, Home, looks, method

WITH_BERT, ONLY_ADA = [*range(8), UNENROLLED], Roll([ADA])


@pytest.fixture
def home():
    return Home(doors=True)


def like_ada(precision=0.12, **how):
    """A visitor whose body fits Ada's enrolment somewhat."""
    return looks(STRANGER, body=(ADA, precision), **how)


def test_a_visitor_is_quiet_only_if_they_were_seen_to_come_in(home):
    assert Home(doors=True).rings(looks(STRANGER), HOUR)
    home.sees_arrive("in", looks(STRANGER), 0)
    assert not home.rings(looks(STRANGER), HOUR)


def test_also_with_their_coat_off_and_after_being_seen_about(home):
    home.sees_arrive("in", looks(STRANGER, coat=1, clothes=1), 0)
    home.sees("lounge", looks(STRANGER, clothes=2), 600)
    assert not home.rings(looks(STRANGER, clothes=2), HOUR)


def test_also_if_they_go_straight_out_again(home):
    home.sees_arrive("courier", looks(STRANGER), 0)
    home.passes("courier", Passage(False, 5))
    assert not rule_on_exit(home.register.leaver("courier", Roll(range(8))), range(8)).rings


def test_a_visitor_who_has_left_hardly_vouches_for_anyone(home):
    home.sees_arrive("in", looks(STRANGER), 0)
    glimpse = looks(STRANGER, 0.25)
    assert home.risk(glimpse, HOUR) < home.risk(glimpse, 2 * HOUR) / 5


@pytest.mark.parametrize(
    "doubt",
    [{"precision": 0.03}, {"precision": 0, "clothes": 0}, {"merged": True}, {"count": 1}],
    ids=["vague", "not measured", "two people", "one look"],
)
def test_a_doubtful_leaver_rings(home, doubt):
    home.sees_arrive("in", looks(STRANGER, clothes=0), 0)
    assert home.rings(looks(STRANGER, **doubt), HOUR)


@pytest.mark.parametrize("precision", [6, 1, VAGUE])
def test_a_resident_in_a_visitors_coat_rings(home, precision):
    home.sees_arrive("in", looks(STRANGER, clothes=0), 0)
    assert home.rings(looks(ADA, precision, clothes=0, coat=3), HOUR)


def test_a_name_in_another_room_does_not_quieten_it(home):
    home.sees("lounge", looks(ADA), 0, camera=1, for_s=100)
    assert home.rings(looks(ADA, 1.0), 50)


def test_a_look_alike_is_quiet_only_if_the_resident_was_surely_indoors_when_they_came(home):
    home.sees_arrive("in", like_ada(), 100)
    assert home.rings(like_ada(), HOUR, ONLY_ADA)

    home = Home(doors=True)
    home.sees("ada", looks(ADA), 0)
    home.sees_arrive("in", like_ada(), 100)
    assert not home.rings(like_ada(), HOUR, ONLY_ADA)


@pytest.mark.parametrize("why", ["went out", "unmeasured leaver", "signed out", "a night", "door unwatched"])
def test_an_arrival_who_may_be_a_resident_coming_back_vouches_for_nobody(home, why):
    home.sees("ada", looks(ADA), 0)
    back_s = 14 * HOUR if why == "a night" else HOUR
    if why == "went out":
        assert home.rings(looks(ADA), 100)
    if why == "unmeasured leaver":
        home.passes("nobody knows", Passage(False, 100))
    home.register.unwatched = float(why == "door unwatched")
    home.sees_arrive("in", like_ada(), back_s)

    roll = Roll([ADA], absences=[Absence(ADA, 100)] * (why == "signed out"))
    assert home.rings(like_ada(), back_s + HOUR, roll)


def test_a_look_alike_who_is_seen_beside_the_resident_is_not_her(home):
    home.sees_arrive("in", like_ada(), 0)
    home.sees("ada", looks(ADA), 600)
    home.sees("visitor", like_ada(), 600)
    assert not home.rings(like_ada(), HOUR, ONLY_ADA)


@pytest.mark.parametrize("word", [{"visitor": True}, {"confirmed": BEA}, {"denied": [ADA]}], ids=str)
@pytest.mark.parametrize("came_in", [False, True])
def test_one_wrong_word_never_lets_a_resident_out_in_silence(home, word, came_in):
    seen = looks(ADA, body=(ADA, VAGUE))
    (home.sees_arrive if came_in else home.sees)("ada", seen, 0, on_all=True, **word)
    leaver_s, guarded = HOUR, [person for person in range(8) if person != BEA]
    home.sees("leaver", seen, leaver_s)
    assert rule_on_exit(home.register.leaver("leaver", Roll(range(8))), guarded).rings


def test_nor_does_taking_a_visitor_for_her_while_she_is_away(home):
    home.sees("someone", looks(12), 0, confirmed=ADA)
    home.sees_arrive("ada", like_ada(), 100)
    assert home.rings(like_ada(), HOUR, ONLY_ADA)


def test_nor_does_a_template_that_was_learned_from_someone_else():
    home = Home(doors=True, learned={ADA: [method.template(looks(12, 60))] * 9})
    home.sees_arrive("ada", looks(ADA, coat=1), 0)
    assert home.rings(looks(ADA, coat=1), HOUR)


def test_whoever_a_carer_has_confirmed_rings(home):
    home.sees_arrive("in", looks(STRANGER), 0, confirmed=ADA)
    assert home.rings(looks(STRANGER), HOUR)


def test_a_resident_who_is_not_enrolled_rings_and_a_visitor_does_not(home):
    home.sees_arrive("in", looks(STRANGER), 0)
    assert not home.register.in_doubt("in", Roll(WITH_BERT))
    assert not home.rings(looks(STRANGER), HOUR, Roll(WITH_BERT))
    assert home.rings(looks(UNENROLLED), 2 * HOUR, Roll(WITH_BERT))


@pytest.mark.parametrize("answer", [{}, {"visitor": True}, {"confirmed": UNENROLLED}], ids=str)
@pytest.mark.parametrize("signed_out", [False, True])
def test_while_he_may_be_out_a_carer_is_asked_who_came_in(home, answer, signed_out):
    roll = Roll(WITH_BERT, absences=[Absence(UNENROLLED, 0)] * signed_out)
    assert signed_out or home.rings(looks(UNENROLLED), 0, roll)
    home.sees_arrive("in", looks(STRANGER), 600)
    assert home.register.in_doubt("in", roll) == [UNENROLLED]

    home.sees("in", looks(STRANGER), 600, **answer)

    assert home.rings(looks(STRANGER), HOUR, roll) == ("visitor" not in answer)


@pytest.mark.parametrize("picked_out", [False, True])
def test_if_he_is_back_and_every_arrival_was_called_a_visitor_one_of_them_was_him(home, picked_out):
    home.sees_arrive(
        "first", looks(UNENROLLED), 600, **({"confirmed": UNENROLLED} if picked_out else {"visitor": True})
    )
    home.sees_arrive("second", looks(STRANGER), 700, visitor=True)
    roll = Roll(WITH_BERT, absences=[Absence(UNENROLLED, 0, 900)], seen_s={UNENROLLED: 900})

    assert home.rings(looks(STRANGER), HOUR, roll) != picked_out
    assert home.rings(looks(UNENROLLED), 2 * HOUR, roll)


def test_he_may_be_signed_in_just_before_he_comes_through_the_door(home):
    roll = Roll(WITH_BERT, absences=[Absence(UNENROLLED, 0, 500)], seen_s={UNENROLLED: 500})
    home.sees_arrive("in", looks(UNENROLLED), 600)
    assert home.rings(looks(UNENROLLED), HOUR, roll)


def test_someone_who_was_long_in_view_indoors_has_not_arrived(home):
    home.sees("in", looks(UNENROLLED), 0, for_s=100)
    home.passes("in", Passage(True, 90))
    assert home.rings(looks(UNENROLLED), HOUR, Roll(WITH_BERT))


def test_an_exit_that_was_wrongly_called_a_visitors_is_still_remembered(home):
    home.sees("ada", looks(ADA), 0)
    home.risk(like_ada(coat=1), 100, ONLY_ADA, visitor=True, on_all=True)
    assert home.register.needs(("leaver", 100))

    home.sees_arrive("back", like_ada(coat=2), HOUR)

    assert home.rings(like_ada(coat=2), 2 * HOUR, ONLY_ADA)


@pytest.mark.parametrize(("chances", "at_once"), [({ADA: 0.95}, True), ({ADA: 0.5, BEA: 0.49}, False)])
def test_the_wait_is_cut_short_only_for_a_leaver_who_is_plainly_one_resident(chances, at_once):
    assert rule_on_exit(Leaver(chances), [ADA, BEA]).at_once == at_once


def test_nobody_is_asked_once_a_carer_has_seen_him_indoors_or_if_he_cannot_walk(home):
    home.risk(looks(UNENROLLED), 0, Roll(WITH_BERT))
    home.sees_arrive("in", looks(STRANGER), 600)

    assert not home.register.in_doubt("in", Roll(WITH_BERT, seen_s={UNENROLLED: 300}))
    assert not home.register.in_doubt("in", Roll(WITH_BERT, cannot_walk=[UNENROLLED]))


@pytest.mark.parametrize("seated_looks", [0, 1])
def test_one_seated_look_may_be_a_resident_who_cannot_walk(home, seated_looks):
    """From behind, someone in a wheelchair may be taken to be standing."""
    roll = Roll([ADA, UNENROLLED], cannot_walk=[UNENROLLED])
    seen = np.concatenate([looks(STRANGER, seated=True)[:seated_looks], looks(STRANGER)])
    assert home.rings(seen, 0, roll) == bool(seated_looks)


@pytest.mark.parametrize(("risk", "rings"), [(0.0009, False), (0.0011, True)])
def test_the_door_is_quiet_only_below_one_in_a_thousand(risk, rings):
    assert rule_on_exit(Leaver({ADA: risk / 2, BEA: risk / 2, 5: 0.9}), [ADA, BEA]).rings == rings


@given(st.floats(0.05, 1), st.floats(0, 1), st.booleans(), st.sets(st.sampled_from(Excuse)))
def test_nothing_excuses_someone_who_is_likeliest_to_be_another_resident(bea, share, merged, excuses):
    leaver = Leaver({BEA: bea, ADA: share * min(bea, 1 - bea)}, merged)
    assert rule_on_exit(leaver, [ADA, BEA], [ADA], excuses).rings
