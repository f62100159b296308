"""Cameras' tokens and settings."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from capture.messages import Settings
from care import bulk, push
from care.cameras.gaps import cut_gap
from care.intake.events import locked_tracks
from care.models import ApiToken, Camera, Door, Look
from care.tokens import token_hash


@contextmanager
def changing(camera: Camera) -> Iterator[None]:
    """The camera is read afresh and held, and its box is told afterwards. Its exits wait meanwhile, so be brief."""
    with transaction.atomic():
        camera.refresh_from_db(from_queryset=Camera.objects.select_for_update(no_key=True))
        yield
    _tell_box(camera)


def issue_token(camera: Camera) -> str:
    """Saves a new camera. Any earlier token stops working, on open connections too."""
    token = f"{camera.uuid.hex}.{secrets.token_urlsafe(32)}"
    camera.token_hash = token_hash(token)
    camera.save(update_fields=["token_hash"] if camera.pk else None)
    _tell_box(camera)
    return token


@contextmanager
def editing(camera_id: int) -> Iterator[None]:
    """Around a change of its name, its room or Presence only."""
    with changing(before := Camera.objects.get(pk=camera_id)):
        yield
        after = Camera.objects.get(pk=camera_id)
        if (after.name, after.room) != (before.name, before.room):
            cut_gap(before)
    if after.presence_only:
        with transaction.atomic():
            measured = after.tracks.filter(ended=False, best_look__isnull=False).values_list("id", flat=True)
            after.tracks.filter(id__in=[track.id for track in locked_tracks(measured)]).update(ended=True)
        push.changed()


def retire(camera: Camera) -> None:
    set_colour_pictures(camera, False)
    with changing(camera):
        cut_gap(camera)
        retire_doors(camera.doors.all())
        Camera.objects.filter(pk=camera.pk).update(retired=True, token_hash=token_hash(secrets.token_urlsafe(32)))


def retire_doors(doors: QuerySet[Door]) -> None:
    ApiToken.objects.filter(door__in=doors).delete()
    doors.update(retired=True)


def doors_of(camera: Camera) -> list[Door]:
    """Read at each heartbeat."""
    fields = ["name", "threshold", "floor", "surroundings"]
    doors = bulk.load(Door, fields, "camera_id = %s AND NOT retired ORDER BY id", camera.pk)
    for door in doors:
        door.camera_id, door.camera = camera.pk, camera
    return doors


def box_settings(camera: Camera, doors: Sequence[Door]) -> Settings:
    exits = [{"id": door.pk, "left": door.threshold[0], "right": door.threshold[1]} for door in doors]
    modes = {"colour_preview": camera.colour_pictures, "presence_only": camera.presence_only}
    return msgspec.convert({"exits": exits, "masks": camera.masks, **modes}, Settings)


def colour_pictures(camera: Camera) -> QuerySet[Look]:
    return Look.objects.filter(track__camera=camera, photo__isnull=False)


def set_colour_pictures(camera: Camera, on: bool) -> None:
    """In no transaction, or the camera's exits would wait for a day's pictures to be deleted."""
    Camera.objects.filter(pk=camera.pk).update(colour_pictures=on)
    _tell_box(camera)
    if not on:
        colour_pictures(camera).update(photo=None)


def _tell_box(camera: Camera) -> None:
    transaction.on_commit(lambda: push.send(push.box_group(camera.pk), {"type": "reconfigure"}))
    push.changed()
