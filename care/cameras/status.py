"""Whether the home is being watched."""

from django.conf import settings

from analysis.methods import METHODS
from care.models import Camera, Site

NOT_WORKING = "The server is not processing what the cameras see."
STALLED = "What the camera sees is not getting through to the server."


def camera_faults(site: Site) -> dict[Camera, str]:
    """Every camera, with why it is not watching: empty if it is."""
    site_fault = "" if site.working else NOT_WORKING
    cameras = Camera.objects.filter(retired=False)
    return {camera: camera.fault or site_fault or (STALLED if camera.stalled else "") for camera in cameras}


def method_rejects_strangers() -> bool:
    return METHODS[settings.METHOD].rejects_strangers
