"""Enrol someone from the sightings that a manager has picked, or take an enrolment back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.errors import UserError
from analysis.look import Posture
from analysis.methods import METHODS
from analysis.pictures import silhouette, thinned
from capture.messages import decode_look
from care import push
from care.intake.events import locked_tracks
from care.models import Answer, Description, Look, Resident, Site, Template, Track, User
from care.naming import answers
from care.naming.corrections import confirm, retract
from care.naming.labels import candidates, resident_names
from care.naming.rejudging import judge_later
from care.records import audit
from care.residents.readiness import Coverage, usable_enrolments, view_name

MOST_LOOKS = 60
CROWN_ABOVE_HEAD_M = 0.11
NO_LOOKS = "No look can be measured yet. They must be alone and in full view: if you push their chair, step away."
REPLACED = "A manager's enrolment has taken its place."
EXPIRED = "The measurements of this sighting are no longer kept. Enrol them at a camera, or from a newer sighting."


@dataclass(frozen=True)
class Draft:
    """What enrolling from these sightings would give."""

    coverage: Coverage
    looks: int
    warnings: list[str]
    why_none: str  # if there are no looks


def draft(resident: Resident, tracks: Sequence[Track]) -> Draft:
    unused = _usable(resident, tracks).exclude(track__enrolment__in=_by_managers())
    views = Counter(view_name(*view) for view in unused.values_list("posture", "side"))
    kept = usable_enrolments().filter(resident=resident).exclude(answer__in=answers.on_trial())
    had = [Counter(each) for each in kept.values_list("views", flat=True)]
    why_none = "" if views else _why_none(tracks)
    return Draft(Coverage(resident, sum(had, views)), views.total(), _warnings(resident, tracks), why_none)


def _by_managers() -> QuerySet[Template]:
    return Template.objects.filter(learned=False, answer=None)


def _why_none(tracks: Sequence[Track]) -> str:
    if enrolled := Resident.objects.filter(templates__in=_by_managers().filter(source__in=tracks)).first():
        return f"{enrolled.name} is already enrolled from this sighting."
    return EXPIRED if tracks and all(map(expired, tracks)) else NO_LOOKS


def expired(track: Track) -> bool:
    return track.best_look is not None and not track.looks.exists()


def _warnings(resident: Resident, tracks: Sequence[Track]) -> list[str]:
    names = resident_names()
    found = [
        likeness_warning(names.get(id, "one of the staff"), sure=track.resident_id == id)
        for track in tracks
        for id in candidates(track)
        if id != resident.pk
    ]
    if any(track.visitor or resident.pk in track.denied for track in tracks):
        found.append(f"A carer has said that this is not {resident.name}.")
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
    """Saves the resident if they are new. A sighting that they are already enrolled from is passed over."""
    with transaction.atomic():
        tracks = locked_tracks(track.id for track in tracks)
        used = dict(_by_managers().filter(source__in=tracks).values_list("source", "resident"))
        if other := Resident.objects.filter(pk__in=used.values()).exclude(pk=resident.pk).first():
            raise UserError(f"{other.name} is enrolled from this sighting. If that is wrong, remove it first.")
        fresh = (track for track in tracks if track.id not in used)
        usable = {track: looks for track in fresh if (looks := usable_looks(resident, [track]))}
        if not usable and not used:
            raise UserError(_why_none(tracks))
        for track, looks in usable.items():
            answers.take_back(Answer.objects.filter(templates__source=track), by, REPLACED)
            Template.objects.filter(source=track).delete()
            template_from(track, looks, resident)
            confirm(track, resident, by)
        if usable:
            Track.objects.filter(id__in=[track.id for track in usable]).update(undo=None)  # It is no correction.
            audit.note(by, "Enrolled", resident)


def remove(template: Template, by: User) -> None:
    """What was learned since goes too, since it may have been learned of the wrong person."""
    resident = template.resident
    with transaction.atomic():
        for track in {template.source, template.answer.track if template.answer else None}:
            if track:
                retract(track, resident, by)
        Answer.objects.filter(pk=template.answer_id or 0).delete()  # Or it would enrol them again.
        resident.templates.filter(Q(pk=template.pk) | Q(learned=True)).delete()
        Site.set(outfit_metric=None)
        Site.gallery_changed()
        named = Q(resident=resident) | Q(claim__person=resident.pk)
        judge_later(Track.objects.filter(named, listed_in__isnull=False))
        made = f"It was made on {audit.moment(template.created_at)}."
        audit.note(by, "Removed an enrolment", resident, made)
    push.changed()


def picture(template: Template) -> bytes:
    """A silhouette, as PNG. It outlasts the sighting's own."""
    looks = [decode_look(packed).unpack() for packed in msgspec.msgpack.decode(template.looks)]
    return silhouette(thinned(max(looks, key=lambda look: look.merit))).png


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


def template_from(
    track: Track, looks: Sequence[Look], resident: Resident, learned: bool = False, answer: Answer | None = None
) -> None:
    views = [view_name(look.posture, look.side) for look in looks]
    template = add_template(resident, [bytes(look.packed) for look in looks], views, track, learned, answer)
    if METHODS[settings.METHOD].enrols_colour:  # These descriptors saw the colour, which is gone from the looks.
        blobs = [look.descriptor or b"" for look in looks if look.version == looks[-1].version]
        described = {"version": looks[-1].version, "rows": len(blobs), "descriptors": b"".join(blobs)}
        Description.objects.create(template=template, **described)


def add_template(
    resident: Resident,
    looks: Sequence[bytes],
    views: Sequence[str],
    source: Track | None = None,
    learned: bool = False,
    answer: Answer | None = None,
) -> Template:
    if not resident.has_authority:
        raise UserError("Record the authority to hold their measurements first.")
    if resident.pk is None:
        resident.save()
    elif not Resident.objects.filter(pk=resident.pk).exclude(basis="").select_for_update(no_key=True):
        raise UserError("The authority to hold their measurements has been withdrawn.")
    if not (learned or answer):  # If that one answer was wrong, it would spoil this enrolment.
        answers.take_back(answers.on_trial().filter(resident=resident), "the system", REPLACED)
    if not resident.templates.exists():  # Until now no camera could have seen them.
        Resident.objects.filter(pk=resident.pk).update(expected_since=timezone.now())
    Site.gallery_changed()
    heads_m = [look.head[1] for look in map(decode_look, looks) if look.posture == Posture.STANDING]
    height_m = median(heads_m) + CROWN_ABOVE_HEAD_M if heads_m else None
    facts = {"views": Counter(views), "height_m": height_m, "looks": msgspec.msgpack.encode(looks)}
    return resident.templates.create(
        source=source, camera_id=source.camera_id if source else None, learned=learned, answer=answer, **facts
    )
