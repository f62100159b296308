"""The list of residents, as managers keep it."""

import io

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from care import push
from care.models import Resident
from care.records import audit
from care.residents import erasure, importing
from care.residents.readiness import coverages
from care.residents.resident_list import MAX_BYTES, Listed, read_resident_list
from care.residents.subject_export import write_export
from frontend.access import signed_in
from frontend.forms.residents import EraseForm, ExportForm, ImportForm, NewResidentForm, ResidentForm
from frontend.pages import errors_shown, form_page, posted

PREVIEWED = "previewed import"
MOST_PREVIEWED = 500


def resident_list(request: HttpRequest) -> HttpResponse:
    audit.note_view(signed_in(request), "the list of residents")
    return render(request, "residents.html", {"coverages": coverages(list(Resident.objects.order_by("staff", "name")))})


def add(request: HttpRequest) -> HttpResponse:
    form = NewResidentForm(posted(request))
    if not form.is_valid():
        intro = "The authority is needed before they are enrolled. It can also be recorded later."
        return form_page(request, "Add a resident or a member of staff", form, "Add", intro=intro)
    audit.note(signed_in(request), "Added", resident := form.save())
    push.changed()
    return redirect("enrol", resident.pk) if resident.has_authority else redirect("residents")


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    resident = get_object_or_404(Resident, pk=pk)
    title, form = resident.name, ResidentForm(posted(request), request.FILES or None, instance=resident)
    if not form.is_valid():
        links = [("export_resident", "Export all that is held"), ("erase_resident", "Withdraw or erase")]
        return form_page(request, title, form, "Save", links=links, pk=pk)
    form.save()
    changed = ", ".join(str(form[field].label).lower() for field in form.changed_data)
    audit.note(signed_in(request), f"Changed: {changed or 'nothing'}", resident)
    push.changed()
    return redirect("residents")


def import_residents(request: HttpRequest) -> HttpResponse:
    if "confirm" in request.POST:
        previewed = [Listed(*row) for row in request.session.pop(PREVIEWED, [])]
        added = sum(each.new for each in importing.import_residents(previewed, signed_in(request)))
        next_step = "Next, enrol each of them. Until then, tap “Seen just now” on the board for each who is indoors."
        messages.success(request, f"Added {added} resident{'s' * (added != 1)}. {next_step}")
        return redirect("residents")
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_shown(form):
            everyone = read_resident_list(form.cleaned_data["file"].read(MAX_BYTES + 1))
            request.session[PREVIEWED] = [(listed.name, listed.room) for listed in everyone]
            planned = importing.plan(everyone)
            context = {"planned": planned[:MOST_PREVIEWED], "rows": len(planned), "new": sum(p.new for p in planned)}
            return render(request, "import.html", context)
    return form_page(request, "Import residents", form, "Preview", intro="Nothing is added until you have seen it.")


def export(request: HttpRequest, pk: int) -> HttpResponse:
    resident, form = get_object_or_404(Resident, pk=pk), ExportForm(posted(request))
    if not form.is_valid():
        intro = "You get a zip file with a page to read, their sightings and their pictures. It shows nobody else."
        return form_page(request, f"Export all that is held on {resident.name}", form, "Export", intro=intro)
    file = io.BytesIO()
    write_export(resident, form.cleaned_data["asked_by"], signed_in(request), file)
    headers = {"Content-Disposition": f'attachment; filename="resident-{pk}.zip"'}
    return HttpResponse(file.getvalue(), "application/zip", headers=headers)


def erase(request: HttpRequest, pk: int) -> HttpResponse:
    resident, form = get_object_or_404(Resident, pk=pk), EraseForm(posted(request))
    if not form.is_valid():
        intro = "This cannot be undone. Backups made before now still hold it."
        return form_page(request, f"Erase what is held on {resident.name}", form, "Erase for good", intro=intro)
    (erasure.erase if form.cleaned_data["extent"] == "erase" else erasure.withdraw)(resident, signed_in(request))
    messages.success(request, "Erased.")
    return redirect("residents")
