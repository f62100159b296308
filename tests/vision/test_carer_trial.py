from evaluation.carer_trial import AskingHome, Carers
from evaluation.exit_trial import footage_of
from evaluation.naming_score import score_names
from evaluation.witness import witness
from simulation.site.site import SimulatedSite


def test_a_days_answers_let_the_cameras_name_people_on_the_next():
    site = SimulatedSite(7, residents=3, carers=0, visitors=0, days=2, outings=0, away=0, shrink=2)
    recordings = [witness(each) for each in footage_of(site).footage if not each.doors]
    home, second_day = AskingHome(site, Carers(most_taps=10)), {clip.name for clip in site.clips if clip.day == 2}
    names = score_names((each for each in home.play(recordings) if each.seen.name in second_day), site.members)

    assert (len(home.enrolments) >= 2, home.wrongly_enrolled) == (True, [])
    assert (names["time_named"] > 0.2, names["time_named_wrongly"]) == (True, 0), names
