from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from care.alerts.notices import concerns
from care.cameras.status import camera_faults
from care.models import Alert, Site
from care.naming.labels import labels, resident_names
from care.records import audit
from care.records.whereabouts import Whereabouts, by_room, whereabouts
from frontend.access import signed_in
from frontend.context import open_notices

CONCERNS: dict[str, str] = {Alert.Kind.EXIT: "MAY HAVE LEFT", Alert.Kind.UNSEEN: "NOT SEEN"}


@dataclass(frozen=True)
class Card:
    name: str
    where: Whereabouts
    concern: str

    @property
    def order(self) -> tuple[bool, str, str]:
        return not self.concern, self.concern, self.name.casefold()


def board(request: HttpRequest) -> HttpResponse:
    if not signed_in(request).sees_residents:
        return redirect("cameras")
    audit.note_view(signed_in(request), "the board")
    names, tags = resident_names(), {id: CONCERNS[kind] for id, kind in concerns(open_notices(request)).items()}
    cards = [Card(names.get(each.resident.pk, ""), each, tags.get(each.resident.pk, "")) for each in whereabouts()]
    return render(request, "board.html", {"cards": sorted(cards, key=lambda card: card.order)})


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
