"""A sighting's name in the four words that pages use."""

from collections.abc import Iterable

from care.models import Resident, Track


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
        return [id for id, _ in track.ranking[:2]]
    return [track.resident_id] if track.resident_id else []
