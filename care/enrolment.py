"""Enrol a resident from a track, and take it back."""

from collections.abc import Sequence

import msgspec
from django.conf import settings
from django.db import transaction

from analysis.errors import UserError
from analysis.methods import METHODS
from care import push
from care.corrections import confirm
from care.models import Description, Look, Resident, Site, Template, Track, User
from care.retention import leave_template_list

__all__ = ["UserError", "enrol", "withdraw"]

MOST_LOOKS = 60


def enrol(resident: Resident, track: Track, by: User) -> None:
    """Saves the resident if they are new."""
    with transaction.atomic():
        track = Track.objects.select_for_update(no_key=True).get(pk=track.pk)
        if Template.objects.filter(source=track, learned=False).exists():
            raise UserError("Someone is already enrolled from this sighting.")
        Template.objects.filter(source=track).delete()
        template_from(track, resident)
        confirm(track, resident, by)
    push.changed()


def template_from(track: Track, resident: Resident, learned: bool = False) -> None:
    usable = track.looks.filter(enrols=True, version=track.template_version)
    looks = sorted(usable.order_by("-merit")[:MOST_LOOKS], key=lambda look: look.sequence)
    if not looks:
        raise UserError(
            "This sighting has no look that can be measured. Choose one where they are alone and in full view."
        )
    template = add_template(resident, [bytes(look.packed) for look in looks], track, learned)
    if METHODS[settings.METHOD].enrols_colour:  # These descriptors saw the colour, which is gone from the looks.
        blob = b"".join(look.descriptor or b"" for look in looks)
        Description.objects.create(template=template, version=looks[0].version, rows=len(looks), descriptors=blob)


def add_template(
    resident: Resident, looks: Sequence[bytes], source: Track | None = None, learned: bool = False
) -> Template:
    if not resident.has_authority:
        raise UserError("Record the authority to hold this resident's measurements first.")
    if not learned:
        resident.save()
    Site.gallery_changed()
    return resident.templates.create(source=source, learned=learned, looks=msgspec.msgpack.encode(looks))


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
        Site.set(outfit_metric=None)  # It may have learned from them.
        Site.gallery_changed()
    push.changed()
