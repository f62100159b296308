"""Whether the home is being watched."""

from django.conf import settings

from analysis.methods import METHODS
from care.models import Camera, Site
from care.models.cameras import NOT_CONNECTED

NOT_WORKING = "The server is not processing what the cameras see."
NONE_CONNECTED = f"{NOT_CONNECTED} Nor is any other, so the fault may be in the network or the server."
STALLED = "What the camera sees is not getting through to the server."


def camera_faults(site: Site) -> dict[Camera, str]:
    """Every camera, with why it is not watching: empty if it is."""
    site_fault = "" if site.working else NOT_WORKING
    cameras = Camera.objects.filter(retired=False)
    faults = {camera: camera.fault or site_fault or (STALLED if camera.stalled else "") for camera in cameras}
    all_silent = len(faults) > 1 and {*faults.values()} == {NOT_CONNECTED}
    return dict.fromkeys(faults, NONE_CONNECTED) if all_silent else faults


def method_rejects_strangers() -> bool:
    return METHODS[settings.METHOD].rejects_strangers
