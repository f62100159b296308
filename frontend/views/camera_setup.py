"""An installer's pages. They show no resident."""

import base64
import shlex

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from care.cameras import configuration, exits, masks, mounting
from care.cameras.mounting import Mounting
from care.models import Camera, Door
from care.records import audit
from frontend.access import signed_in
from frontend.forms.cameras import CameraForm, ExitForm, MaskForm
from frontend.pages import confirmation_page, errors_shown, form_page, posted
from frontend.views.duty import own_authority


def add(request: HttpRequest) -> HttpResponse:
    form = CameraForm(posted(request))
    if not form.is_valid():
        return form_page(request, "Add a camera", form, "Add")
    return _with_new_token(request, form.save(commit=False))


@require_POST
def new_token(request: HttpRequest, pk: int) -> HttpResponse:
    camera = camera_or_404(pk)
    replacing = camera.token_hash[:12]
    if "sure" not in request.POST:
        losses = [f"Its old command stops working at once. {camera.room} is NOT WATCHED until the new one is run."]
        page = {"about": {"replacing": replacing}, "cancel": reverse("camera_setup", args=[pk])}
        return confirmation_page(request, f"Replace the box of {camera}?", losses, "Get a new command", **page)
    if request.POST.get("replacing") != replacing:
        messages.warning(request, "Nothing was done: it has been given a new command since that page was opened.")
        return redirect("camera_setup", pk)
    return _with_new_token(request, camera)


def _with_new_token(request: HttpRequest, camera: Camera) -> HttpResponse:
    token, options = configuration.issue_token(camera), ["--server", request.build_absolute_uri("/")]
    if authority := own_authority():
        options += ["--authority", base64.b64encode(authority).decode()]
    audit.note(signed_in(request), f"Gave camera {camera} a new token")
    context = {"camera": camera, "token": token, "options": shlex.join(options), "remote": settings.NETWORK_NAME}
    return render(request, "camera_command.html", context)


def set_up(request: HttpRequest, pk: int) -> HttpResponse:
    camera, doing = camera_or_404(pk), request.POST.get("do")
    form = CameraForm(request.POST if doing == "camera" else None, instance=camera_or_404(pk))
    exit_form = ExitForm(request.POST if doing == "exit" else None)
    mask_form = MaskForm(request.POST if doing == "mask" else None)
    if form.is_valid():
        with configuration.editing(pk):
            changes = form.save_changes()
        return changed(request, camera, f"Changed camera {camera}", changes)
    if exit_form.is_valid():
        with errors_shown(exit_form):
            door, given = exit_form.save(commit=False), exit_form.cleaned_data
            exits.draw(camera, door, given["ends"], given["toward_camera"])
            return changed(request, camera, f"Drew the exit {door}")
    if mask_form.is_valid():
        with errors_shown(mask_form):
            masks.add(camera, mask_form.cleaned_data["corners"])
            return changed(request, camera, f"Masked an area of camera {camera}")
    if "unmask" in request.POST:
        with errors_shown(request):
            masks.remove(camera, request.POST["unmask"])
            audit.note(signed_in(request), f"Removed a masked area of camera {camera}")
        return redirect("camera_setup", pk)
    mount, forms = Mounting.of(camera), {"form": form, "exit_form": exit_form, "mask_form": mask_form}
    drawn = {"exits": [_shown(door, mount) for door in camera.doors.all()], "areas": masks.areas(camera)}
    return render(request, "camera_setup.html", {"camera": camera, "mount": mount, **drawn, **forms})


def _shown(door: Door, mount: Mounting | None) -> dict[str, object]:
    return {
        "door": door,
        "tested": mounting.tested(door),
        "knocked": mounting.knocked(door),
        "version": exits.version(door),
        "walk": exits.walk(door),
        "ends": mount and [mount.on_picture(end) for end in door.threshold],
        "way_out": mount and mount.way_out(door.threshold),
    }


def remove(request: HttpRequest, pk: int) -> HttpResponse:
    camera = camera_or_404(pk)
    if "sure" not in request.POST:
        losses = ["Its box's command stops working. Its past sightings and outages stay."]
        losses += [loss for door in camera.doors.all() for loss in exits.losses(door)]
        losses += ["Its colour pictures are deleted."] * camera.colour_pictures
        cancel = reverse("camera_setup", args=[pk])
        return confirmation_page(request, f"Remove {camera}?", losses, "Remove it", cancel=cancel)
    configuration.retire(camera)
    audit.note(signed_in(request), f"Removed camera {camera}")
    return redirect("cameras")


def camera_or_404(pk: int) -> Camera:
    return get_object_or_404(Camera, pk=pk, retired=False)


def changed(request: HttpRequest, camera: Camera, action: str, detail: str = "") -> HttpResponse:
    audit.note(signed_in(request), action, detail=detail)
    return redirect("camera_setup", camera.pk)
