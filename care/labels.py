"""A sighting's name in the four words that pages use."""

from collections.abc import Iterable

from care.models import Resident, Track

FAR_BEHIND = 3.0  # in log likelihood: twenty to one
REASONS = {
    "shape": ("Their height and build match.", "Their height and build do not match well."),
    "outfit": ("They wear what this resident has worn today.", "They do not wear what this resident has worn today."),
    "linked": ("Other sightings in the same clothes match.", "Other sightings in the same clothes do not match."),
    "building": ("", "This resident may be somewhere else at the same time."),
}


def labels(tracks: Iterable[Track]) -> dict[Track, str]:
    tracks = list(tracks)
    wanted = {id for track in tracks for id in _named(track)}
    residents = Resident.objects.in_bulk(wanted)
    names = {track: [residents[id].name for id in _named(track) if id in residents] for track in tracks}
    return {
        track: f"{track.get_certainty_display()} {' or '.join(names[track])}" if names[track] else "Unidentified"
        for track in tracks
    }


def _named(track: Track) -> list[int]:
    if track.certainty == Track.Certainty.MIGHT_BE:
        return [id for id, score in track.ranking[:2] if score > track.ranking[0][1] - FAR_BEHIND]
    return [track.resident_id] if track.resident_id else []


def reasons(track: Track) -> list[str]:
    """Why the best match is the best, in words. Evidence of under three to one is left out."""
    return [REASONS[kind][track.evidence[kind] < 0] for kind in REASONS if abs(track.evidence.get(kind, 0)) > 1.1]
