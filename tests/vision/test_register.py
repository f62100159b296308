"""Tracks join occupants, and occupants are named jointly."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.method import Entry, Word
from evaluation.judging import Judging
from tests.made_up import ADA, BEA, CLEAR, HOUR, STRANGER, VAGUE, Home, looks, method


def doubtful(person, precision=0.4, **how):
    """A clear figure on a body that is read too vaguely for a name."""
    return looks(person, body=(person, precision), **how)


def log_odds(verdict):
    return verdict.claim.log_odds


@pytest.mark.parametrize("doors", [False, True])
@pytest.mark.parametrize("residents", [1, 8])
def test_a_resident_is_named_and_a_stranger_is_not_however_few_are_enrolled(residents, doors):
    home = Home(residents, doors=doors)
    assert home.sees("ada", looks(ADA), 0).person == ADA
    stranger = home.sees("stranger", looks(STRANGER), 100)
    assert (stranger.certainty, stranger.ruled_out) == ("unidentified", True)


def test_a_vague_or_merged_look_rules_nobody_out():
    assert not Home().sees(1, looks(STRANGER, VAGUE), 0).ruled_out
    assert not Home().sees(1, looks(STRANGER, merged=True), 0).ruled_out


def test_a_day_has_an_occupant_for_each_person_however_many_tracks():
    home = Home(doors=True)
    for track in range(120):
        home.sees(track, looks(track % 12, clothes=track % 12), 20 * track)

    assert len({(key % 12, verdict.claim.occupant) for key, verdict in home.verdicts.items()}) == 12
    assert len({verdict.claim.occupant for verdict in home.verdicts.values()}) == 12


def test_a_sure_track_names_later_and_earlier_ones_in_the_same_clothes():
    home = Home()
    assert home.sees("before", looks(ADA, VAGUE, clothes=0), 0).person is None

    home.sees("sure", looks(ADA, clothes=0), 100)
    after = home.sees("after", looks(ADA, VAGUE, clothes=0), 200)

    assert home.names("before", "after") == [ADA, ADA]
    assert after.evidence["outfit"] > 3


@pytest.mark.parametrize(
    ("clothes", "at_s"), [(None, 200), (1, 200), (0, 20 * HOUR)], ids=["dark", "other clothes", "next day"]
)
def test_the_outfit_names_nobody_when_it_cannot_be_theirs_today(clothes, at_s):
    home = Home()
    home.sees("sure", looks(ADA, clothes=0), 100)
    assert home.sees("vague", looks(ADA, 0.05, clothes), at_s).person is None


def test_someone_who_changes_clothes_is_two_occupants_with_one_name():
    home = Home()
    morning, changed = home.sees(1, looks(ADA, clothes=0), 0), home.sees(2, looks(ADA, clothes=1, coat=1), 1000)

    assert home.names(1, 2) == [ADA, ADA]
    assert morning.claim.occupant != changed.claim.occupant


def test_a_stranger_in_a_residents_clothes_is_not_named():
    home = Home()
    home.sees("ada", looks(ADA, clothes=0), 0)
    assert home.sees("stranger", looks(STRANGER, clothes=0), 100).person is None


def test_a_watched_door_makes_someone_indoors_likelier_to_be_a_resident_and_an_arrival_no_likelier():
    unwatched, indoors = (Home(doors=doors).sees(1, doubtful(ADA, 0.22), 0) for doors in (False, True))
    arrival = Home(doors=True).sees_arrive(1, doubtful(ADA, 0.22), 0)

    assert (unwatched.person, indoors.person, arrival.person) == (None, ADA, None)
    assert log_odds(arrival) <= log_odds(unwatched)


def test_strangers_who_came_in_unseen_bring_the_caution_back():
    home = Home(doors=True)
    for stranger in range(10, 24):
        home.sees(stranger, looks(stranger), 100 * stranger)

    assert log_odds(home.sees("ada", doubtful(ADA), 5000)) < log_odds(Home(doors=True).sees(1, doubtful(ADA), 0)) - 1


def test_each_name_that_is_settled_makes_the_others_surer():
    home = Home(doors=True)
    before = log_odds(home.sees("ada", doubtful(ADA, 0.15), 0))
    for person in range(1, 8):
        home.sees(person, looks(person), 100 * person)

    assert log_odds(home.sees("ada", doubtful(ADA, 0.15), 0)) > before + 1.5


def test_a_look_alike_who_comes_in_while_the_resident_is_indoors_is_not_named():
    alike = looks(STRANGER, body=(ADA, 0.3))
    assert Home(doors=True).sees("indoors", alike, 0).person == ADA

    home = Home(doors=True)
    home.sees("ada", looks(ADA), 0)
    assert home.sees_arrive("visitor", alike, 100).person is home.sees("later", alike, 900).person is None


def test_yesterdays_tracks_help_today():
    home = Home()
    home.sees("yesterday", looks(ADA, body=(ADA, 30)), 0)
    today = doubtful(ADA, 3, coat=2)
    assert log_odds(home.sees("today", today, 20 * HOUR)) > log_odds(Home().sees("today", today, 0))


def test_merged_people_teach_nothing_and_leave_a_summary_alone():
    home = Home()
    merged = home.sees("pair", looks(ADA, merged=True), 0)
    home.sees("alone", looks(ADA), 100)

    assert (merged.person, merged.teaches, home.verdicts["alone"].teaches) == (ADA, False, True)


def test_a_match_that_rests_on_a_learned_template_or_on_clothes_teaches_nothing():
    drifted = {ADA: [method.template(looks(STRANGER, 60))] * 9}
    assert not Home(learned=drifted).sees(1, looks(STRANGER), 0).teaches

    home = Home()
    home.sees("ada", looks(ADA, clothes=0), 0)
    odd = home.sees("odd", looks(ADA, clothes=0, body=(STRANGER, 0.3)), 100)
    assert (odd.person, odd.teaches) == (ADA, False)


@pytest.mark.parametrize("first_is_surer", [True, False])
@pytest.mark.parametrize("camera", [0, 1])
def test_one_name_is_never_in_two_places_at_once(first_is_surer, camera):
    home, twin = Home(), looks(STRANGER, body=(ADA, 1.0))
    first, second = (looks(ADA), twin) if first_is_surer else (twin, looks(ADA))
    assert home.sees("first", first, 0).person == ADA
    home.sees("second", second, 1, camera)

    assert home.names("first", "second") == ([ADA, None] if first_is_surer else [None, ADA])


@given(st.floats(0.5, 400), st.floats(0.5, 400), st.booleans(), st.booleans())
def test_nor_is_it_however_sure_both_tracks_are(first, second, confirmed, seen_earlier):
    home = Home(doors=True)
    if seen_earlier:
        home.sees("earlier", looks(ADA), -100)
    home.sees(0, looks(ADA, first), 0, confirmed=ADA if confirmed else None)
    home.sees(1, looks(ADA, second), 0, camera=1)

    assert home.names(0, 1) != [ADA, ADA]


def test_nor_when_a_track_turns_out_to_have_lasted_longer():
    home = Home()
    home.sees("hall", looks(ADA), 0)
    home.sees("lounge", looks(ADA), 20, camera=1)
    assert home.names("hall", "lounge") == [ADA, ADA]

    home.extend("hall", 60)

    assert home.names("hall", "lounge") != [ADA, ADA]


def test_two_cameras_in_one_room_may_both_see_someone():
    home = Home()
    home.sees(1, looks(ADA), 0, camera=0, room="Lounge")
    home.sees(2, looks(ADA), 0, camera=1, room="Lounge")
    assert home.names(1, 2) == [ADA, ADA]


@pytest.mark.parametrize(("usual_gap_s", "named"), [(-4, True), (3, False)])
def test_cameras_that_see_one_spot_are_learned(usual_gap_s, named):
    home = Home()
    for walk in range(10):
        home.sees((walk, 0), looks(1 + walk % 7), 1000 * walk)
        home.sees((walk, 1), looks(1 + walk % 7), 1000 * walk + 5 + usual_gap_s, camera=1)

    home.sees("there", looks(ADA), 12_000)
    home.sees("here", looks(ADA), 12_001, camera=1)
    assert (home.names("here", "there") == [ADA, ADA]) == named


def test_a_carers_word_names_the_whole_occupant_and_taking_it_back_unnames_them():
    home, seen = Home(), doubtful(ADA, VAGUE)
    home.sees("before", seen, 0)
    home.sees("told", seen, 100, confirmed=ADA)
    home.sees("after", seen, 200)
    assert home.names("before", "told", "after") == [ADA] * 3

    home.sees("told", seen, 100)

    assert home.names("before", "told", "after") == [None] * 3


@pytest.mark.parametrize("word", [{"denied": [ADA]}, {"visitor": True}, {"confirmed": BEA}], ids=str)
@pytest.mark.parametrize("on_all", [False, True])
def test_a_correction_splits_one_track_off_unless_it_is_of_them_all(word, on_all):
    home = Home()
    for track in range(3):
        home.sees(track, looks(ADA), 100 * track)

    home.sees(1, looks(ADA), 100, on_all=on_all, **word)
    home.sees("later", looks(ADA), 1000)

    said = word.get("confirmed")
    assert home.names(0, 1, 2, "later") == ([said] * 4 if on_all else [ADA, said, ADA, ADA])
    home.sees(1, looks(ADA), 100)
    assert home.names(0, 1, 2, "later") == [ADA] * 4


@pytest.mark.parametrize("seed", range(4))
def test_a_register_that_is_given_the_stored_claims_in_any_order_agrees(seed):
    home, shuffle = Home(doors=True), random.Random(seed).shuffle
    for track in range(40):
        see = home.sees_arrive if track in (9, 10) else home.sees
        see(track, doubtful(track % 11, 0.3 + track % 3, clothes=track % 11), 60 * track)
    restarted = Judging(method.register(home.enrolled))
    restarted.register.unwatched = 0
    news = [(restarted.register.put, home.entries[key], home.verdicts[key].claim) for key in home.entries]
    shuffle(news := 2 * (news + [(restarted.register.passed, *each) for each in home.passages]))
    for give, *what in news:
        give(*what)

    for person in range(11):
        seen = looks(person, VAGUE * 3, clothes=person)
        here, there = (
            each.register.judge(Entry("new", method.template(seen), 0, "0", 3000, 3005), seen)
            for each in (home, restarted)
        )
        assert (here.person, here.claim.occupant) == (there.person, there.claim.occupant)
        assert here.person == (person if person < 8 else None)


def test_the_most_similar_tracks_are_found_through_their_occupants():
    home = Home()
    for track in range(36):
        home.sees(track, looks(track % 12, clothes=track % 12), 100 * track)
    seen = looks(STRANGER, CLEAR, clothes=STRANGER)

    verdict = home.register.judge(Entry("new", method.template(seen), 0, "0", 9000, 9001, Word()), seen, 3)

    assert {key for key, _ in verdict.similar} == {11, 23, 35}


def test_a_strangers_summary_is_wanted_only_while_they_are_in_the_building():
    home = Home(doors=True)
    home.sees_arrive("arrival", looks(STRANGER), 0)
    for track in range(20):
        home.sees(track, looks(STRANGER), 100 + 100 * track)
    assert home.register.needs("arrival")
    assert sum(map(home.register.needs, home.entries)) <= 9

    home.risk(looks(STRANGER), 5000)

    assert not any(map(home.register.needs, home.entries))
