"""Real bodies as another camera or another layer would alter them, against their plain enrolments."""

import argparse
from pathlib import Path

from analysis.methods import DEFAULT_METHOD
from capture.offline import person_folders, subfolders, subject_tracks
from capture.playback import open_recording
from evaluation.metrics import Tally
from evaluation.trial import Trial, judge

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds data/")
    data, trial = parser.parse_args().shared / "data", Trial([DEFAULT_METHOD])
    people, kinds = person_folders(data / "utd-mhad" / "enrol"), subfolders(data / "hard" / "bodies")
    for number, person in enumerate(people):
        trial.enrol(number, subject_tracks(open_recording(person), enrolling=True))
        for kind in kinds:
            for probe in subfolders(kind / person.name):
                trial.probe(kind.name, number, open_recording(probe))
        for probe in subfolders(kinds[0] / person.name):
            trial.probe("plain", number, open_recording(data / "utd-mhad" / "probe" / person.name / probe.name))
    view = trial.views[DEFAULT_METHOD]
    register = view.method.register(view.people)
    for name, probes in view.probes.items():
        tally = Tally(len(people))
        for number, descriptors in probes:
            tally.ranks.append(tally.rank_of(number, verdict := judge(view.method, register, descriptors)))
            tally.note_name(number, verdict)
        first, right, wrong = tally.ranks.count(1), tally.names.count(True), tally.names.count(False)
        print(f"{name}: of {len(probes)}, {first} first, {right} named rightly, {wrong} wrongly")
