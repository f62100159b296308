from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from care.models import AuditEntry
from care.records import audit
from frontend.access import signed_in
from frontend.downloads import csv_download
from frontend.forms.searches import AuditForm

PAGE_SIZE = 50


def audit_trail(request: HttpRequest) -> HttpResponse:
    audit.note_view(signed_in(request), "the audit trail")
    form, entries = AuditForm(request.GET), list[AuditEntry]()
    if form.is_valid():
        chosen, before = form.entries().order_by("-pk"), form.cleaned_data["before"]
        entries = list((chosen.filter(pk__lt=before) if before else chosen)[: PAGE_SIZE + 1])
    older = entries[PAGE_SIZE - 1].pk if len(entries) > PAGE_SIZE else None
    return render(request, "audit.html", {"form": form, "entries": entries[:PAGE_SIZE], "older": older})


def audit_csv(request: HttpRequest) -> HttpResponseBase:
    form = AuditForm(request.GET)
    if not form.is_valid():
        return audit_trail(request)
    audit.note(signed_in(request), "Exported the audit trail", form.cleaned_data["resident"], form.limits())
    return csv_download("audit-trail", audit.csv(form.entries()))
