"""The list of residents, as managers keep it."""

import hashlib
import io

from django.contrib import messages
from django.core import signing
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html

from care import push
from care.models import Erasure, Resident
from care.records import audit
from care.residents import consequences, erasure, importing, staff
from care.residents.readiness import coverages
from care.residents.resident_list import MAX_BYTES, Listed, read_resident_list
from care.residents.subject_export import write_export
from frontend.access import signed_in
from frontend.forms.guests import GuestEditForm, GuestForm
from frontend.forms.residents import EraseForm, ExportForm, ImportForm, NewResidentForm, ResidentForm
from frontend.pages import confirmation_page, errors_shown, form_page, posted

PREVIEW = "import preview"
MOST_PREVIEWED = 500  # each is a field of the form, and Django takes 1,000


def resident_list(request: HttpRequest) -> HttpResponse:
    audit.note_view(signed_in(request), "the list of residents")
    everyone = coverages(list(Resident.objects.order_by("staff", "name")))
    return render(request, "residents.html", {"coverages": everyone, "erasures": Erasure.objects.recent()})


def add(request: HttpRequest) -> HttpResponse:
    form = NewResidentForm(posted(request))
    if not form.is_valid():
        intro = "The authority is needed before they are enrolled. It can also be recorded later."
        return form_page(request, "Add a resident or a member of staff", form, "Add", intro=intro)
    audit.note(signed_in(request), "Added", resident := form.save(), form.authority_in_words())
    push.changed()
    return redirect("enrol", resident.pk) if resident.has_authority else redirect("residents")


def add_guest(request: HttpRequest) -> HttpResponse:
    if not (form := GuestForm(posted(request))).is_valid():
        intro = (
            "Once enrolled, they can leave without an alert. They are not on the board, and no history is kept of them."
        )
        return form_page(request, "Add a regular visitor or agency staff", form, "Add", intro=intro)
    audit.note(signed_in(request), "Added", guest := form.save(), f"{guest.role}. {form.consent_in_words()}")
    return redirect("enrol", guest.pk)


def _edit_guest(request: HttpRequest, guest: Resident) -> HttpResponse:
    title, form = guest.name, GuestEditForm(posted(request), instance=guest)
    if not form.is_valid():
        links = [("export_resident", "Export all that is held"), ("erase_resident", "Withdraw or erase")]
        intro = "" if guest.has_authority else "Their consent has ended. To enrol them again, record a new one."
        return form_page(request, title, form, "Save", intro=intro, links=links, pk=guest.pk)
    if changes := form.save_changes():
        audit.note(signed_in(request), "Changed their details", guest, changes)
    return redirect("residents")


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    if (resident := get_object_or_404(Resident, pk=pk)).guest:
        return _edit_guest(request, resident)
    title, form = resident.name, ResidentForm(posted(request), request.FILES or None, instance=resident)
    if not form.is_valid():
        links = [
            ("make_resident", "Change to a resident") if resident.staff else ("make_staff", "Change to staff"),
            ("export_resident", "Export all that is held"),
            ("erase_resident", "Withdraw or erase"),
        ]
        return form_page(request, title, form, "Save", links=links, pk=pk)
    if changes := form.save_changes():
        audit.note(signed_in(request), "Changed their details", resident, changes)
        push.changed()
    return redirect("residents")


def make_staff(request: HttpRequest, pk: int) -> HttpResponse:
    resident = get_object_or_404(Resident, pk=pk)
    if "sure" not in request.POST:
        question, cancel = f"Change {resident.name} to a member of staff?", reverse("edit_resident", args=[pk])
        losses = consequences.of_making_staff(resident)
        return confirmation_page(request, question, losses, "Change to staff", cancel=cancel)
    with errors_shown(request):
        staff.make_staff(resident, signed_in(request))
        messages.success(request, f"{resident.name} is now a member of staff.")
    return redirect("residents")


def make_resident(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Resident, pk=pk)
    if request.method != "POST":
        intro = "They go on the board, a history is kept of them from now, and doors alert if they leave alone."
        return form_page(request, f"Change {member.name} to a resident?", Form(), "Change to a resident", intro=intro)
    with errors_shown(request):
        staff.make_resident(member, signed_in(request))
        messages.success(request, f"{member.name} is now a resident.")
    return redirect("residents")


def import_residents(request: HttpRequest) -> HttpResponse:
    """The preview carries its own rows, so that it adds what it shows, whatever another tab has previewed."""
    if "confirm" in request.POST:
        return _add_ticked(request)
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_shown(form):
            planned = importing.plan(read_resident_list(form.cleaned_data["file"].read(MAX_BYTES + 1)))
            rest = [each.listed for each in planned[MOST_PREVIEWED:] if each.new]
            context = {
                "rows": [(each, _sealed([each.listed])) for each in planned[:MOST_PREVIEWED]],
                "new": sum(each.new for each in planned),
                "left_out": sum(each.possible and not each.new for each in planned),
                "unshown": max(len(planned) - MOST_PREVIEWED, 0),
                "rest": len(rest),
                "rest_sealed": _sealed(rest),
            }
            return render(request, "import.html", context)
    return form_page(request, "Import residents", form, "Preview", intro="Nothing is added until you have seen it.")


def _sealed(rows: list[Listed]) -> str:
    return signing.dumps([(listed.name, listed.room) for listed in rows], salt=PREVIEW, compress=True)


def _add_ticked(request: HttpRequest) -> HttpResponse:
    try:
        ticked = [Listed(*row) for each in request.POST.getlist("add") for row in signing.loads(each, salt=PREVIEW)]
    except signing.BadSignature:
        messages.error(request, "That preview can no longer be used. Choose the file again.")
        return redirect("import_residents")
    if added := len(importing.add(ticked, signed_in(request))):
        next_step = "Next, enrol each of them. Until then, tap “Seen just now” on the board for each who is indoors."
        messages.success(request, f"Added {added} resident{pluralize(added)}. {next_step}")
    else:
        messages.info(request, "Nobody was added: they are already here." if ticked else "Nobody was ticked.")
    return redirect("residents")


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
        intro = "Nothing is erased until you have seen what will go."
        return form_page(request, f"Withdraw or erase: {resident.name}", form, "Next", intro=intro)
    extent = form.cleaned_data["extent"]
    whole = extent == "erase"
    warnings = consequences.at_stake(resident, whole)
    # It asks again if a hold or an alert has come since the question.
    about = {"extent": extent, "warned": hashlib.sha256(repr(warnings).encode()).hexdigest() if warnings else ""}
    if "sure" not in request.POST or (warnings and request.POST.get("warned") != about["warned"]):
        question = f"Erase all that is held on {resident.name}?" if whole else f"Withdraw {resident.name}'s authority?"
        losses = (consequences.of_erasing if whole else consequences.of_withdrawing)(resident)
        said = [*(format_html("<strong>{}</strong>", each) for each in warnings), *losses]
        button, cancel = "Erase for good" if whole else "Withdraw the authority", reverse("edit_resident", args=[pk])
        return confirmation_page(request, question, said, button, about=about, cancel=cancel)
    (erasure.erase if whole else erasure.withdraw)(resident, signed_in(request))
    return redirect("residents")  # which says how far it has got
