from urllib.parse import urlsplit

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from care.alerts import delivering
from care.alerts.reach import channel_routes
from care.alerts.transports.webhook import shown_secret
from care.models import Channel, Delivery
from care.records import audit
from frontend.access import signed_in
from frontend.forms.channels import ChannelForm, EditChannelForm
from frontend.pages import confirmation_page, form_page, posted

PAGE_SIZE = 50


def channels(request: HttpRequest) -> HttpResponse:
    form = ChannelForm(posted(request))
    if form.is_valid():
        with transaction.atomic():
            audit.note(signed_in(request), f"Added the channel {(channel := form.save())}", detail=_where(channel))
            delivering.test_channel(channel)
        return redirect("channels")
    shown = [
        (channel, _where(channel), route, channel.kind == Channel.Kind.WEBHOOK and shown_secret(channel))
        for channel, route in channel_routes().items()
    ]
    deliveries = Delivery.objects.order_by("-pk")[:PAGE_SIZE]
    return render(request, "channels.html", {"form": form, "channels": shown, "deliveries": deliveries})


@require_POST
def send_test(request: HttpRequest, pk: int) -> HttpResponse:
    delivering.test_channel(channel := get_object_or_404(Channel, pk=pk))
    messages.info(request, f"A test is on its way to {channel}. Check that it arrives there.")
    return redirect("channels")


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    channel = get_object_or_404(Channel, pk=pk)
    title, was, form = f"Edit {channel}", _where(channel), EditChannelForm(posted(request), channel)
    if not form.is_valid():
        return form_page(request, title, form, "Save", intro=f"{channel.get_kind_display()}: {was}")
    with transaction.atomic():
        changes = [form.save_changes()]
        if address := form.cleaned_data["address"]:
            delivering.readdress(channel, address)
            changes.append(f"Address: {was} → {_where(channel)}")
        if any(changes):
            audit.note(signed_in(request), f"Changed the channel {channel}", detail="; ".join(filter(None, changes)))
    return redirect("channels")


def remove(request: HttpRequest, pk: int) -> HttpResponse:
    channel = get_object_or_404(Channel, pk=pk)
    if "sure" not in request.POST:
        losses = [f"{channel} will be told of no more alerts. What it has been told stays in the record."]
        if channel.escalation and not Channel.objects.filter(escalation=True).exclude(pk=pk).exists():
            losses.append("No other channel reaches the contact, so an escalation will NOT reach them.")
        return confirmation_page(request, f"Remove {channel}?", losses, "Remove", cancel=reverse("channels"))
    with transaction.atomic():
        audit.note(signed_in(request), f"Removed the channel {channel}")
        channel.deliveries.update(try_at=None)
        channel.delete()
    return redirect("channels")


def _where(channel: Channel) -> str:
    """With no secret. In an Apprise address, even the host may be a token."""
    scheme = channel.url.partition("://")[0]
    host = "" if channel.kind == Channel.Kind.APPRISE else urlsplit(channel.url).hostname
    return f"{scheme}://{host or ''}…"
