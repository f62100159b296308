"""Accuracy floors on public recordings, where they are present."""

import json
import runpy
from collections import Counter

import numpy as np
import pytest

from analysis.volume.features import measure
from capture.pipeline import recording_looks
from capture.playback import open_recording
from tests.support import DATA, json_lines, needs_shared_data, reidweb

pytestmark = needs_shared_data


def test_people_are_found_and_followed_in_real_scenes():
    from benchmarks.detection import follow

    score, total = runpy.run_path(str(DATA.parent / "tools/score_tracks.py"))["score"], Counter()
    for recording in sorted(DATA.glob("scenes/*/")):
        lines, height_m = follow(recording, None), json.loads((recording / "truth.json").read_text())["camera_height_m"]
        total += (counts := score(recording, lines))
        assert not (recording.name.startswith("empty") and counts["false"]), recording.name
        assert height_m is None or lines[-1]["floor"].d == pytest.approx(height_m, abs=0.15)

    assert total["found"] >= 0.95 * total["people"]
    assert total["false"] <= 0.03 * total["frames"]
    assert total["switches"] == 0
    assert total["breaks"] <= 0.05 * total["found"]


@pytest.mark.parametrize(("method", "floor"), [("default", 0.95), ("volume", 0.75)])
def test_rank_1_on_utd_mhad(method, floor):
    probes = sorted(DATA.glob("utd-mhad/probe/*/*"))
    lines = json_lines(reidweb("identify", "--method", method, "--gallery", DATA / "utd-mhad/enrol", *probes))
    longest = {line["recording"]: line["ranking"] for line in sorted(lines, key=lambda line: line["frames"])}
    firsts = [[entry["name"] for entry in longest.get(str(probe), [])[:1]] == [probe.parent.name] for probe in probes]
    assert np.mean(firsts) >= floor


def test_a_track_is_most_like_its_own_person_on_another_camera():
    from benchmarks.similar import first_similar, labelled_tracks

    assert np.mean(first_similar("default", *labelled_tracks(DATA.parent))) >= 0.8


def test_a_biwi_frame_is_read_with_its_floor_skeleton_and_colour():
    (track,) = recording_looks(open_recording(DATA / "biwi-sample"))
    (look,) = track.looks
    by_outline, by_skeleton = measure(look), measure(look, use_skeleton=True)

    assert look.floor.up == pytest.approx([-0.0207, -0.9929, -0.1169], abs=1e-4)
    assert look.colour is not None
    assert by_outline.height_m == by_skeleton.height_m == pytest.approx(1.79, abs=0.02)
    assert 0.3 < by_skeleton.shoulder_width_m < 0.42 < by_outline.shoulder_width_m
