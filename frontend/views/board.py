from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from care import push
from care.models import Alert
from care.whereabouts import last_sightings
from frontend.access import signed_in


def board(request: HttpRequest) -> HttpResponse:
    return render(request, "board.html", {"residents": last_sightings()})


@require_POST
def resolve_alert(request: HttpRequest, pk: int) -> HttpResponse:
    Alert.objects.filter(pk=pk, resolved_at=None).update(resolved_at=timezone.now(), resolved_by=signed_in(request))
    push.changed()
    return redirect("board")
