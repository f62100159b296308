from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care import corrections, enrolment
from care.demo import consenting
from care.labels import labels, reasons
from care.models import Look, Resident, Track
from frontend.access import managers_only, signed_in
from frontend.forms import CorrectionForm, EnrolForm

LOOKS_SHOWN = 24


def sighting(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _page(request, get_object_or_404(Track, pk=pk), EnrolForm())


@require_POST
@managers_only
def enrol(request: HttpRequest, pk: UUID) -> HttpResponse:
    track, form = get_object_or_404(Track, pk=pk), EnrolForm(request.POST)
    if form.is_valid():
        try:
            enrolment.enrol(form.resident_to_enrol(), track, signed_in(request))
            return redirect("sighting", pk)
        except enrolment.UserError as error:
            form.add_error(None, str(error))
    return _page(request, track, form)


@require_POST
@managers_only
def this_is_me(request: HttpRequest, pk: UUID) -> HttpResponse:
    """For someone trying the demo on themselves."""
    if settings.DEMO_OWN_NAME is None:
        raise Http404
    track = get_object_or_404(Track, pk=pk)
    try:
        enrolment.enrol(consenting(request.POST.get("name", "")), track, signed_in(request))
    except enrolment.UserError as error:
        messages.error(request, str(error))
    return redirect("camera", track.camera_id)


@require_POST
def correct(request: HttpRequest, pk: UUID) -> HttpResponse:
    track, form = get_object_or_404(Track, pk=pk), CorrectionForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Choose a resident first.")
    elif "deny" in request.POST:
        corrections.deny(track, form.cleaned_data["resident"])
    else:
        corrections.confirm(track, form.cleaned_data["resident"], signed_in(request))
    return redirect("sighting", pk)


def _page(request: HttpRequest, track: Track, form: EnrolForm) -> HttpResponse:
    residents = Resident.objects.in_bulk(id for id, _ in track.ranking)
    context = {
        "track": track,
        "label": labels([track])[track],
        "looks": sorted(track.looks.order_by("-merit").only("at", "track")[:LOOKS_SHOWN], key=lambda look: look.at),
        "ranking": [(residents[id], score) for id, score in track.ranking if id in residents],
        "reasons": reasons(track),
        "correction": CorrectionForm(
            initial={"resident": track.resident_id or next(iter(track.ranking), [None])[0]}, auto_id="correct-%s"
        ),
        "form": form,
    }
    return render(request, "sighting.html", context)


def track_picture(request: HttpRequest, pk: UUID) -> HttpResponse:
    track = get_object_or_404(Track.objects.select_related("camera"), pk=pk)
    best = track.looks.filter(sequence=track.best_look or 0).values_list("photo", flat=True)
    return _png((track.camera.colour_pictures and best.first()) or track.silhouette)


def look_picture(request: HttpRequest, pk: int) -> HttpResponse:
    look = get_object_or_404(Look.objects.select_related("track__camera").defer("packed"), pk=pk)
    return _png((look.track.camera.colour_pictures and look.photo) or look.silhouette)


def _png(picture: bytes | memoryview | None) -> HttpResponse:
    if not picture:
        raise Http404
    return HttpResponse(picture, "image/png", headers={"Cache-Control": "private, max-age=30"})
