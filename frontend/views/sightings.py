from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care.models import Camera, Look, Track
from care.naming import corrections
from care.naming.labels import candidates, label, reasons, resident_names
from care.records import audit
from frontend.access import signed_in
from frontend.forms.searches import CorrectionForm
from frontend.pages import back

LOOKS_SHOWN = 24
SCORES_SHOWN = 3


def sighting(request: HttpRequest, pk: UUID) -> HttpResponse:
    track, names = get_object_or_404(Track.objects.light().select_related("camera"), pk=pk), resident_names()
    if track.hidden and not track.resident_id:
        raise Http404
    audit.note_view(signed_in(request), f"sighting {track}", None if track.hidden else track.resident_id)
    context = {
        "track": track,
        "label": label(track, names),
        "looks": sorted(track.looks.order_by("-merit").only("at", "track")[:LOOKS_SHOWN], key=lambda look: look.at),
        "candidates": [(id, names[id]) for id in candidates(track) if id in names],
        "denied": [names[id] for id in track.denied if id in names],
        "scores": [(names[id], score) for id, score in track.ranking[:SCORES_SHOWN] if id in names],
        "reasons": reasons(track),
        "others": corrections.same_occupant(track),
        "form": CorrectionForm(),
    }
    return render(request, "sighting.html", context)


@require_POST
def correct(request: HttpRequest, pk: UUID) -> HttpResponse:
    track, by = get_object_or_404(Track.objects.light(), pk=pk), signed_in(request)
    form = CorrectionForm({"resident": request.POST.get("deny") or request.POST.get("resident")})
    if track.hidden and not track.resident_id:
        raise Http404
    if "undo" in request.POST:
        corrections.undo(track, by)
        messages.info(request, "Undone.")
        return back(request) if track.camera_id else redirect("board")
    on_all = "all" in request.POST
    if "visitor" in request.POST:
        corrections.call_visitor(track, by, on_all)
    elif not form.is_valid():
        messages.error(request, "Choose a resident first.")
        return back(request)
    else:
        say = corrections.deny if "deny" in request.POST else corrections.confirm
        say(track, form.cleaned_data["resident"], by, on_all)
    reach = "All their sightings in these clothes are" if on_all else "This sighting is"
    offer_undo(request, f"Thank you. {reach} corrected.", track)
    return back(request)


def offer_undo(request: HttpRequest, words: str, track: Track) -> None:
    messages.success(request, words, extra_tags=str(track.id))


def track_picture(request: HttpRequest, pk: UUID) -> HttpResponse:
    track = get_object_or_404(Track.objects.select_related("camera").defer("template"), pk=pk)
    best = track.looks.filter(sequence=track.best_look or 0).values_list("photo", flat=True)
    return _png((track.camera and track.camera.colour_pictures and best.first()) or track.silhouette)


def look_picture(request: HttpRequest, pk: int) -> HttpResponse:
    look = get_object_or_404(Look.objects.only("photo", "silhouette"), pk=pk)
    in_colour = look.photo and Camera.objects.filter(tracks__looks=look, colour_pictures=True).exists()
    return _png(look.photo if in_colour else look.silhouette)


def _png(picture: bytes | memoryview | None) -> HttpResponse:
    if not picture:
        raise Http404
    return HttpResponse(picture, "image/png", headers={"Cache-Control": "private, max-age=30"})
