"""A sighting's name in the four words that pages use."""

from collections import Counter
from collections.abc import Iterable, Mapping

from care import bulk
from care.models import Track

FAR_BEHIND = 3.0  # in log likelihood: twenty to one
REASONS = {
    "shape": ("Their height and build match.", "Their height and build do not match well."),
    "outfit": ("They wear what this resident has worn today.", "They do not wear what this resident has worn today."),
    "linked": ("Other sightings in the same clothes match.", ""),
    "building": ("", "Against that, this resident seems to have been seen elsewhere, or in other clothes."),
}

Names = Mapping[int, str]


def resident_names() -> dict[int, str]:
    """Those who share a name are told apart by their bedroom. Staff are left out."""
    rows = bulk.rows("SELECT id, name, room FROM care_resident WHERE NOT staff")
    counts = Counter(name.casefold() for _, name, _ in rows)
    return {
        pk: name if counts[name.casefold()] == 1 else f"{name} ({f'bedroom {room}' if room else f'number {pk}'})"
        for pk, name, room in rows
    }


def label(track: Track, names: Names) -> str:
    if track.visitor:
        return "Confirmed visitor"
    if track.hidden and not track.blanked:
        return f"{track.get_certainty_display()} staff or a regular visitor"
    named = [names[id] for id in candidates(track) if id in names]
    return f"{track.get_certainty_display()} {' or '.join(named)}" if named else "Unidentified"


def labels(tracks: Iterable[Track]) -> dict[Track, str]:
    names = resident_names()
    return {track: label(track, names) for track in tracks}


def candidates(track: Track) -> list[int]:
    """The residents whom the label names."""
    if track.certainty == Track.Certainty.MIGHT_BE:
        return [id for id, score in track.ranking[:2] if score > track.ranking[0][1] - FAR_BEHIND]
    return [track.resident_id] if track.resident_id else []


def reasons(track: Track) -> list[str]:
    """Why it has its label, in words. Evidence of under three to one is left out."""
    if track.confirmed_by_id:
        return [f"{track.confirmed_by} said so."]
    if track.certainty != Track.Certainty.UNIDENTIFIED:
        found = [REASONS[kind][track.evidence[kind] < 0] for kind in REASONS if abs(track.evidence.get(kind, 0)) > 1.1]
        doubt = ["That is not enough to be sure."] if track.certainty == Track.Certainty.MIGHT_BE else []
        return (found or ["They are the closest match of those enrolled."]) + doubt
    if track.denied:
        return ["A carer has said who it is not, and nobody else fits well enough."]
    if track.ruled_out:
        return ["They do not fit anyone who is enrolled."]
    return ["Nobody who is enrolled fits well enough." if track.ranking else "They could not be compared with anyone."]
