from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from care.models import AuditEntry
from care.records import audit
from frontend.access import signed_in
from frontend.forms.searches import AuditForm

PAGE_SIZE = 50


def audit_trail(request: HttpRequest) -> HttpResponse:
    audit.note_view(signed_in(request), "the audit trail")
    form, entries = AuditForm(request.GET), list[AuditEntry]()
    if form.is_valid():
        lookups = {"resident": "resident", "who": "who__iexact", "until": "at__lte", "before": "pk__lt"}
        chosen = AuditEntry.objects.filter(
            **{lookups[name]: value for name, value in form.cleaned_data.items() if value}
        )
        entries = list(chosen.select_related("resident").defer("resident__photograph").order_by("-pk")[: PAGE_SIZE + 1])
    older = entries[PAGE_SIZE - 1].pk if len(entries) > PAGE_SIZE else None
    return render(request, "audit.html", {"form": form, "entries": entries[:PAGE_SIZE], "older": older})
