"""The list of cameras, and each one's live matches."""

from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from care.cameras.calibration import disagreeing
from care.cameras.configuration import colour_pictures, set_colour_pictures
from care.models import Track
from care.naming.labels import labels
from care.records import audit
from care.records.whereabouts import in_view
from frontend.access import signed_in
from frontend.pages import confirmation_page
from frontend.views.camera_setup import camera_or_404

RECENT_TRACKS = 5
TEMPLATES_SHOWN = 36


def camera_list(request: HttpRequest) -> HttpResponse:
    return render(request, "cameras.html", {"disagreeing": disagreeing()})


def camera_page(request: HttpRequest, pk: int) -> HttpResponse:
    camera = camera_or_404(pk)
    audit.note_view(signed_in(request), f"camera {camera}")
    newest = Track.objects.shown().filter(room=camera.room, camera=camera).order_by("-started_at")[:RECENT_TRACKS]
    shown = list(dict.fromkeys([*in_view().filter(camera=camera).reverse(), *newest]))
    listed = Track.objects.shown().filter(listed_in__isnull=False).only("started_at", "best_look")
    matches = listed.in_bulk([id for track in shown for id, _ in track.similar])
    names = labels(shown)
    people = [
        (track, names[track], [(matches[UUID(id)], score) for id, score in track.similar if UUID(id) in matches])
        for track in shown
    ]
    context = {"templates": listed.order_by("-listed_in")[:TEMPLATES_SHOWN], "colour": camera.colour_pictures}
    own_name = settings.DEMO_OWN_NAME if not camera.simulated else None
    return render(request, "camera.html", {"camera": camera, "own_name": own_name, "people": people, **context})


@require_POST
def set_colour(request: HttpRequest, pk: int) -> HttpResponse:
    camera, on = camera_or_404(pk), request.POST.get("colour") == "on"
    if not on and "sure" not in request.POST and (count := colour_pictures(camera).count()):
        losses = [f"{count:,} colour picture{pluralize(count)} from {camera} will be deleted. Silhouettes stay."]
        cancel = reverse("camera", args=[pk])
        return confirmation_page(request, "Turn colour pictures off?", losses, "Delete them", cancel=cancel)
    set_colour_pictures(camera, on)
    audit.note(signed_in(request), f"Turned colour pictures {'on' if on else 'off'} for camera {camera}")
    return redirect("camera", pk)
