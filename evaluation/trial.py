"""Run every method on the same looks of the same people."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from analysis.errors import UserError
from analysis.look import Look
from analysis.method import Descriptors, Entry, Method, Register, Template, Verdict, describe_all
from analysis.methods import METHODS, load_method
from capture.frame import Source
from capture.offline import enrolled_templates, person_folders, subfolders, subject_tracks
from capture.playback import open_recording
from evaluation.metrics import Tally
from evaluation.progress import counted

SPLITS = 20
Result = tuple[str, str, Tally]  # the experiment, the method, and how it did


@dataclass
class Described:
    """One method's view of an experiment. Looks are described as they come, since a data set's would fill memory."""

    method: Method
    people: dict[int, list[Template]] = field(default_factory=dict)
    probes: dict[str, list[tuple[int, Descriptors | None]]] = field(default_factory=dict)


class Trial:
    def __init__(self, methods: Iterable[str] = METHODS) -> None:
        self.views = {name: Described(load_method(name)) for name in methods}
        self._people: set[int] = set()

    def enrol(self, person: int, tracks: Sequence[Sequence[Look]]) -> None:
        self._people.add(person)
        for view in self.views.values():
            if templates := enrolled_templates(view.method, tracks):
                view.people[person] = templates

    def probe(self, experiment: str, person: int, source: Source) -> None:
        """The longest track stands for the recording. One in which nobody is found counts as a miss."""
        looks = next(iter(subject_tracks(source, enrolling=False)), [])
        for view in self.views.values():
            view.probes.setdefault(experiment, []).append((person, describe_all(view.method, looks)))

    def results(self) -> Iterator[Result]:
        """Probes of people who are not enrolled are the strangers. With none, each split makes half of them so."""
        for name, view in self.views.items():
            register = view.method.register(view.people)
            for experiment, probes in view.probes.items():
                tally = Tally(len(self._people))
                for person, descriptors in probes:
                    if person in self._people:
                        tally.ranks.append(tally.rank_of(person, judge(view.method, register, descriptors)))
                        singles = [] if descriptors is None else list(descriptors[:, None])
                        tally.frame_ranks += [
                            tally.rank_of(person, judge(view.method, register, one)) for one in singles
                        ]
                has_strangers = any(person not in self._people for person, _ in probes)
                for enrolled in [self._people] if has_strangers else self._halves():
                    some = (
                        register
                        if has_strangers
                        else view.method.register({p: t for p, t in view.people.items() if p in enrolled})
                    )
                    for person, descriptors in probes:
                        tally.note_name(person if person in enrolled else None, judge(view.method, some, descriptors))
                yield experiment, name, tally

    def _halves(self) -> list[set[int]]:
        random, people = np.random.default_rng(0), sorted(self._people)
        splits = SPLITS if len(people) < 20 else 2
        return [set(random.choice(people, (len(people) + 1) // 2, replace=False).tolist()) for _ in range(splits)]


def judge(method: Method, register: Register, descriptors: Descriptors | None) -> Verdict:
    """Each probe alone: it does not join the template list."""
    if descriptors is None:
        return Verdict()
    verdict = register.judge(Entry("probe", method.template(descriptors)), descriptors)
    register.drop("probe")
    return verdict


def folder_results(enrol: Path, probes: dict[str, Path], nested: bool) -> Iterator[Result]:
    """Each of `probes` has a folder for each person. That is a recording, or, if `nested`, holds recordings."""
    trial, numbers = Trial(), {folder.name: number for number, folder in enumerate(person_folders(enrol))}
    recordings = [
        (experiment, folder.name, open_recording(recording))
        for experiment, parent in probes.items()
        for folder in person_folders(parent)
        for recording in (subfolders(folder) if nested else [folder])
    ]
    if not any(name in numbers for _, name, _ in recordings):
        raise UserError(f"{enrol.parent}: no probe is of anyone enrolled")
    for name, number in counted(list(numbers.items()), "enrolling"):
        trial.enrol(number, subject_tracks(open_recording(enrol / name), enrolling=True))
    for experiment, name, recording in counted(recordings, "probing"):
        trial.probe(experiment, numbers.get(name, -1), recording)
    return trial.results()
