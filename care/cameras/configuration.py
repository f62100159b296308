"""Cameras' tokens and settings."""

import secrets

import msgspec
from django.db import transaction

from capture.messages import Settings
from care import bulk, push
from care.models import Camera, Door, Look
from care.tokens import token_hash


def issue_token(camera: Camera) -> str:
    """Saves the camera. Any earlier token stops working, on open connections too."""
    token = f"{camera.uuid.hex}.{secrets.token_urlsafe(32)}"
    camera.token_hash, camera.retired = token_hash(token), False
    camera.save()
    settings_changed(camera)
    return token


def retire(camera: Camera) -> None:
    issue_token(camera)
    camera.doors.all().delete()
    Camera.objects.filter(pk=camera.pk).update(retired=True, name=f"{camera.name[:60]} (removed {camera.pk})")


def box_settings(camera: Camera) -> Settings:
    doors = bulk.load(Door, ["threshold"], "camera_id = %s ORDER BY id", camera.pk)
    exits = [{"id": door.pk, "left": door.threshold[0], "right": door.threshold[1]} for door in doors]
    modes = {"colour_preview": camera.colour_pictures, "presence_only": camera.presence_only}
    return msgspec.convert({"exits": exits, "masks": camera.masks, **modes}, Settings)


def settings_changed(camera: Camera) -> None:
    push.send(push.box_group(camera.pk), {"type": "reconfigure"})
    push.changed()


def set_colour_pictures(camera: Camera, on: bool) -> None:
    with transaction.atomic():
        Camera.objects.filter(pk=camera.pk).update(colour_pictures=on)
        if not on:
            Look.objects.filter(track__camera=camera, photo__isnull=False).update(photo=None)
    settings_changed(camera)
