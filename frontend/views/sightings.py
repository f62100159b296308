from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from care import UserError
from care.models import Camera, Look, Resident, Track
from care.naming import corrections
from care.naming.labels import candidates, label, reasons, resident_names
from care.records import audit
from frontend.access import signed_in
from frontend.forms.searches import CorrectionForm
from frontend.pages import back, errors_shown

LOOKS_SHOWN = 24
SCORES_SHOWN = 3


def sighting(request: HttpRequest, pk: UUID) -> HttpResponse:
    track, names = get_object_or_404(Track.objects.light().select_related("camera"), pk=pk), resident_names()
    if track.blanked:
        return render(request, "sighting_gone.html", {"track": track}, status=404)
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
        "enrolled": _enrolled_from(track),
        "form": CorrectionForm(),
    }
    return render(request, "sighting.html", context)


@require_POST
def correct(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The address has the `revision` that the page showed."""
    track, by = get_object_or_404(Track.objects.light(), pk=pk), signed_in(request)
    if track.blanked:
        return redirect("sighting", pk)
    with errors_shown(request):
        with corrections.as_shown(track, _revision_shown(request, track)):
            if "undo" not in request.POST:
                _say(request, track)
                return back(request)
            corrections.undo(track, by)
        messages.info(request, "Undone.")
        return back(request) if track.camera_id else redirect("board")
    return redirect("sighting", pk)


def _revision_shown(request: HttpRequest, track: Track) -> int:
    with suppress(KeyError, ValueError):
        return int(request.GET["revision"])
    if "undo" in request.POST and track.undo and corrections.own_revision(track, signed_in(request)) is None:
        raise UserError("Nothing was undone: the last correction is someone else's.")
    return track.word_revision


def _say(request: HttpRequest, track: Track) -> None:
    by, on_all = signed_in(request), "all" in request.POST
    if "visitor" in request.POST:
        corrections.call_visitor(track, by, on_all)
        who = "a visitor"
    elif (form := CorrectionForm({"resident": request.POST.get("deny") or request.POST.get("resident")})).is_valid():
        resident, denied = form.cleaned_data["resident"], "deny" in request.POST
        (corrections.deny if denied else corrections.confirm)(track, resident, by, on_all)
        who = f"not {resident.name}" if denied else resident.name
    else:
        raise UserError("Choose a resident first.")
    reach = "All their sightings in these clothes are" if on_all else "This sighting is"
    offer_undo(request, f"Thank you. {reach} now marked as {who}.", track)


def _enrolled_from(track: Track) -> Resident | None:
    return Resident.objects.filter(templates__source=track, templates__learned=False).first()


def offer_undo(request: HttpRequest, words: str, track: Track) -> None:
    """The message's tag is the address of its Undo."""
    revision = corrections.own_revision(track, signed_in(request))
    address = "" if revision is None else reverse("correct", args=[track.id], query={"revision": revision})
    messages.success(request, words, extra_tags=address)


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
