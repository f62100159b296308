from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care.alerts import actions, outcomes, walks
from care.alerts.notices import notices
from care.models import Alert, Delivery
from care.naming.labels import labels
from care.records import audit
from frontend.access import signed_in
from frontend.forms.outcomes import ResolveForm, ResolveWithPlanForm
from frontend.forms.searches import OlderForm
from frontend.pages import back, errors_shown, posted

PAGE_SIZE = 30
ACTIONS = {"claim": actions.claim, "end_snooze": actions.end_snooze, "escalate": actions.escalate}


def alert_list(request: HttpRequest) -> HttpResponse:
    audit.note_view(signed_in(request), "the alerts")
    past, form = Alert.objects.raised().exclude(resolved_at=None), OlderForm(request.GET)
    if form.is_valid() and form.cleaned_data["before"]:
        past = past.filter(pk__lt=form.cleaned_data["before"])
    shown = notices(past.select_related("claimed_by", "resolved_by").order_by("-pk")[: PAGE_SIZE + 1])
    older = shown[PAGE_SIZE - 1].alert.pk if len(shown) > PAGE_SIZE else None
    return render(request, "alerts.html", {"past": shown[:PAGE_SIZE], "older": older})


def alert_page(request: HttpRequest, pk: int) -> HttpResponse:
    alert = Alert.objects.raised().select_related("claimed_by", "resolved_by").filter(pk=pk).first()
    if alert is None:  # A phone's notification may outlast it.
        messages.warning(request, "That alert no longer exists. It may have been erased.")
        return redirect("alerts")
    (notice,), planning = notices([alert]), request.POST.get("outcome") in outcomes.WITH_PLAN
    form = ResolveForm(notice, None if planning else posted(request))
    plan_form = ResolveWithPlanForm(notice, request.POST if planning else None)
    if (given := plan_form if planning else form).is_valid():
        with errors_shown(given):
            if given.resolve(signed_in(request)):
                messages.success(request, f"Recorded: {Alert.Outcome(request.POST['outcome']).label}.")
                return redirect("board")
            messages.warning(request, "That is recorded. Someone else left too, so this alert stays open.")
            return redirect("alert", pk)
    audit.note_view(signed_in(request), f"alert {pk}", alert.resident_id)
    context = {
        "notice": notice,
        "alert": alert,
        "form": form,
        "plan_form": plan_form,
        "people": labels(notice.pictured),
        "snoozable": (snoozable := actions.snoozable(alert)),
        "snooze_key": actions.subject_key(snoozable),
        "deliveries": _told(alert),
    }
    return render(request, "alert.html", context)


@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    alert = get_object_or_404(Alert.objects.raised(), pk=pk)
    with errors_shown(request):
        if (name := request.POST.get("action", "")) == "snooze":
            actions.snooze(alert, signed_in(request), request.POST.get("subject"))
        elif name in ACTIONS:
            ACTIONS[name](alert, signed_in(request))
    return back(request)


@require_POST
def own_walk(request: HttpRequest, pk: int) -> HttpResponse:
    with errors_shown(request):
        if alert := walks.open_walks().filter(pk=pk).first():
            walks.own_walk(alert, signed_in(request))
            messages.success(request, "That alert is resolved as your test walk.")
        else:
            messages.info(request, "That is not an open alert of a test, so nothing was done.")
    return back(request)


def _told(alert: Alert) -> list[Delivery]:
    """Only the latest repeats, or they would bury the first message and the escalation."""
    sent = Delivery.objects.filter(alert=alert.whole_id).order_by("-pk")
    repeats = sent.filter(event=Delivery.Event.REPEATED).values("pk")
    return list(sent.exclude(pk__in=repeats[PAGE_SIZE:]))
