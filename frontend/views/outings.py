from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care.alerts.notices import when
from care.doors import outings
from care.models import Outing, Resident
from care.naming.labels import resident_names
from care.records import audit
from frontend.access import signed_in
from frontend.forms.outings import PlanForm
from frontend.pages import back, errors_shown, posted


def sign_out(request: HttpRequest, pk: int) -> HttpResponse:
    """An empty `away_until`, with no plan beside it, signs them in."""
    resident, by = get_object_or_404(Resident, pk=pk, staff=False), signed_in(request)
    name, stage = resident_names()[pk], request.POST.get("stage", "")
    if request.POST.get("away_until") == "" and "companion" not in request.POST:
        with errors_shown(request):
            outings.sign_in(resident, by, stage)
            messages.success(request, f"{name} is signed in.")
        return redirect("board")
    form = PlanForm(posted(request))
    if form.is_valid():
        with errors_shown(form):
            outings.sign_out(resident, plan := form.plan(), by, stage)
            messages.success(request, f"{name} is signed out until {when(plan.due_at)}.")
            return redirect("board")
    audit.note_view(by, "a resident's outing", resident)
    form.suggest_for(resident)
    latest = outings.latest_outing(resident)
    context = {
        "name": name,
        "form": form,
        "stage": outings.stage(latest),
        "outing": latest if latest and not latest.ended_at else None,
        "leave_within_minutes": outings.LEAVE_WITHIN.seconds // 60,
    }
    return render(request, "sign_out.html", context)


@require_POST
def answer(request: HttpRequest, pk: int) -> HttpResponse:
    outing = get_object_or_404(Outing, pk=pk)
    with errors_shown(request):
        if "back" in request.POST:
            outings.sign_in(outing.resident, signed_in(request), outings.stage(outing))
        elif "out" in request.POST:
            outings.say_still_out(outing, signed_in(request))
    return back(request)
