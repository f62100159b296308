from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care.models import Hold
from care.records import audit
from frontend.access import signed_in
from frontend.forms.holds import HoldForm
from frontend.pages import posted


def holds(request: HttpRequest) -> HttpResponse:
    form = HoldForm(posted(request))
    if form.is_valid():
        hold = form.save()
        audit.note(signed_in(request), f"Held the history from {hold.since} to {hold.until}")
        return redirect("holds")
    return render(request, "holds.html", {"holds": Hold.objects.all(), "form": form})


@require_POST
def release_hold(request: HttpRequest, pk: int) -> HttpResponse:
    (hold := get_object_or_404(Hold, pk=pk)).delete()
    audit.note(signed_in(request), f"Released the history from {hold.since} to {hold.until}")
    return redirect("holds")
