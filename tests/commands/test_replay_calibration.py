"""`replay` corrects a camera as a live site does."""

from datetime import UTC, datetime

import numpy as np

from analysis.calibration.correction import Correction
from analysis.method import describe_all
from evaluation.replay.home import OfflineHome
from evaluation.replay.kept import Enrolment, KeptLook
from evaluation.replay.seen import Seen, SeenTrack
from tests.made_up import method
from tests.scenery import looks_of

PEOPLE = (4, 1.45), (3, 1.88), (1, None), (2, None), (5, None), (6, None)
SCALES = {"hall": 1, "lounge": 1.05, "corridor": 1}


def recording(person, camera, minute):
    looks = [Correction(1 / SCALES[camera]).applied(look) for look in looks_of(*person)]
    described = [(0.4 * n, method.describe(look).astype(np.float16)) for n, look in enumerate(looks)]
    track = SeenTrack(1, 0, 5, 6, 20, described, list(map(KeptLook.of, looks)))
    return Seen(str(minute), camera, datetime.fromtimestamp(2e9 + 60 * minute, UTC), {1: track})


def test_a_camera_that_reads_long_comes_to_name_everyone_and_says_so(caplog):
    enrolled = {
        number: Enrolment([method.template(describe_all(method, looks, True))], [list(map(KeptLook.of, looks))])
        for number, looks in enumerate(looks_of(*person) for person in PEOPLE)
    }
    walks = [(person, camera) for camera in SCALES for person in PEOPLE]
    first = [recording(*walk, minute) for minute, walk in enumerate(walks)]
    days_later = [recording(person, "lounge", 4000 + minute) for minute, person in enumerate(PEOPLE)]
    home = OfflineHome(method, enrolled, enrolled, False)

    events = list(home.play([*first, recording(PEOPLE[0], "hall", 90), *days_later]))

    assert caplog.messages == ["camera lounge: Reads 5 % long beside the others. This is corrected."]
    assert [each.verdict.person for each in events if each.ended][-len(PEOPLE) :] == list(enrolled)
