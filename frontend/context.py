from typing import Any

from django.conf import settings
from django.http import HttpRequest

from care.alerts.notices import Notice, notices
from care.alerts.walks import open_walks
from care.cameras.status import camera_faults, method_rejects_strangers
from care.doors.prompts import prompts
from care.models import Alert, Device, Site, User

DEVICE = "device"  # the session's key for this browser's Device


def open_notices(request: HttpRequest) -> list[Notice]:
    """The most pressing first. They are read once for a request."""
    if "open_notices" not in vars(request):
        found = notices(Alert.objects.open().select_related("claimed_by").order_by("-at"))
        found.sort(key=_urgency)
        vars(request)["open_notices"] = found
    return list(vars(request)["open_notices"])


def _urgency(notice: Notice) -> tuple[bool, int]:
    """Whatever nobody has answered, and of those an exit, since that person can still be caught up with."""
    answered = bool(notice.alert.claimed_at) or notice.alert.snoozed
    return answered, -1 if notice.alert.kind == Alert.Kind.EXIT and not answered else notice.rank


def this_device(request: HttpRequest) -> Device | None:
    return Device.objects.filter(key=key).first() if (key := request.session.get(DEVICE)) else None


def every_page(request: HttpRequest) -> dict[str, Any]:
    """Alerts and unwatched rooms show whichever page is open."""
    if not isinstance(user := getattr(request, "user", None), User):
        return {}
    faults = camera_faults(site := Site.get())
    return {
        "site": site,
        "faults": faults,
        "unwatched": sorted({camera.room for camera, fault in faults.items() if fault}),
        "simulated": any(camera.simulated for camera in faults),
        "open_notices": open_notices(request) if user.sees_residents else [],
        "walks": [] if user.sees_residents else open_walks(),
        "prompts": prompts() if user.sees_residents else [],
        "device": this_device(request),
        "method": settings.METHOD,
        "rejects_strangers": method_rejects_strangers(),
        "rereading": "Reread" in request.headers,
    }
