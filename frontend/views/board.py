from dataclasses import dataclass

from django.db import Error as DatabaseFault
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from care.alerts.notices import Notice, concerns
from care.alerts.notices import notices as alert_notices
from care.cameras.status import camera_faults
from care.doors import gardens
from care.models import Site
from care.naming import questions
from care.naming.labels import labels, resident_names
from care.records import audit
from care.records.whereabouts import Whereabouts, by_room, whereabouts
from frontend.access import signed_in
from frontend.context import open_notices


@dataclass(frozen=True)
class Card:
    name: str
    where: Whereabouts
    notice: Notice | None  # the gravest open alert that is about them

    @property
    def order(self) -> tuple[bool, int, str]:
        return not self.notice, self.notice.rank if self.notice else 0, self.name.casefold()


def board(request: HttpRequest) -> HttpResponse:
    if not signed_in(request).sees_residents:
        return redirect("cameras")
    audit.note_view(signed_in(request), "the board")
    names, about = resident_names(), concerns(open_notices(request))
    cards = [Card(names.get(each.resident.pk, ""), each, about.get(each.resident.pk)) for each in whereabouts()]
    timers = alert_notices(gardens.timers().order_by("raised_at"))
    asked = questions.open_to(signed_in(request)).exists()
    context = {"timers": timers, "asked": asked, "round_is_due": asked and questions.round_is_due()}
    return render(request, "board.html", {"cards": sorted(cards, key=lambda card: card.order), **context})


def rooms(request: HttpRequest) -> HttpResponse:
    audit.note_view(signed_in(request), "the board")
    present, faults = by_room(), camera_faults(Site.get())
    named = labels(track for tracks in present.values() for track in tracks)
    shown = [
        {
            "name": room,
            "faults": {fault for camera, fault in faults.items() if camera.room == room and fault},
            "people": [(track, named[track]) for track in present.get(room, [])],
        }
        for room in dict.fromkeys(camera.room for camera in faults)
    ]
    return render(request, "rooms.html", {"rooms": shown})


def notices(request: HttpRequest) -> HttpResponse:
    """What a page with no live part of its own rereads."""
    return render(request, "base.html")


def alive(request: HttpRequest) -> HttpResponse:
    """A page that is in doubt asks this before it lets a tap leave."""
    try:
        Site.objects.exists()
    except DatabaseFault:
        return HttpResponse(status=503)
    return HttpResponse(status=204)
