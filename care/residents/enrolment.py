"""Enrol someone from the sightings that a manager has picked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analysis.errors import UserError
from analysis.look import Posture
from analysis.methods import METHODS
from capture.messages import decode_look
from care.models import Description, Look, Resident, Site, Template, Track, User
from care.naming.corrections import confirm
from care.naming.labels import candidates, resident_names
from care.records import audit
from care.residents.readiness import Coverage, view_name

MOST_LOOKS = 60
CROWN_ABOVE_HEAD_M = 0.11
NO_LOOKS = "No look can be measured yet. They must be alone and in full view: if you push their chair, step away."


@dataclass(frozen=True)
class Draft:
    """What enrolling from these sightings would give."""

    coverage: Coverage
    looks: int
    warnings: list[str]


def draft(resident: Resident, tracks: Sequence[Track]) -> Draft:
    views = Counter(view_name(*view) for view in _usable(resident, tracks).values_list("posture", "side"))
    had = [Counter(each) for each in resident.templates.filter(learned=False).values_list("views", flat=True)]
    return Draft(Coverage(resident, sum(had, views)), views.total(), _warnings(resident, tracks))


def _warnings(resident: Resident, tracks: Sequence[Track]) -> list[str]:
    names = resident_names()
    found = [
        likeness_warning(names.get(id, "one of the staff"), sure=track.resident_id == id)
        for track in tracks
        for id in candidates(track)
        if id != resident.pk
    ]
    if any(one.camera_id == other.camera_id and _overlap(one, other) for one in tracks for other in tracks):
        found.append("Two of these sightings were in view together, so they are of different people.")
    return list(dict.fromkeys(found))


def likeness_warning(name: str, sure: bool) -> str:
    if sure:
        return f"This looks like {name}, who is already enrolled. Check that it is someone else."
    return f"They have a similar build to {name}. The cameras may say “Might be” for these two."


def _overlap(one: Track, other: Track) -> bool:
    return one != other and one.started_at < other.seen_at and other.started_at < one.seen_at


def enrol(resident: Resident, tracks: Sequence[Track], by: User) -> None:
    """Saves the resident if they are new."""
    with transaction.atomic():
        tracks = list(
            Track.objects.light().filter(id__in=[t.id for t in tracks]).order_by("id").select_for_update(no_key=True)
        )
        if Template.objects.filter(source__in=tracks, learned=False).exists():
            raise UserError("Someone is already enrolled from this sighting.")
        Template.objects.filter(source__in=tracks).delete()
        usable = {track: looks for track in tracks if (looks := usable_looks(resident, [track]))}
        if not usable:
            raise UserError(NO_LOOKS)
        for track, looks in usable.items():
            template_from(track, looks, resident)
            confirm(track, resident, by)
        audit.note(by, "Enrolled", resident)


def usable_looks(resident: Resident, tracks: Sequence[Track]) -> list[Look]:
    """The best of each view in turn, so that a long look at one side does not crowd out the others."""
    seen, looks = Counter[tuple[str, str]](), list(_usable(resident, tracks).order_by("-merit")[: 10 * MOST_LOOKS])
    turns = {}
    for look in looks:
        seen[look.posture, look.side] += 1
        turns[look] = seen[look.posture, look.side]
    return sorted(sorted(looks, key=turns.__getitem__)[:MOST_LOOKS], key=lambda look: look.sequence)


def _usable(resident: Resident, tracks: Sequence[Track]) -> QuerySet[Look]:
    looks = Look.objects.filter(track__in=tracks, enrols=True).defer("silhouette", "photo")
    return looks.filter(posture=Posture.SEATED) if resident.cannot_walk else looks  # Whoever stands is the pusher.


def template_from(track: Track, looks: Sequence[Look], resident: Resident, learned: bool = False) -> None:
    views = [view_name(look.posture, look.side) for look in looks]
    template = add_template(resident, [bytes(look.packed) for look in looks], views, track, learned)
    if METHODS[settings.METHOD].enrols_colour:  # These descriptors saw the colour, which is gone from the looks.
        blobs = [look.descriptor or b"" for look in looks if look.version == looks[-1].version]
        described = {"version": looks[-1].version, "rows": len(blobs), "descriptors": b"".join(blobs)}
        Description.objects.create(template=template, **described)


def add_template(
    resident: Resident, looks: Sequence[bytes], views: Sequence[str], source: Track | None = None, learned: bool = False
) -> Template:
    if not resident.has_authority:
        raise UserError("Record the authority to hold their measurements first.")
    if resident.pk is None:
        resident.save()
    elif not Resident.objects.filter(pk=resident.pk).exclude(basis="").select_for_update(no_key=True):
        raise UserError("The authority to hold their measurements has been withdrawn.")
    if not resident.templates.exists():  # Until now no camera could have seen them.
        Resident.objects.filter(pk=resident.pk).update(expected_since=timezone.now())
    Site.gallery_changed()
    heads_m = [look.head[1] for look in map(decode_look, looks) if look.posture == Posture.STANDING]
    height_m = median(heads_m) + CROWN_ABOVE_HEAD_M if heads_m else None
    facts = {"views": Counter(views), "height_m": height_m, "looks": msgspec.msgpack.encode(looks)}
    return resident.templates.create(source=source, learned=learned, **facts)
