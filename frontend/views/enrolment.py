"""Record the authority, pick a camera, tap the person, and follow the guide."""

from contextlib import suppress
from urllib.parse import urlencode
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from care import UserError
from care.demo import consenting
from care.models import Camera, Resident, Track, Upload
from care.records import audit
from care.residents import enrolment, uploads
from frontend.access import signed_in
from frontend.forms.residents import AuthorityForm, EnrolFromSightingForm, RecordingForm
from frontend.pages import errors_shown, form_page, posted

MOST_SIGHTINGS = 20
RECENT_SHOWN = 18


def start(request: HttpRequest, pk: int) -> HttpResponse:
    resident = get_object_or_404(Resident, pk=pk)
    if not resident.has_authority:
        form = AuthorityForm(posted(request), instance=resident)
        if not form.is_valid():
            intro = "Body measurements are biometric data. Record who allowed them to be kept."
            return form_page(request, f"Authority to enrol {resident.name}", form, "Record it", intro=intro)
        audit.note(signed_in(request), "Recorded the authority", form.save())
        return redirect("enrol", pk)
    recent = Track.objects.shown().filter(listed_in__isnull=False, enrolment=None).order_by("-listed_in")
    context = {
        "resident": resident,
        "recent": recent[:RECENT_SHOWN],
        "form": RecordingForm(),
        "upload": Upload.objects.defer("archive").filter(resident=resident).first(),
    }
    return render(request, "enrol.html", context)


def guide(request: HttpRequest, pk: int, camera: int) -> HttpResponse:
    """The sightings that have been tapped are in the address."""
    resident, ids = get_object_or_404(Resident, pk=pk), list[UUID]()
    with suppress(ValueError):
        ids = [UUID(id) for id in request.GET.getlist("track")[:MOST_SIGHTINGS]]
    tracks = list(Track.objects.light().filter(id__in=ids, erased=False).order_by("started_at"))
    draft = enrolment.draft(resident, tracks)
    if request.method == "POST":
        with errors_shown(request):
            if draft.warnings and "checked" not in request.POST:
                raise UserError("Read the warning, and tick the box if this is the right person.")
            enrolment.enrol(resident, tracks, signed_in(request))
            messages.success(request, f"{resident.name} is enrolled.")
            return redirect("residents")
    context = {"resident": resident, "camera": get_object_or_404(Camera, pk=camera), "tracks": tracks, "draft": draft}
    return render(request, "guide.html", {"in_view": any(track.in_view for track in tracks), **context})


@require_POST
def from_recording(request: HttpRequest, pk: int) -> HttpResponse:
    resident, form = get_object_or_404(Resident, pk=pk), RecordingForm(request.POST, request.FILES)
    with errors_shown(request):
        if not form.is_valid():
            raise UserError("Choose a zipped recording first.")
        given = form.cleaned_data
        uploads.take_recording(resident, given["recording"], given["despite_likeness"], signed_in(request))
    return redirect("enrol", pk)


def from_sighting(request: HttpRequest, pk: UUID) -> HttpResponse:
    track, form = get_object_or_404(Track, pk=pk, camera__isnull=False), EnrolFromSightingForm(posted(request))
    if not form.is_valid():
        return form_page(request, "Enrol from this sighting", form, "Next", track=track)
    resident = form.resident_to_enrol()
    resident.save()
    if form.cleaned_data["basis"]:
        audit.note(signed_in(request), "Recorded the authority", resident)
    return redirect(f"{reverse('guide', args=[resident.pk, track.camera_id])}?{urlencode({'track': pk})}")


@require_POST
def this_is_me(request: HttpRequest, pk: UUID) -> HttpResponse:
    """For someone trying the demo on themselves."""
    if settings.DEMO_OWN_NAME is None:
        raise Http404
    track = get_object_or_404(Track, pk=pk)
    with errors_shown(request):
        enrolment.enrol(consenting(request.POST.get("name", "")), [track], signed_in(request))
    return redirect("camera", track.camera_id)
