"""Cameras and their exits."""

from collections.abc import Iterator

from django.template.defaultfilters import pluralize

from care.cameras import calibration, mounting
from care.cameras.status import NOT_WORKING, STALLED, camera_faults
from care.health.check import Check, Weight
from care.models import Camera, Door, Site

RECONNECT_S = 5
RESEND_S = 45  # a box that has had no answer for long waits up to 32 s before it tries again


def checks(site: Site) -> Iterator[Check]:
    faults, doors = camera_faults(site), list(Door.objects.select_related("camera"))
    if not faults:
        yield Check("cameras", "Cameras", False, "There are none yet. Add one on the Cameras page.")
    for camera, fault in faults.items():
        weight = Weight.VITAL if any(door.camera == camera for door in doors) else Weight.FAULT
        yield _camera(camera, fault, site, weight)
    for camera, finding in calibration.disagreeing().items():
        if finding.too_far_out:
            yield Check(f"calibration {camera.pk}", f"Calibration: {camera}", False, finding.words, Weight.ADVICE)
    for door in doors:
        yield _exit(door, faults.get(door.camera, ""))


def _camera(camera: Camera, fault: str, site: Site, weight: Weight) -> Check:
    """It does not ring if it has never connected, or if the server is to blame."""
    rings_after_s: float | None = RESEND_S if fault == STALLED else RECONNECT_S
    if fault and not site.web_working:
        fault, rings_after_s = "The server is not taking what the cameras send.", None
    elif fault == NOT_WORKING or camera.heard_at is None:
        rings_after_s = None
    watching = f"Watching at {camera.fps:.0f} frame{pluralize(round(camera.fps))} a second."
    words = f"{camera.room} is NOT WATCHED. {fault}" if fault else watching
    return Check(f"camera {camera.pk}", camera.name, not fault, words, weight, rings_after_s)


def _exit(door: Door, fault: str) -> Check:
    key, name = f"exit {door.pk}", f"Exit: {door}"
    if fault:
        return Check(key, name, False, f"NOT WATCHED. See its camera, {door.camera}.")
    if not mounting.tested(door):
        return Check(key, name, False, "NOT TESTED. Open its camera's set-up page, and walk out of it.")
    if door.camera.old_box:
        return Check(key, name, False, "Upgrade its box, which cannot tell if the doorway is blocked.", Weight.ADVICE)
    return Check(key, name, True, "Tested, and in sight.")
