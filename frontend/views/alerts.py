from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care.alerts import actions
from care.alerts.notices import notices
from care.models import Alert
from care.naming.labels import labels
from care.records import audit
from frontend.access import signed_in
from frontend.forms.managing import ResolveForm
from frontend.forms.searches import OlderForm
from frontend.pages import back, errors_shown, posted

PAGE_SIZE = 30
ACTIONS = {"claim": actions.claim, "snooze": actions.snooze, "escalate": actions.escalate}


def alert_list(request: HttpRequest) -> HttpResponse:
    audit.note_view(signed_in(request), "the alerts")
    past, form = Alert.objects.raised().exclude(resolved_at=None), OlderForm(request.GET)
    if form.is_valid() and form.cleaned_data["before"]:
        past = past.filter(pk__lt=form.cleaned_data["before"])
    shown = notices(past.select_related("resolved_by").order_by("-pk")[: PAGE_SIZE + 1])
    older = shown[PAGE_SIZE - 1].alert.pk if len(shown) > PAGE_SIZE else None
    return render(request, "alerts.html", {"past": shown[:PAGE_SIZE], "older": older})


def alert_page(request: HttpRequest, pk: int) -> HttpResponse:
    alert = get_object_or_404(Alert.objects.raised().select_related("claimed_by", "resolved_by"), pk=pk)
    form, (notice,) = ResolveForm(alert, posted(request)), notices([alert])
    if form.is_valid():
        with errors_shown(form):
            actions.resolve(alert, form.cleaned_data["outcome"], form.cleaned_data["note"], signed_in(request))
            return redirect("board")
    audit.note_view(signed_in(request), f"alert {pk}", alert.resident_id)
    context = {
        "notice": notice,
        "alert": alert,
        "form": form,
        "people": labels(notice.tracks),
        "snoozable": actions.snoozable(alert),
        "deliveries": alert.deliveries.select_related("channel", "device__user").order_by("-pk")[:PAGE_SIZE],
    }
    return render(request, "alert.html", context)


@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    alert = get_object_or_404(Alert.objects.raised(), pk=pk)
    with errors_shown(request):
        if action := ACTIONS.get(request.POST.get("action", "")):
            action(alert, signed_in(request))
    return back(request)
