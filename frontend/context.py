from typing import Any

from django.conf import settings
from django.http import HttpRequest

from care.labels import labels
from care.models import Alert
from care.status import camera_faults, method_rejects_strangers


def every_page(request: HttpRequest) -> dict[str, Any]:
    """Alerts and unwatched rooms show whichever page is open."""
    if not request.user.is_authenticated:
        return {}
    faults = camera_faults()
    alerts = list(Alert.objects.filter(resolved_at=None).select_related("track__camera", "exit").order_by("-at"))
    names = labels(alert.track for alert in alerts)
    return {
        "faults": faults,
        "unwatched": sorted({camera.room for camera, fault in faults.items() if fault}),
        "simulated": any(camera.simulated for camera in faults),
        "alerts": [(alert, names[alert.track]) for alert in alerts],
        "method": settings.METHOD,
        "rejects_strangers": method_rejects_strangers(),
    }
