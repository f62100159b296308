"""Enrol a resident from a track, and take it back."""

from collections.abc import Sequence

import msgspec
from django.db import transaction

from analysis.errors import UserError
from care import push
from care.models import Description, Look, Resident, Site, Template, Track, User
from care.retention import leave_template_list

__all__ = ["UserError", "enrol", "withdraw"]

MOST_LOOKS = 60


def enrol(resident: Resident, track: Track, by: User) -> None:
    """Saves the resident if they are new."""
    with transaction.atomic():
        track = Track.objects.select_for_update(no_key=True).get(pk=track.pk)
        looks = _best_usable_looks(track)
        if not looks:
            raise UserError("This sighting has no look that can be measured. Choose a clearer one from the last day.")
        if Template.objects.filter(source=track).exists():
            raise UserError("Someone is already enrolled from this sighting.")
        template = add_template(resident, [bytes(look.packed) for look in looks], track)
        # These descriptors saw the colour, which is gone from the looks.
        blob = b"".join(look.descriptor or b"" for look in looks)
        Description.objects.create(template=template, version=looks[0].version, rows=len(looks), descriptors=blob)
        track.resident, track.certainty, track.confirmed_by = resident, Track.Certainty.CONFIRMED, by
        track.save(update_fields=["resident", "certainty", "confirmed_by"])
    push.changed()


def add_template(resident: Resident, packed_looks: Sequence[bytes], source: Track | None = None) -> Template:
    if not resident.has_authority:
        raise UserError("Record the authority to hold this resident's measurements first.")
    resident.save()
    template = Template.objects.create(resident=resident, source=source, looks=msgspec.msgpack.encode(packed_looks))
    Site.gallery_changed()
    return template


def _best_usable_looks(track: Track) -> list[Look]:
    usable = track.looks.filter(descriptor__isnull=False, version=track.template_version)
    return sorted(usable.order_by("-merit")[:MOST_LOOKS], key=lambda look: look.sequence)


def withdraw(resident: Resident) -> None:
    """Erase the resident's templates, and the looks of every sighting that bears their name."""
    with transaction.atomic():
        ids = list(resident.tracks.order_by("id").select_for_update(no_key=True).values_list("id", flat=True))
        tracks = Track.objects.filter(id__in=ids)
        tracks.update(erased=True, silhouette=None, best_look=None)
        leave_template_list(tracks)
        Look.objects.filter(track__in=tracks).delete()
        resident.templates.all().delete()
        resident.basis, resident.given_by, resident.review_on = "", "", None
        resident.save()
        Site.gallery_changed()
    push.changed()
