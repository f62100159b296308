"""A carer's word on a sighting. It takes back whatever was learned from the old name."""

from django.db import transaction

from care import push
from care.models import Resident, Site, Template, Track, User


def confirm(track: Track, resident: Resident, by: User) -> None:
    with transaction.atomic():
        track = Track.objects.select_for_update(no_key=True).get(pk=track.pk)
        track.resident, track.certainty, track.confirmed_by = resident, Track.Certainty.CONFIRMED, by
        track.denied = [id for id in track.denied if id != resident.pk]
        _save(track)
    push.changed()


def deny(track: Track, resident: Resident) -> None:
    """It is remembered, so that later looks cannot bring the name back."""
    with transaction.atomic():
        track = Track.objects.select_for_update(no_key=True).get(pk=track.pk)
        track.denied = sorted({*track.denied, resident.pk})
        track.ranking = [entry for entry in track.ranking if entry[0] != resident.pk]
        if track.resident_id in (resident.pk, None):
            track.resident, track.certainty, track.confirmed_by = None, Track.Certainty.UNIDENTIFIED, None
        _save(track)
    push.changed()


def _save(track: Track) -> None:
    """A worker then judges it again, and the tracks that were named through it."""
    track.needs_judging, track.teaches = True, False
    track.save()
    if Template.objects.filter(source=track).exclude(resident=track.resident_id).delete()[0]:
        Site.gallery_changed()
