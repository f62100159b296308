"""A site in memory. It keeps the clock and does what tasks would, but every rule is the live site's."""

import heapq
import itertools
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from analysis import exit_rule, keeping
from analysis.calibration import rule
from analysis.calibration.findings import Calibration
from analysis.default import layout
from analysis.default.method import DefaultMethod
from analysis.default.metric import adapted_to_site, shipped_metric
from analysis.method import Descriptor, Descriptors, Entry, Passage, People, Verdict
from evaluation.judging import Judging
from evaluation.replay.kept import KeptTemplate, crowns, kept_templates
from evaluation.replay.seen import Seen, SeenPassage, SeenTrack

log = logging.getLogger(__name__)

CLEAN_UP_EVERY_S = 60
Key = tuple[str, int]  # a recording's name, and a track's number in it


@dataclass(frozen=True)
class Shown:
    """What a track is called from now on. `ended` comes once; a later one is a revision of the history."""

    seen: Seen
    track: SeenTrack
    at_s: float  # Unix time
    verdict: Verdict
    ended: bool = False


@dataclass(frozen=True)
class Passed:
    seen: Seen
    passage: SeenPassage
    ruling: exit_rule.Ruling | None = None  # for an exit


Event = Shown | Passed


class OfflineHome:
    """With the default settings, residents who must not leave alone, and no carer."""

    def __init__(self, method: DefaultMethod, enrolled: People, residents: Iterable[int], has_doors: bool) -> None:
        self._method, self._roll, self.calibration = method, exit_rule.Roll(list(residents)), Calibration()
        self._enrolled = {person: kept_templates(templates) for person, templates in enrolled.items()}
        self._unwatched = 0.0 if has_doors else 1.0
        self._learned: defaultdict[int, list[tuple[Key, KeptTemplate]]] = defaultdict(list)
        self._newest_s: defaultdict[int, float] = defaultdict(lambda: -math.inf)
        self._tracks: dict[Key, tuple[Seen, SeenTrack]] = {}
        self._described: defaultdict[Key, list[Descriptor]] = defaultdict(list)  # as corrected when each was sent
        self._in_view: dict[Key, None] = {}
        self._passages: dict[tuple[Key, float], Passage] = {}
        self._pending: list[tuple[Seen, SeenPassage]] = []
        self._cameras: dict[str, int] = {}
        self._queue: list[tuple[float, int, Callable[[], Iterable[Event]]]] = []
        self._order, self._now_s, self._cleaned_s, self._learned_s = itertools.count(), 0.0, -math.inf, -math.inf
        self._judging = Judging(method.register(enrolled))
        self._judging.register.unwatched = self._unwatched

    def play(self, recordings: Iterable[Seen]) -> Iterator[Event]:
        """They must come in order of their starts."""
        for seen in recordings:
            yield from self._run_until(start_s := seen.start.timestamp())
            for track in seen.tracks.values():
                for count, (sent_s, _) in enumerate(track.looks, 1):
                    self._at(start_s + sent_s, partial(self._look, seen, track, count))
            for passage in seen.passages:
                self._at(start_s + passage.sent_s, partial(self._passage, seen, passage))
            for track in seen.tracks.values():
                self._at(start_s + track.ended_s, partial(self._end, seen, track))
        yield from self._run_until(math.inf)

    def _at(self, at_s: float, job: Callable[[], Iterable[Event]]) -> None:
        heapq.heappush(self._queue, (at_s, next(self._order), job))

    def _run_until(self, until_s: float) -> Iterator[Event]:
        while self._queue and self._queue[0][0] < until_s:
            at_s, _, job = heapq.heappop(self._queue)
            if at_s - self._learned_s >= keeping.LEARN_EVERY_S:
                # Two rounds after the last event, all that could be learned from it has been.
                self._learn(min(at_s, self._now_s + 2 * keeping.LEARN_EVERY_S))
                self._learned_s = at_s
            self._now_s = at_s
            if at_s - self._cleaned_s >= CLEAN_UP_EVERY_S:
                self._clean_up()
            yield from job()

    def _look(self, seen: Seen, track: SeenTrack, count: int) -> Iterator[Event]:
        for key in self._in_view:  # A box says where each track is every second.
            if key in self._judging.entries and (end_s := self._end_s(key)) > self._judging.entries[key].end_s + 1:
                yield from self._shown(self._judging.extend(key, end_s))
        key, descriptor = (seen.name, track.number), track.looks[count - 1][1]
        if track.kept:
            descriptor = track.kept[count - 1].descriptor(self._method, self.calibration, seen.camera, descriptor)
        self._described[key].append(descriptor)
        descriptors = _judged(self._described[key])
        self._tracks[key], self._in_view[key] = (seen, track), None
        place = self._cameras.setdefault(seen.camera, len(self._cameras)), seen.camera
        template = self._method.template(descriptors).astype(np.float16).astype(np.float32)
        entry = Entry(key, template, *place, seen.start.timestamp() + track.first_s, self._end_s(key))
        yield from self._shown(self._judging.see(entry, descriptors))
        for waiting in [each for each in self._pending if (each[0].name, each[1].track) == key]:
            yield from self._rule(*waiting, last=False)

    def _end(self, seen: Seen, track: SeenTrack) -> Iterator[Event]:
        self._in_view.pop(key := (seen.name, track.number), None)
        if key in self._judging.entries:
            yield from self._shown(self._judging.extend(key, self._end_s(key)))
        yield Shown(seen, track, self._now_s, self._judging.verdicts.get(key, Verdict()), ended=True)

    def _passage(self, seen: Seen, seen_passage: SeenPassage) -> Iterator[Event]:
        key = self._note(seen, seen_passage)
        if seen_passage.passage.inward:
            yield from self._shown(self._judging.judge(key) if key in self._judging.entries else [])
            yield Passed(seen, seen_passage)
        else:
            self._pending.append((seen, seen_passage))
            self._at(self._now_s + exit_rule.WAIT_S, partial(self._rule, seen, seen_passage, last=True))
            yield from self._rule(seen, seen_passage, last=False)

    def _rule(self, seen: Seen, passage: SeenPassage, last: bool) -> Iterator[Event]:
        if not any(each is passage for _, each in self._pending):
            return
        leaver = self._judging.register.leaver((seen.name, passage.track), self._roll)
        leaver = replace(leaver, merged=leaver.merged or not passage.passage.alone)
        ruling = exit_rule.rule_on_exit(leaver, self._roll.residents)
        if last or ruling.at_once or not ruling.rings:
            self._pending = [each for each in self._pending if each[1] is not passage]
            self._note(seen, passage, quiet=not (rings := last or ruling.rings))
            yield Passed(seen, passage, replace(ruling, rings=rings))

    def _note(self, seen: Seen, passage: SeenPassage, quiet: bool = False) -> Key:
        key, at_s = (seen.name, passage.track), seen.start.timestamp() + passage.passage.at_s
        self._passages[key, at_s] = replace(passage.passage, at_s=at_s, quiet=quiet)
        self._judging.register.passed(key, self._passages[key, at_s])
        return key

    def _shown(self, keys: Iterable[Hashable]) -> Iterator[Event]:
        for key in keys:
            assert isinstance(key, tuple)
            yield Shown(*self._tracks[key], self._now_s, self._judging.verdicts[key])

    def _end_s(self, key: Key) -> float:
        seen, track = self._tracks[key]
        return min(self._now_s, seen.start.timestamp() + track.last_s)

    def _clean_up(self) -> None:
        self._cleaned_s, judging = self._now_s, self._judging
        limit_s, stranger_limit_s = self._now_s - 3600 * keeping.LOOK_HOURS, self._now_s - 60 * keeping.STRANGER_MINUTES
        for key in [key for key in self._tracks if key not in self._in_view]:
            end_s, ruled_out = judging.entries[key].end_s, judging.verdicts[key].ruled_out
            if end_s < limit_s or (ruled_out and end_s < stranger_limit_s and not judging.register.needs(key)):
                judging.drop(key)
                del self._tracks[key], self._described[key]
        self._passages = {which: each for which, each in self._passages.items() if each.at_s >= limit_s}
        judging.register.forget_passages(limit_s)

    def _learn(self, now_s: float) -> None:
        judging, method = self._judging, self._method
        for person, learned in self._learned.items():  # Later evidence may have taken the name from a track.
            learned[:] = [(k, t) for k, t in learned if k not in self._tracks or judging.verdicts[k].person == person]
        sure = {key: verdict for key in self._tracks if (verdict := judging.verdicts[key]).teaches}
        usable = {key: [d for _, d in self._tracks[key][1].looks if method.can_enrol(d)] for key in sure}
        teachers = [
            keeping.Teacher(key, verdict.ranking[0][0], judging.entries[key].end_s, len(usable[key]))
            for key, verdict in sure.items()
            if key not in self._in_view
        ]
        for person, key in keeping.lessons(teachers, self._newest_s, now_s).items():
            (seen, track), template = self._tracks[key], method.template(np.array(usable[key], np.float32))
            lesson = key, KeptTemplate(template, track.kept, seen.camera, learned=True)
            self._learned[person] = [*self._learned[person], lesson][-keeping.LEARNED_KEPT :]
            self._newest_s[person] = now_s
        views = ((sure[key].claim.occupant, judging.entries[key].camera, judging.entries[key].template) for key in sure)
        method.metric = adapted_to_site(views) or shipped_metric()
        self._calibrate(now_s)
        register = method.register(
            {p: [t.under(method, self.calibration) for t in each] for p, each in self._enrolled.items()},
            {p: [t.under(method, self.calibration) for _, t in each] for p, each in self._learned.items()},
        )
        register.unwatched = self._unwatched
        for (key, _), passage in self._passages.items():
            register.passed(key, passage)
        judging.move_to(register)

    def _calibrate(self, now_s: float) -> None:
        sightings, taken, entries = [], Counter[str](), self._judging.entries
        for key, (seen, track) in reversed(self._tracks.items()):
            verdict, looks = self._judging.verdicts[key], track.kept[: min(len(self._described[key]), rule.MOST_LOOKS)]
            taken[seen.camera] += 1
            if taken[seen.camera] <= rule.MOST_TRACKS:
                who, (outfit,) = (verdict.person, verdict.claim.occupant), layout.outfits(entries[key].template)
                sightings.append(rule.Sighting(seen.camera, crowns(looks), *who, outfit))
        for person, templates in self._enrolled.items():
            sightings += [rule.Sighting(None, crowns(each.looks), person, enrolment=True) for each in templates]
        before, self.calibration = self.calibration, rule.recalibrated(self.calibration, sightings, now_s)
        for each in self.calibration.findings:
            if each.words not in ("", before.finding(each.mount).words):
                log.warning("camera %s: %s", each.mount.camera or "of the enrolments", each.words)


def _judged(descriptors: list[Descriptor]) -> Descriptors:
    ends = keeping.LOOKS_FROM_EACH_END
    return np.array(descriptors[:ends] + descriptors[max(ends, len(descriptors) - ends) :], np.float32)
