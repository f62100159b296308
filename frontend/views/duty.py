"""Going on duty, and getting a phone ready for it."""

import hashlib
import ssl
from uuid import UUID, uuid4

import segno
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from care.alerts import duty
from care.alerts.delivering import acknowledge
from care.alerts.transports import web_push
from frontend.access import signed_in
from frontend.context import DEVICE, this_device
from frontend.pages import errors_shown


def duty_page(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        latest = device.deliveries.order_by("pk").last() if (device := this_device(request)) else None
        failure = latest.error if latest and device and device.subscription else ""
        context = {"devices": duty.devices_on_duty(), "push_key": web_push.public_key(), "failure": failure}
        return render(request, "duty.html", context)
    key, choice = UUID(request.session.setdefault(DEVICE, str(uuid4()))), request.POST.get("as")
    with errors_shown(request):
        if choice == "off":
            duty.go_off_duty(key, signed_in(request))
        elif choice == "heard":
            duty.heard_test(key, signed_in(request))
        else:
            phone = None if choice == "desk" else web_push.read_subscription(request.POST.get("subscription", ""))
            duty.go_on_duty(key, signed_in(request), phone)
    return redirect("duty")


@require_POST
def desk_can_sound(request: HttpRequest) -> HttpResponse:
    if key := request.session.get(DEVICE):
        duty.desk_can_sound(UUID(key))
        request.session.modified = True  # So that the desk's login does not lapse in the night.
    return HttpResponse(status=204)


@csrf_exempt
@require_POST
def phone_acknowledges(request: HttpRequest, key: UUID) -> HttpResponse:
    """The key came inside an encrypted push, so it needs no login, which a locked phone may have lost."""
    return HttpResponse(status=204 if acknowledge(key) else 404)


def service_worker(request: HttpRequest) -> HttpResponse:
    """It is served from the root, which is its scope."""
    return HttpResponse((settings.STATIC_ROOT / "service-worker.js").read_bytes(), "text/javascript")


def add_a_phone(request: HttpRequest) -> HttpResponse:
    address, authority = request.build_absolute_uri(request.path), own_authority()
    context = {
        "address": address,
        "code": segno.make(address, micro=False).svg_data_uri(scale=6, light="white"),
        "network_name": settings.NETWORK_NAME,
        "fingerprint": authority and hashlib.sha256(authority).digest().hex(" ").upper(),
    }
    return render(request, "phone.html", context)


def authority_certificate(request: HttpRequest) -> HttpResponse:
    if not (authority := own_authority()):
        raise Http404
    return HttpResponse(authority, "application/x-x509-ca-cert")


def own_authority() -> bytes:
    """As DER. It is empty if the site has none."""
    return ssl.PEM_cert_to_DER_cert(settings.AUTHORITY.read_text()) if settings.AUTHORITY else b""
