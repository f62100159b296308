"""What an installer does with an exit."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from care import UserError, push
from care.alerts.walks import own_walk
from care.cameras import exits
from care.models import Door, Passage
from frontend.access import signed_in
from frontend.forms.cameras import ExitRuleForm, ThresholdForm, WalkForm
from frontend.pages import confirmation_page, errors_shown, form_page, posted
from frontend.views.camera_setup import camera_or_404, changed


def way_out(request: HttpRequest, pk: int) -> HttpResponse:
    """Of an exit that is being drawn."""
    camera, form = camera_or_404(pk), ThresholdForm(request.GET)
    if not form.is_valid():
        return JsonResponse({"advice": form.errors["ends"][0]})
    try:
        mount = exits.mounting_of(camera)
        points = mount.way_out(mount.threshold(**form.cleaned_data))
    except UserError as error:
        return JsonResponse({"advice": str(error)})
    return JsonResponse({"way_out": points, "advice": "OUT, on the picture, must be outside. If it is not, flip it."})


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    door = get_object_or_404(Door, pk=pk)
    name = door.name
    if "remove" in request.POST:
        cancel = reverse("camera_setup", args=[door.camera_id])
        return confirmation_page(request, f"Remove {door}?", exits.losses(door), "Remove this exit", cancel=cancel)
    if "sure" in request.POST:
        exits.remove(door)
        return changed(request, door.camera, f"Removed the exit {door}")
    form = ExitRuleForm(posted(request), instance=door)
    if not form.is_valid():
        return form_page(request, f"Exit: {name}", form, "Save", removal="Remove this exit")
    changes = form.save_changes()
    push.changed()
    return changed(request, door.camera, f"Changed the exit {name}", changes)


@require_POST
def flip(request: HttpRequest, pk: int) -> HttpResponse:
    door = get_object_or_404(Door, pk=pk)
    with errors_shown(request):
        exits.flip(door, request.POST.get("version", ""))
        return _flipped(request, door)
    return redirect("camera_setup", door.camera_id)


@require_POST
def answer_walk(request: HttpRequest, pk: int) -> HttpResponse:
    door, form = get_object_or_404(Door, pk=pk), WalkForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    with errors_shown(request):
        went_out = form.cleaned_data["way"] == Passage.Way.OUT
        passage = exits.answer(door, form.cleaned_data["passage"], went_out)
        with errors_shown(request):
            assert passage.alert
            own_walk(passage.alert, signed_in(request))
        return changed(request, door.camera, f"Tested the exit {door}") if went_out else _flipped(request, door)
    return redirect("camera_setup", door.camera_id)


def _flipped(request: HttpRequest, door: Door) -> HttpResponse:
    messages.info(request, f"OUT now points the other way at {door}. Walk out of it to test it.")
    return changed(request, door.camera, f"Flipped the exit {door}")
