"""What the site has found out about its cameras' errors of scale and floor."""

import msgspec
from django.conf import settings

from analysis.calibration.findings import Calibration, Finding
from analysis.geometry import Floor
from analysis.methods import DEFAULT_METHOD
from care.models import Camera, Site


def stored() -> Calibration:
    """Only the default method knows anyone surely enough."""
    blob = Site.objects.values_list("calibration", flat=True).first() if settings.METHOD == DEFAULT_METHOD else None
    return msgspec.msgpack.decode(blob, type=Calibration) if blob else Calibration()


def store(calibration: Calibration) -> None:
    Site.set(calibration=msgspec.msgpack.encode(calibration))


def disagreeing() -> dict[Camera, Finding]:
    """The cameras that do, as they hang now."""
    calibration, cameras = stored(), Camera.objects.filter(retired=False, presence_only=False)
    found = {camera: calibration.in_use(camera.pk, Floor(*camera.floor)) for camera in cameras if camera.floor}
    return {camera: finding for camera, finding in found.items() if finding and finding.words}
