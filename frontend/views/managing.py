"""The home's settings, its channels, its API tokens and its audit trail."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care import access
from care.alerts.delivering import test_channel
from care.alerts.transports.webhook import shown_secret
from care.models import ApiToken, AuditEntry, Channel, Delivery, Hold, Site
from care.records import audit
from frontend.access import signed_in
from frontend.forms.managing import ApiTokenForm, ChannelForm, HoldForm, SiteForm
from frontend.forms.searches import AuditForm
from frontend.pages import form_page, posted

PAGE_SIZE = 50


def manage(request: HttpRequest) -> HttpResponse:
    return render(request, "manage.html")


def site_settings(request: HttpRequest) -> HttpResponse:
    form = SiteForm(posted(request), instance=Site.get())
    if not form.is_valid():
        return form_page(request, "Settings", form, "Save")
    Site.set(**form.cleaned_data)
    audit.note(signed_in(request), f"Changed the settings: {', '.join(form.changed_data) or 'nothing'}")
    messages.success(request, "Saved.")
    return redirect("manage")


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


def channels(request: HttpRequest) -> HttpResponse:
    form = ChannelForm(posted(request))
    if form.is_valid():
        audit.note(signed_in(request), f"Added the channel {(channel := form.save())}")
        test_channel(channel)
        return redirect("channels")
    context = {
        "channels": [
            (each, each.kind == Channel.Kind.WEBHOOK and shown_secret(each)) for each in Channel.objects.all()
        ],
        "deliveries": Delivery.objects.select_related("channel", "device__user").order_by("-pk")[:PAGE_SIZE],
    }
    return render(request, "channels.html", {"form": form, **context})


@require_POST
def change_channel(request: HttpRequest, pk: int) -> HttpResponse:
    channel = get_object_or_404(Channel, pk=pk)
    if "remove" in request.POST:
        channel.delete()
        audit.note(signed_in(request), f"Removed the channel {channel}")
    elif "chime" in request.POST:
        on = request.POST["chime"] == "on" and channel.kind != Channel.Kind.APPRISE
        if Channel.objects.filter(pk=pk).exclude(chime=on).update(chime=on):
            audit.note(signed_in(request), f"Turned the chime {'on' if on else 'off'} for the channel {channel}")
    else:
        test_channel(channel)
    return redirect("channels")


def api_tokens(request: HttpRequest) -> HttpResponse:
    form, token = ApiTokenForm(posted(request)), ""
    if form.is_valid():
        token = access.issue_api_token(form.save(commit=False))
        what = f"a keypad's token for {form.instance.door}" if form.instance.door else "an API token"
        audit.note(signed_in(request), f"Gave {form.instance} {what}")
        form = ApiTokenForm()
    holders = ApiToken.objects.select_related("door")
    return render(request, "api_tokens.html", {"holders": holders, "form": form, "token": token})


@require_POST
def revoke_api_token(request: HttpRequest, pk: int) -> HttpResponse:
    (holder := get_object_or_404(ApiToken, pk=pk)).delete()
    audit.note(signed_in(request), f"Revoked the API token of {holder}")
    return redirect("api_tokens")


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
