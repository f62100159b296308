from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care.alerts.delivering import test_channel
from care.alerts.transports.webhook import shown_secret
from care.models import Channel, Delivery
from care.records import audit
from frontend.access import signed_in
from frontend.forms.channels import ChannelForm
from frontend.pages import posted

PAGE_SIZE = 50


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
