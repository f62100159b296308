"""A simulated site at which nobody is enrolled, and carers answer “Who is this?”, through `replay`."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from analysis import keeping
from analysis.default.method import DefaultMethod
from analysis.method import People, Word
from analysis.questions import ROUND_EVERY_S, ROUND_QUESTIONS
from analysis.register.asking import Asking, Question
from analysis.register.on_trial import open_register
from analysis.register.register import DefaultRegister
from evaluation.replay.home import Event, Key, OfflineHome
from evaluation.replay.kept import KeptTemplate
from evaluation.witness import Witnessed
from simulation.site.site import FIRST_MIDNIGHT, SimulatedSite
from simulation.site.story import DAY_S, HOUR_S

ROUNDS_S = range(8 * HOUR_S, 22 * HOUR_S + 1, ROUND_EVERY_S)
SHIFT_S, CARERS = 8 * HOUR_S, 5  # who take the shifts in turn


@dataclass
class Carers:
    """They know everyone. A slip is another resident's name, which they take back if it is queried."""

    most_taps: int
    slips: float = 0
    seed: int = 0
    a_round: int = ROUND_QUESTIONS


@dataclass
class _Answer:
    key: Key
    person: int
    carer: int
    templates: dict[Hashable, KeptTemplate] = field(default_factory=dict)
    borne_out: bool = False


class _Method(DefaultMethod):
    def __init__(self, opener: Callable[[People], DefaultRegister]) -> None:
        super().__init__()
        self._opener = opener

    def register(self, enrolled: People, learned: People | None = None) -> DefaultRegister:
        return self._opener(learned or {})


class AskingHome(OfflineHome):
    """The carers answer on every day but the last, so that day's names are the cameras' own."""

    def __init__(self, site: SimulatedSite, carers: Carers) -> None:
        self.counts, self._site, self._carers, self._answers = Counter[str](), site, carers, list[_Answer]()
        self._people = {member.name: number for number, member in enumerate(site.residents)}
        self._random, self._plain = np.random.default_rng(carers.seed), DefaultMethod()
        self._gone = set[Key]()
        super().__init__(_Method(self._open), {}, self._people.values(), has_doors=True)
        for at_s in (day * DAY_S + each for day in range(site.days - 1) for each in ROUNDS_S):
            self._at(FIRST_MIDNIGHT.timestamp() + at_s, partial(self._round, at_s // SHIFT_S % CARERS))

    @property
    def enrolments(self) -> dict[int, _Answer]:
        return {each.person: each for each in self._answers if each.templates}

    @property
    def wrongly_enrolled(self) -> list[_Answer]:
        return [each for each in self.enrolments.values() if self._truth(each.key) != each.person]

    @property
    def _on_trial(self) -> set[int]:
        return {person for person, answer in self.enrolments.items() if not answer.borne_out}

    def play(self, recordings: Sequence[Witnessed]) -> Iterator[Event]:  # type: ignore[override]
        self._recordings = {each.name: each for each in recordings}
        return super().play(recordings)

    def _open(self, learned: People) -> DefaultRegister:
        self._plain.metric, self._lessons = self._method.metric, learned
        enrolled = {
            person: [each.under(self._plain, self.calibration) for each in answer.templates.values()]
            for person, answer in self.enrolments.items()
        }
        register = open_register(self._plain, enrolled, learned, self._on_trial, self._roll.residents)
        assert isinstance(register, DefaultRegister)
        return register

    def _reopen(self) -> None:
        """As a worker does when the templates have changed."""
        register = self._open({person: each for person, each in self._lessons.items() if self._learned[person]})
        register.unwatched = self._unwatched
        for (key, _), passage in self._passages.items():
            register.passed(key, passage)
        self._judging.move_to(register)

    def _asking(self) -> Asking:
        assert isinstance(self._judging.register, DefaultRegister)
        return self._judging.register.asking(self._roll)

    def _clean_up(self) -> None:
        self._enrol()
        super()._clean_up()

    def _round(self, carer: int) -> Iterator[Event]:
        for _ in range(self._carers.a_round):
            own = {person for person, answer in self.enrolments.items() if answer.carer == carer}
            questions = self._asking().questions(self._now_s, self._on_trial, self._measured())
            for question in islice((each for each in questions if each.checks not in own), 1):
                if self.counts["taps"] < self._carers.most_taps:
                    yield from self._answer(question, carer)

    def _answer(self, question: Question, carer: int) -> Iterator[Event]:
        key = question.key
        assert isinstance(key, tuple)
        self.counts["taps"] += 1
        self.counts["second opinions"] += question.checks is not None
        said = truth = self._truth(key)
        if self._random.random() < self._carers.slips:
            said = int(self._random.choice([each for each in self._roll.residents if each != truth]))
            self.counts["slips"] += 1
        if said in question.doubts:
            self.counts.update(["taps", "right answers queried" if said == truth else "slips queried"])
            said = truth
        doubt = None if said is None else question.doubts.get(said)
        contradicted = question.checks if said is None else doubt.against if doubt else None
        changed = contradicted in self._on_trial
        if contradicted is not None and changed:
            self._answers.remove(self.enrolments[contradicted])
            self._learned.pop(contradicted, None)
        elif said is not None and not doubt and said in self._on_trial and self.enrolments[said].carer != carer:
            changed = self.enrolments[said].borne_out = self._asking().bears_out(key, said)
        self.counts["not residents"] += said is None
        self._answers += [] if said is None else [_Answer(key, said, carer)]
        yield from self._say(key, Word(said, visitor=said is None, on_all=True, queried=bool(doubt)))
        if not self._enrol() and changed:
            self._reopen()

    def _say(self, key: Key, word: Word) -> Iterator[Event]:
        self._judging.entries[key] = replace(self._judging.entries[key], word=word)
        yield from self._shown(self._judging.judge(key))

    def _enrol(self) -> bool:
        asking, measured, more = self._asking(), self._measured(), False
        for answer in (each for each in self._answers if self.enrolments.get(each.person, each) is each):
            had = answer.templates
            for key in asking.enrolling(answer.key, self._now_s, measured - had.keys(), len(had)):
                assert isinstance(key, tuple)
                usable = [each for each in self._described[key] if self._method.can_enrol(each)]
                (seen, track), template = self._tracks[key], self._method.template(np.array(usable, np.float32))
                had[key], more = KeptTemplate(template, track.kept, seen.camera), True
                self._newest_s[answer.person] = self._now_s
        if more:
            self._reopen()
        return more

    def _measured(self) -> set[Hashable]:
        """The tracks whose looks a live site would still have."""
        judging, limit_s = self._judging, self._now_s - 60 * keeping.STRANGER_MINUTES
        self._gone |= {k for k in self._tracks if judging.verdicts[k].ruled_out and judging.entries[k].end_s < limit_s}
        return {key for key in self._tracks if key not in self._gone}

    def _truth(self, key: Key) -> int | None:
        return self._people.get(self._recordings[key[0]].who(key[1]) or "")
