"""Cameras' tokens and settings."""

import hashlib
import secrets

import msgspec
from django.db import transaction

from capture.messages import Settings
from care import push
from care.models import Camera, Look


def token_hash(token: str) -> str:
    """A token is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


def issue_token(camera: Camera) -> str:
    """Saves the camera. Any earlier token stops working, on open connections too."""
    token = f"{camera.uuid.hex}.{secrets.token_urlsafe(32)}"
    camera.token_hash = token_hash(token)
    camera.save()
    settings_changed(camera)
    return token


def box_settings(camera: Camera) -> Settings:
    exits = [{"id": door.pk, "left": door.threshold[0], "right": door.threshold[1]} for door in camera.exits.all()]
    return msgspec.convert({"exits": exits, "masks": camera.masks, "colour_preview": camera.colour_pictures}, Settings)


def settings_changed(camera: Camera) -> None:
    push.send(push.box_group(camera.pk), {"type": "reconfigure"})


def set_colour_pictures(camera: Camera, on: bool) -> None:
    with transaction.atomic():
        Camera.objects.filter(pk=camera.pk).update(colour_pictures=on)
        if not on:
            Look.objects.filter(track__camera=camera, photo__isnull=False).update(photo=None)
    settings_changed(camera)
