"""Whom carers are asked about, which answers are queried, and what a door makes of one carer's enrolment."""

from dataclasses import replace

import pytest

from analysis.exit_rule import Roll, rule_on_exit
from analysis.method import Passage, Word
from analysis.questions import Why
from analysis.register.asking import Doubt
from analysis.register.on_trial import open_register
from tests.made_up import ADA, BEA, HOUR, STRANGER, UNENROLLED, Home, looks, method

BERT, CYRIL = UNENROLLED, 12
ROLL = Roll([*range(8), BERT, CYRIL])


@pytest.fixture
def home():
    return Home(doors=True)


def asked(home, now_s=HOUR, on_trial=(), measured=None, roll=ROLL):
    return list(home.register.asking(roll).questions(now_s, on_trial, home.entries if measured is None else measured))


def say(home, key, person, **word):
    home.entries[key] = replace(home.entries[key], word=Word(person, on_all=True, **word))
    home.judge(key)


def enrol_by_answer(home, person, body):
    enrolled = home.enrolled | {person: [method.template(looks(body, coat=-1))]}
    home.move_to(open_register(method, enrolled, {}, {person}, ROLL.residents))
    home.register.unwatched = 0


def test_the_most_seen_come_first_unless_their_looks_have_gone(home):
    home.sees("bert", looks(BERT), 0)
    for at_s in (100, 200):
        home.sees(("cyril", at_s), looks(CYRIL), at_s)
    assert [(each.key, each.seen_s) for each in asked(home)] == [(("cyril", 200), 10), ("bert", 5)]
    assert [each.key for each in asked(home, measured={"bert"})] == ["bert", ("cyril", 200)]
    assert asked(home)[0].likeliest == [BERT, CYRIL]


def test_nobody_is_asked_about_whose_answer_is_worth_nothing(home):
    home.sees("named", looks(ADA), 0)
    home.sees_arrive("came in", looks(STRANGER), 100)
    home.sees("a glimpse", looks(13, count=2), 200)
    home.sees("two people", looks(14, merged=True), 300)
    home.sees("a visitor", looks(15), 400, visitor=True)
    home.sees("left", looks(16), 500)
    home.passes("left", Passage(False, 505))
    assert not asked(home)

    home.sees("bert", looks(BERT), 600)
    assert asked(home)
    assert not asked(home, now_s=5 * HOUR)
    assert not asked(home, roll=Roll(range(8)))  # Every resident is ruled out.


def test_of_many_who_are_equally_likely_none_is_offered(home):
    home.sees("bert", looks(BERT), 0)
    assert asked(home, roll=Roll(range(15)))[0].likeliest == []


def test_an_answer_names_the_whole_occupant_of_someone_who_is_not_enrolled_until_it_is_undone():
    home = Home(residents=0)
    for at_s in (0, 100):
        home.sees(at_s, looks(BERT), at_s)
    home.sees("other", looks(CYRIL), 200)
    say(home, 100, BERT)
    home.sees(300, looks(BERT), 300)
    assert home.names(0, 100, 300, "other") == [BERT, BERT, BERT, None]

    home.entries[100] = replace(home.entries[100], word=Word())
    home.judge(100)
    assert home.names(0, 100, 300) == [None] * 3


def test_that_name_is_never_in_two_places(home):
    for person, at_s in ((BERT, 0), (CYRIL, 100)):
        home.sees(person, looks(person), at_s)
        say(home, person, BERT)
    home.sees("here", looks(BERT), 200)
    home.sees("there", looks(CYRIL), 200, camera=1)
    assert home.names("here", "there").count(BERT) == 1


def test_each_way_in_which_a_body_contradicts_an_answer(home):
    home.sees("ada", looks(ADA), 0)
    home.sees("bert", looks(BERT), 100)
    home.sees("cyril", looks(CYRIL), 200)
    say(home, "bert", BERT)
    asking = home.register.asking(ROLL)

    assert [asking.doubt(*each) for each in (("ada", ADA), ("bert", BERT), ("cyril", CYRIL))] == [None] * 3
    assert asking.doubt("cyril", ADA) == Doubt(Why.UNLIKE, ADA)
    assert asking.doubt("ada", CYRIL) == asking.doubt("ada", BEA) == Doubt(Why.LIKE_ANOTHER, ADA)
    assert asking.doubt("cyril", BERT) == Doubt(Why.SEEN_ELSEWHERE)
    assert home.register.asking(replace(ROLL, cannot_walk=[CYRIL])).doubt("cyril", CYRIL) == Doubt(Why.WALKS)


@pytest.mark.parametrize("queried", [False, True])
def test_a_queried_answer_gives_the_name_and_teaches_nothing(home, queried):
    home.sees("bert", looks(BERT), 0)
    say(home, "bert", ADA, queried=queried)
    enrolling = home.register.asking(ROLL).enrolling("bert", HOUR, {"bert"}, 0)
    assert (home.names("bert"), home.verdicts["bert"].teaches, bool(enrolling)) == ([ADA], not queried, not queried)


def test_an_answer_enrols_from_a_few_whole_tracks_that_still_have_their_looks(home):
    for at_s in range(0, 700, 100):
        home.sees(at_s, looks(BERT, merged=at_s == 100), at_s)
    say(home, 200, BERT)
    enrolling = home.register.asking(ROLL).enrolling
    assert enrolling(200, 610, {100, 200, 500, 600}, 0) == [200, 500]
    assert [len(enrolling(200, HOUR, home.entries, had)) for had in (0, 3, 4)] == [4, 1, 0]


def test_a_second_opinion_is_asked_last_with_no_name_offered(home):
    enrol_by_answer(home, BERT, BERT)
    home.sees("bert", looks(BERT), 0, for_s=90)
    home.sees("cyril", looks(CYRIL), 100)
    cyril, bert = asked(home, on_trial={BERT})
    assert (cyril.checks, cyril.likeliest, bert.checks, bert.likeliest) == (None, [CYRIL], BERT, [])
    asking = home.register.asking(ROLL)
    assert (asking.bears_out("bert", BERT), asking.bears_out("cyril", BERT)) == (True, False)


def chances_on_leaving(home, body, came_in):
    if came_in:
        home.sees_arrive("in", looks(body), 0)
    home.sees("out", looks(body), HOUR)
    home.passes("out", Passage(False, HOUR + 5))
    return home.register.leaver("out", ROLL)


@pytest.mark.parametrize("came_in", [False, True])
@pytest.mark.parametrize("enrolled_from", [BERT, CYRIL, STRANGER, ADA])
@pytest.mark.parametrize("leaver", [BERT, CYRIL, STRANGER, ADA])
def test_an_enrolment_on_trial_changes_nothing_at_a_door(home, leaver, enrolled_from, came_in):
    enrol_by_answer(home, BERT, enrolled_from)
    without = chances_on_leaving(Home(doors=True), leaver, came_in).chances
    assert chances_on_leaving(home, leaver, came_in).chances == pytest.approx(without, rel=1e-6)


def test_a_resident_who_was_taken_for_one_who_may_leave_alone_still_rings(home):
    roll = Roll([BERT, CYRIL])
    enrol_by_answer(home, BERT, CYRIL)
    home.sees("out", looks(CYRIL), HOUR)
    assert home.names("out") == [BERT]
    assert rule_on_exit(home.register.leaver("out", roll), guarded=[CYRIL]).rings
