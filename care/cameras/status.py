"""Whether the home is being watched."""

from django.conf import settings

from analysis.methods import METHODS
from care.models import Alert, Camera, Resident, Site, Track

NOT_WORKING = "The server is not processing what the cameras see."


def camera_faults(site: Site) -> dict[Camera, str]:
    """Every camera, with why it is not watching: empty if it is."""
    site_fault = "" if site.working else NOT_WORKING
    return {camera: camera.fault or site_fault for camera in Camera.objects.filter(retired=False)}


def method_rejects_strangers() -> bool:
    return METHODS[settings.METHOD].rejects_strangers


def site_status() -> dict[str, object]:
    faults = camera_faults(site := Site.get())
    return {
        "cameras": len(faults),
        "cameras_watching": sum(not fault for fault in faults.values()),
        "residents": Resident.objects.filter(staff=False).count(),
        "tracks": Track.objects.shown().count(),
        "tracks_named": Track.objects.shown().filter(resident__isnull=False).count(),
        "open_alerts": Alert.objects.open().count(),
        "workers_working": site.working,
        "alarm_working": site.alarm_working,
        "method": settings.METHOD,
    }
