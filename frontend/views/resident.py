"""The pages about one resident that carers use."""

from collections import defaultdict
from datetime import datetime, time, timedelta
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from care.alerts.actions import snooze_subject
from care.cameras.gaps import gaps_between
from care.models import Resident
from care.naming import corrections
from care.naming.labels import labels, resident_names
from care.records import audit, timeline
from care.records.departure import departures
from care.records.finding import Finding
from care.records.places import places
from frontend.access import signed_in
from frontend.context import open_notices
from frontend.forms.searches import DayForm, FindForm, PlaceForm
from frontend.pages import back, posted
from frontend.views.sightings import offer_undo

SIGHTINGS_A_PAGE, EXITS_A_PAGE = 48, 200


def _viewed(request: HttpRequest, pk: int, what: str) -> dict[str, Any]:
    resident = get_object_or_404(Resident, pk=pk, staff=False)
    audit.note_view(signed_in(request), what, resident)
    return {
        "resident": resident,
        "name": resident_names()[pk],
        "last": resident.tracks.light().order_by("-seen_at").first(),
        "outing": resident.outings.filter(ended_at=None).first(),
        "concerns": [notice for notice in open_notices(request) if pk in notice.residents],
    }


def resident_page(request: HttpRequest, pk: int) -> HttpResponse:
    context, form, today = _viewed(request, pk, "a resident's page"), DayForm(request.GET), timezone.localdate()
    day = min(max(form.cleaned_data["day"], today - timedelta(3660)), today) if form.is_valid() else today
    stays, bounds, lanes = timeline.stays(context["resident"], day), timeline.day_bounds(day), defaultdict(list)
    for stay in stays:
        lanes[stay.room].append(stay)
    context |= {
        "day": day,
        "earlier": day - timedelta(1),
        "later": day + timedelta(1) if day < today else None,
        "bounds": bounds,
        "hours": [datetime.combine(day, time(hour), timezone.get_current_timezone()) for hour in range(3, 24, 3)],
        "lanes": sorted(lanes.items()),
        "stays": stays[::-1],
        "outings": timeline.outings(context["resident"], day),
        "passages": timeline.passages(context["resident"]).filter(at__range=bounds),
        "gaps": gaps_between(*bounds),
        "outfit": timeline.latest_outfit(context["resident"]),
    }
    return render(request, "resident.html", context)


def missing_person_sheet(request: HttpRequest, pk: int) -> HttpResponse:
    context = _viewed(request, pk, "a missing-person sheet")
    resident = context["resident"]
    context |= {"outfit": timeline.latest_outfit(resident), "height_m": timeline.height_m(resident)}
    context["departures"] = departures(resident, context["last"])
    return render(request, "sheet.html", context)


def photograph(request: HttpRequest, pk: int) -> HttpResponse:
    if not (jpeg := get_object_or_404(Resident, pk=pk).photograph):
        raise Http404
    return HttpResponse(jpeg, "image/jpeg")


def find(request: HttpRequest, pk: int) -> HttpResponse:
    context, form = _viewed(request, pk, "the search for a resident"), FindForm(request.GET)
    chosen = form.cleaned_data if form.is_valid() else {}
    finding = Finding.after(context["resident"], context["last"], chosen.get("since"))
    sightings = finding.sightings(chosen.get("colour", ""), chosen.get("wheelchair"))
    page = Paginator(sightings, SIGHTINGS_A_PAGE).get_page(request.GET.get("page"))
    exits = Paginator(finding.exits(), EXITS_A_PAGE).get_page(request.GET.get("exits"))
    named = labels([*page, *(passage.track for passage in exits)])
    context |= {
        "form": form,
        "since": finding.since,
        "exits": [(passage, named[passage.track]) for passage in exits],
        "page": page,
        "page_of_exits": exits,
        "sightings": [(track, named[track]) for track in page],
        "gaps": gaps_between(finding.since),
    }
    return render(request, "find.html", context)


def seen_just_now(request: HttpRequest, pk: int) -> HttpResponse:
    resident, form = get_object_or_404(Resident, pk=pk, staff=False), PlaceForm(posted(request))
    name = resident_names()[pk]
    if form.is_valid():
        track = corrections.seen_just_now(resident, form.cleaned_data["place"], signed_in(request))
        offer_undo(request, f"{name} was seen just now: {track.room}.", track)
        return redirect("board")
    return render(request, "seen.html", {"name": name, "places": places(), "form": form})


@require_POST
def snooze(request: HttpRequest, pk: int) -> HttpResponse:
    snooze_subject(get_object_or_404(Resident, pk=pk, staff=False), signed_in(request), "end" not in request.POST)
    return back(request)
