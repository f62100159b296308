"""“Who is this?”, from the question to the enrolment, and everything that takes one back."""

import pytest
from django.urls import reverse

from care.doors.roll import read_roll
from care.models import Answer, AuditEntry, Question, Resident, Template, Track, User
from care.naming import answers, corrections, learning
from care.naming.asking import ask
from care.records import retention
from care.residents import enrolment, erasure, staff
from tests.site.browsing import Page, opened
from tests.site.conftest import ADA, STRANGER, later, resident, somebody


@pytest.fixture
def ada(box, carer):
    box.door()
    (ada := resident("Ada", added_at=None)).save()
    return ada


def work(box):
    box.settle()
    ask(box.matcher)
    box.settle()


@pytest.fixture
def answer(client, box):
    def tap(words):
        work(box)
        page = Page(opened(client, reverse("questions")).button(words).tap(client))
        work(box)
        return page

    return tap


@pytest.fixture
def named(box, ada, answer):
    """Ada's two sightings. The later has been named."""
    tracks = [box.sees(*ADA, ago_s=ago_s).pk for ago_s in (700, 600)]
    page = answer("Ada")
    return [*Track.objects.filter(pk__in=tracks).order_by("seen_at"), page]


def change_shift(client):
    client.force_login(User.objects.get_or_create(username="night", role="carer")[0])


def next_day(box, person):
    """Returns a sighting of them, as a new occupant."""
    Track.objects.update(listed_in=None, occupant=None)
    box.matcher.forget()
    return box.sees(*person, ago_s=200)


def test_one_tap_names_the_whole_occupant_and_enrols_her_on_trial(client, box, ada, named):
    assert [(each.resident, each.certainty) for each in named[:2]] == [(ada, "probably"), (ada, "confirmed")]
    assert (ada.templates.count(), answers.on_trial().get().resident) == (2, ada)
    assert ada.audit_entries.filter(who="carer", action__startswith="Enrolled by naming").count() == 1
    assert next_day(box, ADA).resident == ada
    client.force_login(somebody("manager"))
    page = client.get(reverse("residents")).text
    assert "On trial" in page
    assert "since only one carer has named Ada" in page


def test_the_board_calls_for_a_round_and_then_leaves_carers_alone(client, box, ada, answer):
    resident("Bea").save()
    assert "Who is this?" not in client.get("/").text
    box.sees(*ADA, ago_s=300), box.sees(*STRANGER, ago_s=200)
    work(box)
    assert 'id="round"' in client.get("/").text
    answer("Not sure")
    assert 'id="no-round"' in client.get("/").text
    with later(hours=2, minutes=1):
        assert 'id="round"' in client.get("/").text


def test_not_sure_leaves_it_to_others_and_a_visitor_is_asked_of_nobody(client, box, ada, answer):
    track = box.sees(*STRANGER)
    assert "nobody to ask you about" in answer("Not sure").text
    change_shift(client)
    answer("Staff or a visitor")
    track.refresh_from_db()
    assert (track.visitor, Question.objects.exists(), Template.objects.exists()) == (True, False, False)


def test_with_no_authority_she_is_named_for_the_day_and_not_enrolled(box, ada, answer):
    Resident.objects.update(basis="")
    box.sees(*ADA, ago_s=300)
    assert "until a manager records the authority" in answer("Ada").text
    assert (box.sees(*ADA, ago_s=100).resident, Template.objects.exists()) == (ada, False)


def test_if_her_looks_have_gone_she_is_enrolled_when_she_is_next_seen(box, ada, answer):
    box.enrols("Bea", STRANGER, ago_s=3000)
    track = box.sees(*ADA, ago_s=2000)
    retention.clean_up(box.matcher.needs)
    answer("Ada")
    assert (track.looks.exists(), ada.templates.exists()) == (False, False)
    again = box.sees(*ADA, ago_s=100)
    work(box)
    assert ada.templates.get().source == again


def test_undo_takes_back_the_names_and_the_enrolment_and_asks_again(client, box, ada, named):
    named[2].button("Undo").tap(client)
    work(box)
    assert (ada.tracks.count(), ada.templates.count(), Answer.objects.count()) == (0, 0, 0)
    assert ada.audit_entries.filter(action__startswith="Removed an enrolment").exists()
    assert opened(client, reverse("questions")).button("Ada")


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("word", ["deny", "visitor"])
def test_correcting_a_sighting_that_she_was_enrolled_from_ends_the_enrolment(client, box, ada, named, which, word):
    client.post(reverse("correct", args=[named[which].pk]), {word: ada.pk})
    work(box)
    assert not ada.templates.exists()


@pytest.mark.parametrize("on_all", [False, True])
def test_correcting_another_sighting_ends_it_only_if_that_goes_for_all(carer, box, ada, named, on_all):
    corrections.deny(box.sees(*ADA, ago_s=100), ada, carer, on_all)
    work(box)
    assert ada.templates.exists() != on_all


