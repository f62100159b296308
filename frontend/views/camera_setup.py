"""An installer's pages. They show no resident."""

import base64
import shlex

from django.conf import settings
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care import UserError
from care.cameras import configuration, mounting
from care.cameras.mounting import Mounting
from care.models import Camera, Door
from care.records import audit
from frontend.access import signed_in
from frontend.forms.cameras import CameraForm, ExitForm, ExitRuleForm, MaskForm
from frontend.pages import errors_shown, form_page, posted
from frontend.views.duty import own_authority

MOST_SHAPES = 20


def add(request: HttpRequest) -> HttpResponse:
    form = CameraForm(posted(request))
    if not form.is_valid():
        return form_page(request, "Add a camera", form, "Add")
    return _with_new_token(request, form.save(commit=False))


@require_POST
def new_token(request: HttpRequest, pk: int) -> HttpResponse:
    return _with_new_token(request, _camera(pk))


def _with_new_token(request: HttpRequest, camera: Camera) -> HttpResponse:
    token, options = configuration.issue_token(camera), ["--server", request.build_absolute_uri("/")]
    if authority := own_authority():
        options += ["--authority", base64.b64encode(authority).decode()]
    audit.note(signed_in(request), f"Gave camera {camera} a new token")
    context = {"camera": camera, "token": token, "options": shlex.join(options), "remote": settings.NETWORK_NAME}
    return render(request, "camera_command.html", context)


def set_up(request: HttpRequest, pk: int) -> HttpResponse:
    camera, doing = _camera(pk), request.POST.get("do")
    mount, name = Mounting.of(camera), camera.name
    exit_form = ExitForm(request.POST if doing == "exit" else None, prefix="exit")
    mask_form = MaskForm(request.POST if doing == "mask" else None)
    form = CameraForm(request.POST if doing == "camera" else None, instance=_camera(pk))
    if form.is_valid():
        form.save(commit=False).save(update_fields=CameraForm.Meta.fields)
        return _changed(request, camera, f"Changed camera {name}: {', '.join(form.changed_data) or 'nothing'}")
    if exit_form.is_valid():
        with errors_shown(exit_form):
            if mount is None or camera.doors.count() >= MOST_SHAPES:
                raise UserError(f"A camera must see the floor first, and may have {MOST_SHAPES} exits.")
            door, given = exit_form.save(commit=False), exit_form.cleaned_data
            door.camera, door.floor, door.surroundings = camera, camera.floor, camera.surroundings
            door.threshold = mount.threshold(given["ends"], given["toward_camera"])
            door.save()
            return _changed(request, camera, f"Drew the exit {door}")
    if mask_form.is_valid():
        with errors_shown(mask_form):
            if len(camera.masks) >= MOST_SHAPES:
                raise UserError(f"A camera may have {MOST_SHAPES} masked areas.")
            camera.doors.update(tested_at=None)  # The mask may hide the way to one.
            return _masks_changed(request, camera, [*camera.masks, mask_form.cleaned_data["corners"]])
    if unmasked := request.POST.get("unmask"):
        return _masks_changed(request, camera, [m for n, m in enumerate(camera.masks, 1) if str(n) != unmasked])
    exits = [
        {
            "door": door,
            "tested": mounting.tested(door),
            "cure": mounting.cure(door),
            "ends": mount and [mount.on_picture(end) for end in door.threshold],
            "way_out": mount and mount.way_out(door),
        }
        for door in camera.doors.all()
    ]
    forms = {"form": form, "exit_form": exit_form, "mask_form": mask_form}
    return render(request, "camera_setup.html", {"camera": camera, "mount": mount, "exits": exits, **forms})


def edit_exit(request: HttpRequest, pk: int) -> HttpResponse:
    door = get_object_or_404(Door, pk=pk)
    if "remove" in request.POST:
        door.delete()
        return _changed(request, door.camera, f"Removed the exit {door}")
    form = ExitRuleForm(posted(request), instance=door)
    if not form.is_valid():
        return form_page(request, f"Exit: {door}", form, "Save", removal="Remove this exit")
    form.save()
    rule = door.get_for_anyone_display().lower()
    garden = f"; it leads to a garden, for {door.garden_minutes} minutes" if door.garden_minutes else ""
    return _changed(request, door.camera, f"Set the exit {door} to alert: {rule}{garden}")


def remove(request: HttpRequest, pk: int) -> HttpResponse:
    camera = _camera(pk)
    if request.method != "POST":
        intro = "Its token stops working, and its exits are no longer watched. Its past sightings stay."
        return form_page(request, f"Remove {camera}?", Form(), "Remove it", intro=intro)
    configuration.retire(camera)
    audit.note(signed_in(request), f"Removed camera {camera}")
    return redirect("cameras")


def _camera(pk: int) -> Camera:
    return get_object_or_404(Camera, pk=pk, retired=False)


def _masks_changed(request: HttpRequest, camera: Camera, masks: list[object]) -> HttpResponse:
    Camera.objects.filter(pk=camera.pk).update(masks=masks)
    return _changed(request, camera, f"Changed the masked areas of camera {camera}")


def _changed(request: HttpRequest, camera: Camera, action: str) -> HttpResponse:
    audit.note(signed_in(request), action)
    configuration.settings_changed(camera)
    return redirect("camera_setup", camera.pk)
