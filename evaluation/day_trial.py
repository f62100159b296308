"""A simulated day through the pipeline and every kind of evidence, scored against the truth."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from analysis.method import Descriptor, Method, People, Sighting
from capture.offline import enrolled_templates, subject_tracks
from capture.pipeline import Follower, LookCutter
from evaluation.detection_trial import pairs
from evaluation.judging import Replay
from evaluation.progress import counted
from simulation.home.cast import Member, Mobility, Role
from simulation.home.day import Home
from simulation.home.rooms import Room

FPS = 3
LATE_S = 1800
STRANGERS_KEPT_S = 15 * 60  # as a site does by default


@dataclass
class Followed:
    room: Room
    start_s: float
    clear_s: list[float] = field(default_factory=list)  # when its person was in clear view
    who: Counter[str] = field(default_factory=Counter)
    looks: list[tuple[float, Descriptor]] = field(default_factory=list)


@dataclass
class WatchedDay:
    home: Home
    people: People
    tracks: dict[tuple[Room, int], Followed]
    clear_frames: Counter[str]  # for each person, whether or not they were found


def enrol(home: Home, members: Sequence[Member], method: Method) -> People:
    enrolments = (subject_tracks(home.enrolment(member), enrolling=True) for member in counted(members, "enrolling"))
    return {number: t for number, tracks in enumerate(enrolments) if (t := enrolled_templates(method, tracks))}


def watch(home: Home, method: Method) -> WatchedDay:
    day = WatchedDay(home, enrol(home, home.enrolled, method), {}, Counter())
    for room in Room:
        film, follower, cutter = home.film(room, FPS), Follower(), LookCutter()
        for number in counted(range(round(home.seconds * FPS)), room):
            if not (film.actors_at(number / FPS) or follower.tracker.tracks or number < FPS):
                continue
            shot = film.shot(number)
            scene = follower.step(shot.frame)
            for track in scene.seen:
                day.tracks.setdefault((room, track.number), Followed(room, track.began_s))
            for truth, found in pairs(shot, scene.seen):
                day.clear_frames[truth.actor.name] += not truth.hard
                if found:
                    day.tracks[room, found.number].who[truth.actor.name] += 1
                    day.tracks[room, found.number].clear_s += [] if truth.hard else [shot.frame.time_s]
            for picked in cutter.step(scene):
                if (descriptor := method.describe(picked.look)) is not None:
                    day.tracks[room, picked.track].looks.append((picked.time_s, descriptor))
    return day


def score_day(day: WatchedDay, method: Method) -> dict[str, float]:
    """A moment counts as named only if the name was showing then. Later revisions are counted apart."""
    replay, names = Replay(method.day(day.people)), [member.name for member in day.home.enrolled]
    shown: dict[object, list[tuple[float, int | None]]] = defaultdict(list)
    events = sorted((at_s, key, count) for key, t in day.tracks.items() for count, (at_s, _) in enumerate(t.looks, 1))
    for at_s, key, count in events:
        replay.forget_strangers(at_s - STRANGERS_KEPT_S)
        track = day.tracks[key]
        descriptors = np.stack([descriptor for _, descriptor in track.looks[:count]])
        until_s = track.looks[count][0] if count < len(track.looks) else max([at_s, *track.clear_s])
        sighting = Sighting(
            key, method.template(descriptors), list(Room).index(track.room), track.room, track.start_s, until_s
        )
        for changed in (key, *replay.see(sighting, descriptors).revisit):
            shown[changed].append((at_s, replay.verdicts[changed].person))

    members, total, waits_s = {member.name: member for member in day.home.members}, Counter[str](), []
    for key, track in day.tracks.items():
        if not track.who:
            continue
        member, given = (
            members[track.who.most_common(1)[0][0]],
            [(s, names[p] if p is not None else None) for s, p in shown[key]],
        )
        if member.role != Role.RESIDENT:
            total.update({f"{member.role}_tracks": 1, f"{member.role}_named": any(name for _, name in given)})
            continue
        group = "wheelchair" if member.mobility == Mobility.WHEELCHAIR else "on_foot"
        for clear_s in track.clear_s:
            name = next((name for at_s, name in reversed(given) if at_s <= clear_s), None)
            total.update({group: name == member.name, "wrong": name not in (None, member.name)})
            if clear_s > day.home.seconds - LATE_S:
                total.update(late=1, late_named=name == member.name)
        total["in_the_end"] += len(track.clear_s) * bool(given and given[-1][1] == member.name)
        if track.clear_s:
            in_time = (
                s for s, name in given if name == member.name and s <= max(track.clear_s[-1], track.looks[-1][0])
            )
            waits_s.append(next(in_time, np.inf) - track.start_s)
    wheeled = sum(day.clear_frames[m.name] for m in day.home.enrolled if m.mobility == Mobility.WHEELCHAIR)
    everyone = sum(day.clear_frames[name] for name in names)
    figures = {
        "time_named": (total["wheelchair"] + total["on_foot"]) / everyone,
        "time_named_on_foot": total["on_foot"] / max(everyone - wheeled, 1),
        "time_named_wheelchair": total["wheelchair"] / max(wheeled, 1),
        "followed_time_named_in_last_half_hour": total["late_named"] / max(total["late"], 1),
        "time_named_after_revision": total["in_the_end"] / everyone,
        "time_named_wrongly": total["wrong"] / everyone,
        "visitor_tracks": total["visitor_tracks"],
        "visitor_tracks_named": total["visitor_named"] / max(total["visitor_tracks"], 1),
        "carer_tracks_named": total["carer_named"] / max(total["carer_tracks"], 1),
        "resident_tracks": len(waits_s),
        "resident_tracks_named": float(np.isfinite(waits_s).mean()),
        "median_s_to_a_name": float(np.median(waits_s)),
    }
    return {name: round(value, 4) for name, value in figures.items()}
