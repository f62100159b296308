from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from care.models import Hold, Site
from care.records import audit, retention
from frontend.access import signed_in
from frontend.forms.holds import HoldForm
from frontend.pages import confirmation_page, posted


def holds(request: HttpRequest) -> HttpResponse:
    form = HoldForm(posted(request))
    if form.is_valid():
        hold = Hold.objects.create(**form.cleaned_data)
        audit.note(signed_in(request), f"Held {_period(hold)}", detail=f"Reason: {hold.reason}")
        return redirect("holds")
    return render(request, "holds.html", {"holds": Hold.objects.all(), "form": form})


def release_hold(request: HttpRequest, pk: int) -> HttpResponse:
    """What will go depends on the other holds and on the home's time limit, so it asks again if those have changed."""
    hold, site = get_object_or_404(Hold, pk=pk), Site.get()
    terms = str([site.sighting_days, site.audit_months, *Hold.objects.order_by("pk").values_list("pk", flat=True)])
    losses = ", ".join(retention.losses(site, hold))
    if "sure" in request.POST and request.POST.get("terms", terms) == terms:
        hold.delete()
        detail = f"Reason: {hold.reason}" + (f"; deleted: {losses}" if losses else "")
        audit.note(signed_in(request), f"Released {_period(hold)}", detail=detail)
        messages.success(request, "The hold is released.")
        return redirect("holds")
    lines = [
        f"It holds {_period(hold)}.",
        f"Deleted for good within minutes: {losses}." if losses else "Nothing is deleted at once.",
        f"Whatever else it holds goes when it is {site.sighting_days} days old, unless another hold covers it.",
    ]
    question = f"Release the hold “{hold.reason}”?"
    return confirmation_page(request, question, lines, "Release it", about={"terms": terms}, cancel=reverse("holds"))


def _period(hold: Hold) -> str:
    return f"the history from {audit.moment(hold.since)} to {audit.moment(hold.until)}"
