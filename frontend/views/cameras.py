from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care.cameras import set_colour_pictures
from care.labels import labels
from care.models import Camera, Track
from frontend.access import managers_only

RECENT_TRACKS = 5
MOST_IN_VIEW = 30
TEMPLATES_SHOWN = 36


@managers_only
def camera_list(request: HttpRequest) -> HttpResponse:
    return render(request, "cameras.html")


@managers_only
def camera_page(request: HttpRequest, pk: int) -> HttpResponse:
    camera = get_object_or_404(Camera, pk=pk)
    tracks = Track.objects.select_related("camera").defer("template", "silhouette")
    newest = list(tracks.filter(camera=camera).order_by("-started_at")[:RECENT_TRACKS])
    unended = tracks.filter(camera=camera, ended=False).order_by("-started_at")[:MOST_IN_VIEW]
    shown = list(dict.fromkeys([*(track for track in unended if track.in_view), *newest]))
    matches = tracks.filter(template_at__isnull=False).in_bulk(id for track in shown for id, _ in track.similar)
    listed = tracks.filter(template_at__isnull=False)
    names = labels(shown)
    people = [
        (track, names[track], [(matches[UUID(id)], score) for id, score in track.similar if UUID(id) in matches])
        for track in shown
    ]
    context = {"templates": listed.order_by("-template_at")[:TEMPLATES_SHOWN], "template_count": listed.count()}
    own_name = settings.DEMO_OWN_NAME if not camera.simulated else None
    return render(request, "camera.html", {"camera": camera, "own_name": own_name, "people": people, **context})


@require_POST
@managers_only
def set_colour(request: HttpRequest, pk: int) -> HttpResponse:
    set_colour_pictures(get_object_or_404(Camera, pk=pk), request.POST.get("colour") == "on")
    return redirect("camera", pk)
