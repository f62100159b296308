"""Score the names that `replay` showed against the truth. A moment counts only if the name was showing then."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from analysis.register.tracks import CLOCK_SLACK_S
from evaluation.replay.home import Event, Shown
from evaluation.witness import Witnessed
from simulation.home.cast import Member, Mobility, Role

Span = tuple[float, float, str]  # of a track, and its camera


def score_names(events: Iterable[Event], members: Sequence[Member]) -> dict[str, float]:
    """People are numbered by their place in `members`."""
    histories: dict[tuple[str, int], list[Shown]] = defaultdict(list)
    for event in events:
        if isinstance(event, Shown):
            histories[event.seen.name, event.track.number].append(event)
    places, total = {member.name: place for place, member in enumerate(members)}, Counter[str]()
    waits_s, spans = [], defaultdict[int, list[Span]](list)
    for history in histories.values():
        seen, track = history[0].seen, history[0].track
        assert isinstance(seen, Witnessed)
        start_s, last = seen.start.timestamp(), next(each for each in history if each.ended)
        if last.verdict.person is not None:
            spans[last.verdict.person].append((start_s + track.first_s, start_s + track.last_s, seen.camera))
        if (who := seen.who(track.number)) is None:
            continue
        member, times_s = members[person := places[who]], [each.at_s - start_s for each in history]
        names = [None, *(each.verdict.person for each in history)]
        if member.role != Role.RESIDENT:
            total.update({f"{member.role}s' tracks": 1, f"{member.role}s named": any(n is not None for n in names)})
            continue
        group = "wheelchair" if member.mobility == Mobility.WHEELCHAIR else "on foot"
        for at_s in seen.clear_s[track.number]:
            name = names[bisect.bisect_right(times_s, at_s + 1e-3)]
            total.update({group: name == person, "wrong": name not in (None, person)})
        if seen.clear_s[track.number]:
            total["in the end"] += len(seen.clear_s[track.number]) * (names[-1] == person)
            total.update({"named at its end": last.verdict.person == person})
            total.update({"wrong at its end": last.verdict.person not in (None, person)})
            in_time = (at_s for at_s, name in zip(times_s, names[1:], strict=True) if name == person)
            waits_s.append(next((at_s for at_s in in_time if at_s <= track.ended_s), np.inf) - track.first_s)

    recordings = {history[0].seen.name: history[0].seen for history in histories.values()}.values()
    frames = sum((each.clear_frames for each in recordings if isinstance(each, Witnessed)), Counter[str]())
    residents = [member for member in members if member.role == Role.RESIDENT]
    everyone = max(sum(frames[each.name] for each in residents), 1)
    wheeled = sum(frames[each.name] for each in residents if each.mobility == Mobility.WHEELCHAIR)
    figures = {
        "time_named": (total["wheelchair"] + total["on foot"]) / everyone,
        "time_named_on_foot": total["on foot"] / max(everyone - wheeled, 1),
        "time_named_wheelchair": total["wheelchair"] / max(wheeled, 1),
        "time_named_after_revision": total["in the end"] / everyone,
        "time_named_wrongly": total["wrong"] / everyone,
        "resident_tracks": len(waits_s),
        "resident_tracks_named": total["named at its end"] / max(len(waits_s), 1),
        "resident_tracks_named_wrongly": total["wrong at its end"] / max(len(waits_s), 1),
        "median_s_to_a_name": float(np.median(waits_s)) if waits_s else np.inf,
        "visitor_tracks": total["visitors' tracks"],
        "visitor_tracks_named": total["visitors named"],
        "carer_tracks": total["carers' tracks"],
        "carer_tracks_named": total["carers named"],
        "in_two_places": sum(_at_once(*pair) for each in spans.values() for pair in combinations(each, 2)),
    }
    return {name: round(value, 4) for name, value in figures.items()}


def _at_once(one: Span, other: Span) -> bool:
    return min(one[1] - other[0], other[1] - one[0]) > (0 if one[2] == other[2] else CLOCK_SLACK_S)