@pytest.mark.parametrize("end", [erasure.withdraw, erasure.erase, staff.make_staff])
def test_a_managers_change_ends_it_for_good(box, ada, named, end):
    end(ada, somebody("manager"))
    work(box)
    assert (Template.objects.count(), Answer.objects.count()) == (0, 0)


def test_so_does_removing_it_or_enrolling_her_at_a_camera(box, ada, named, answer):
    enrolment.remove(ada.templates.get(source=named[0]), manager := somebody("manager"))
    work(box)
    assert (ada.templates.count(), ada.tracks.count()) == (0, 0)
    answer("Ada")
    enrolment.enrol(ada, [named[1]], manager)
    work(box)
    assert (ada.templates.get().answer, answers.on_trial().exists()) == (None, False)


def test_an_answer_that_the_body_contradicts_is_queried_and_teaches_nothing(client, box, carer, answer):
    ada = box.enrols("Ada", ADA, ago_s=80_000)
    resident("Bea").save()
    track = box.sees(*STRANGER, ago_s=2000)
    query = answer("Ada")
    assert ("do not fit Ada" in query.text, Answer.objects.exists(), ada.tracks.count()) == (True, False, 1)

    assert "learn nothing" in query.button("Yes, I am sure").tap(client).text
    work(box)
    Template.objects.update(created_at=ada.tracks.earliest("seen_at").seen_at)
    learning.learn()
    track.refresh_from_db()
    assert (track.resident, track.teaches, ada.templates.count()) == (ada, False, 1)


def test_two_quick_answers_that_cannot_both_be_right_enrol_nobody(client, box, ada):
    first, second = box.sees(*ADA, ago_s=300), box.sees(*STRANGER, ago_s=200)
    work(box)
    for track in (first, second):
        client.post(reverse("answer", args=[track.pk]), {"resident": ada.pk})
    work(box)
    assert (ada.templates.exists(), Track.objects.filter(queried=True).count()) == (False, 2)


def test_a_wrong_enrolment_goes_when_the_next_carer_keeps_to_the_right_name(client, box, ada, named, answer):
    resident("Bea").save()
    change_shift(client)
    next_day(box, ADA)
    query = answer("Bea")
    assert "fit Ada far better" in query.text
    query.button("Yes, I am sure").tap(client)
    work(box)
    assert not Template.objects.exists()


def test_it_goes_too_if_the_next_carer_says_that_this_is_no_resident(client, box, ada, named, answer):
    change_shift(client)
    next_day(box, ADA)
    answer("Staff or a visitor")
    assert not Template.objects.exists()


def test_a_door_trusts_it_only_while_a_second_carer_bears_it_out(client, box, ada, named, answer):
    Resident.objects.update(may_leave_alone=True)
    bea = box.enrols("Bea", STRANGER, ago_s=500, added_at=None)

    def chance_of_bea():
        box.matcher.refresh()
        return box.matcher.leaver(track, read_roll()).chances[bea.pk]

    track = next_day(box, ADA)
    work(box)
    assert Question.objects.get().checks == ada
    assert "nobody to ask you about" in client.get(reverse("questions")).text
    on_trial = chance_of_bea()

    change_shift(client)
    page = answer("Ada")
    assert (answers.on_trial().exists(), chance_of_bea() < on_trial / 3) == (False, True)
    with later(hours=25):
        answers.forget_old()
    assert Answer.objects.count() == 2

    page.button("Undo").tap(client)
    assert chance_of_bea() == pytest.approx(on_trial)


def test_one_wrong_answer_lets_nobody_out_in_silence(box, ada, answer):
    """Bea, who must not leave alone, is taken for Ada, who may."""
    Resident.objects.update(may_leave_alone=True)
    resident("Bea", added_at=None).save()
    box.sees(*STRANGER, ago_s=600)
    answer("Ada")
    bea = box.sees(*STRANGER, ago_s=100)
    assert (bea.resident, bool(box.sees_leave(bea, ago_s=90))) == (ada, True)


def test_an_answer_does_not_show_that_someone_new_has_moved_in(box, ada, answer):
    resident("Bea").save()
    box.sees(*STRANGER, ago_s=900)
    answer("Bea")
    assert box.sees_leave(box.sees_visitor(*ADA))


def test_an_answer_that_made_no_enrolment_goes_after_a_day(box, ada, answer):
    box.sees(*STRANGER)
    answer("Not sure")
    with later(hours=25):
        ask(box.matcher)
    assert (Answer.objects.count(), Question.objects.count()) == (0, 0)
    assert AuditEntry.objects.filter(action__startswith="Could not say").exists()


def test_staff_cannot_be_named_and_a_closed_question_says_so(client, box, ada, named):
    (sam := resident("Sam", staff=True)).save()
    address = reverse("answer", args=[named[0].pk])
    assert "Choose a resident" in client.post(address, {"resident": sam.pk}, follow=True).text
    assert "question is closed" in client.post(address, {"visitor": ""}, follow=True).text
