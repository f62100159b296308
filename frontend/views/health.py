from django.db import Error as DatabaseFault
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from care.cameras import health
from care.cameras.status import camera_faults
from care.models import Site


def health_page(request: HttpRequest) -> HttpResponse:
    site = Site.get()
    groups = {"Cameras": health.camera_checks, "Server": health.server_checks, "Alerts": health.alerting_checks}
    return render(request, "health.html", {"groups": {title: checks(site) for title, checks in groups.items()}})


def health_endpoint(request: HttpRequest) -> HttpResponse:
    """For a monitor. It needs no login, so it names nothing."""
    try:
        site = Site.get()
        parts = {"database": True} | {check.name.lower(): check.good for check in health.server_checks(site)}
        faults = camera_faults(site).values()
        parts["cameras"] = bool(faults) and not any(faults)
    except DatabaseFault:
        parts = {"database": False}
    return JsonResponse({"ok": all(parts.values()), **parts}, status=200 if all(parts.values()) else 503)
