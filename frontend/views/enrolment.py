"""Record the authority, pick a camera, tap the person, and follow the guide."""

from contextlib import suppress
from urllib.parse import urlencode
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from care import UserError, push
from care.demo import consenting
from care.models import Camera, Look, Resident, Template, Track, Upload
from care.records import audit
from care.residents import enrolment, uploads
from care.residents.readiness import disputed_enrolments
from frontend.access import signed_in
from frontend.forms.residents import AUTHORITY, AuthorityForm, EnrolFromSightingForm, RecordingForm
from frontend.pages import confirmation_page, errors_shown, form_page, posted

MOST_SIGHTINGS = 20
RECENT_SHOWN = 18


def start(request: HttpRequest, pk: int) -> HttpResponse:
    resident = get_object_or_404(Resident, pk=pk)
    if not resident.has_authority:
        if resident.guest:
            return redirect("edit_resident", pk)
        form = AuthorityForm(posted(request), instance=resident)
        if not form.is_valid():
            intro = "Body measurements are biometric data. Record who allowed them to be kept."
            return form_page(request, f"Authority to enrol {resident.name}", form, "Record it", intro=intro)
        resident.save(update_fields=AUTHORITY)
        audit.note(signed_in(request), "Recorded the authority", resident, form.authority_in_words())
        return redirect("enrol", pk)
    measured = Exists(Look.objects.filter(track=OuterRef("pk"), enrols=True))
    recent = Track.objects.shown().filter(measured, listed_in__isnull=False, enrolment=None).order_by("-listed_in")
    enrolments = resident.templates.filter(learned=False).defer("looks").order_by("created_at")
    context = {
        "resident": resident,
        "enrolments": [(each, sum(each.views.values())) for each in enrolments],
        "disputed": set(disputed_enrolments().filter(resident=resident).values_list("pk", flat=True)),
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
    if enrolment.expired(track):
        messages.error(request, enrolment.EXPIRED)
        return redirect("sighting", pk)
    if not form.is_valid():
        return form_page(request, "Enrol from this sighting", form, "Next", track=track)
    resident = form.save_resident()
    if not form.cleaned_data["resident"]:
        audit.note(signed_in(request), "Added", resident)
    if authority := form.authority_in_words():
        audit.note(signed_in(request), "Recorded the authority", resident, authority)
    push.changed()
    return redirect(f"{reverse('guide', args=[resident.pk, track.camera_id])}?{urlencode({'track': pk})}")


def remove(request: HttpRequest, pk: int) -> HttpResponse:
    template = get_object_or_404(Template.objects.defer("looks"), pk=pk, learned=False)
    resident = template.resident
    if "sure" in request.POST:
        enrolment.remove(template, signed_in(request))
        messages.success(request, "The enrolment is removed.")
        return redirect("enrol", resident.pk)
    others = resident.templates.filter(learned=False).count() - (
        template.answer.templates.count() if template.answer else 1
    )
    losses = [
        f"The measurements of {audit.moment(template.created_at)} are deleted.",
        f"So is all that the cameras have learned of {resident.name} since.",
        f"They stay enrolled from {others} other{pluralize(others)}."
        if others
        else "They will not be enrolled, so no camera can name them until you enrol them again.",
        "Sightings that still have their measurements are named afresh. Older ones keep their names.",
    ]
    question, cancel = f"Remove this enrolment of {resident.name}?", reverse("enrol", args=[resident.pk])
    return confirmation_page(request, question, losses, "Remove it", cancel=cancel)


def picture(request: HttpRequest, pk: int) -> HttpResponse:
    template = get_object_or_404(Template, pk=pk)
    sighting = Track.objects.filter(enrolment=template).values_list("silhouette", flat=True).first()
    return HttpResponse(sighting or enrolment.picture(template), "image/png")


@require_POST
def this_is_me(request: HttpRequest, pk: UUID) -> HttpResponse:
    """For someone trying the demo on themselves."""
    if settings.DEMO_OWN_NAME is None:
        raise Http404
    track = get_object_or_404(Track, pk=pk)
    with errors_shown(request):
        enrolment.enrol(consenting(request.POST.get("name", "")), [track], signed_in(request))
    return redirect("camera", track.camera_id)
