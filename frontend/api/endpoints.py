import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_type_hints

import msgspec
from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse

from care import access
from care.alerts.notices import concerns, notices
from care.cameras.status import camera_faults
from care.models import Alert, ApiToken, Outing, Site, Track
from care.naming.labels import Names, label, resident_names
from care.records import audit
from care.records.history import Cursor
from care.records.whereabouts import whereabouts
from frontend.api import shapes
from frontend.forms.searches import HistoryForm, OlderForm

PAGE_SIZE = 200


class FlagField(forms.BooleanField):
    """A checkbox's field takes any text but "false" for true."""

    widget = forms.TextInput

    def to_python(self, value: Any) -> bool:
        word = (value or "false").lower()
        if word not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
            raise forms.ValidationError("Give true or false.")
        return word in ("true", "1", "yes", "on")


class AlertsForm(OlderForm):
    open = FlagField(required=False)


def residents(form: forms.Form) -> shapes.Residents:
    """Every resident. Staff are left out."""
    latest = Outing.objects.order_by("resident_id", "-pk").distinct("resident_id")
    until = {outing.resident_id: outing.ended_at or outing.due_at for outing in latest}
    people = ((each.resident, each.enrolled) for each in whereabouts())
    return shapes.Residents(
        [shapes.Resident(r.pk, r.name, r.room, enrolled, r.may_leave_alone, until.get(r.pk)) for r, enrolled in people]
    )


def last_seen(form: forms.Form) -> shapes.Board:
    """Where each resident was last seen, and which rooms are not watched."""
    names, faults = resident_names(), camera_faults(Site.get())
    left = concerns(notices(Alert.objects.open().filter(kind__in=[Alert.Kind.EXIT, Alert.Kind.MISSING])))
    rows = [
        shapes.LastSeen(
            pk := each.resident.pk, each.resident.name, pk in left, _sighting(each.track, names) if each.track else None
        )
        for each in whereabouts()
    ]
    unwatched = sorted({camera.room for camera, fault in faults.items() if fault})
    return shapes.Board(rows, bool(faults) and not unwatched, unwatched)


def history(form: HistoryForm) -> shapes.History:
    """Sightings, newest first, 200 at a time. A time with no zone is the home's."""
    tracks, names = form.search().page(PAGE_SIZE + 1, form.cleaned_data["before"], named_only=True), resident_names()
    older = str(Cursor.at(tracks[PAGE_SIZE - 1])) if len(tracks) > PAGE_SIZE else None
    return shapes.History([_sighting(track, names) for track in tracks[:PAGE_SIZE]], older)


def alerts(form: AlertsForm) -> shapes.Alerts:
    """Alerts, newest first, 200 at a time."""
    chosen = Alert.objects.open() if form.cleaned_data["open"] else Alert.objects.raised()
    chosen = chosen.filter(pk__lt=before) if (before := form.cleaned_data["before"]) else chosen
    found = [
        msgspec.convert(vars(notice.alert) | vars(notice), shapes.Alert)
        for notice in notices(chosen.order_by("-pk")[: PAGE_SIZE + 1])
    ]
    return shapes.Alerts(found[:PAGE_SIZE], found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None)


def _sighting(track: Track, names: Names) -> shapes.Sighting:
    certainty: Any = str(track.certainty)
    times = track.started_at, track.seen_at
    return shapes.Sighting(track.id, track.room, *times, certainty, track.resident_id, label(track, names))


@dataclass(frozen=True)
class Endpoint:
    answer: Callable[[Any], msgspec.Struct]

    @property
    def form(self) -> type[forms.Form]:
        form: type[forms.Form] = get_type_hints(self.answer)["form"]
        return form

    @property
    def shape(self) -> type[msgspec.Struct]:
        shape: type[msgspec.Struct] = get_type_hints(self.answer)["return"]
        return shape


ENDPOINTS = {answer.__name__.replace("_", "-"): Endpoint(answer) for answer in (residents, last_seen, history, alerts)}


def token_holder(request: HttpRequest) -> ApiToken | None:
    token = re.sub("^bearer +", "", request.headers.get("Authorization", ""), flags=re.IGNORECASE)
    return access.api_token_holder(token)


def no_token() -> HttpResponse:
    error = {"error": "Send a token from the API tokens page, as “Authorization: Bearer TOKEN”."}
    return JsonResponse(error, status=401, headers={"WWW-Authenticate": "Bearer"})


def call(request: HttpRequest, name: str) -> HttpResponse:
    if (holder := token_holder(request)) is None:
        return no_token()
    if holder.door_id:
        return JsonResponse({"error": "A keypad's token can read nothing."}, status=403)
    if request.method != "GET":
        return HttpResponseNotAllowed(["GET"])
    if name not in ENDPOINTS:
        return JsonResponse({"error": f"The endpoints are {', '.join(ENDPOINTS)}."}, status=404)
    form = ENDPOINTS[name].form(request.GET)
    faults = [f"{field}: there is no such parameter." for field in request.GET if field not in form.fields]
    if faults := faults + [f"{field}: {errors[0]}" for field, errors in form.errors.items()]:
        return JsonResponse({"error": " ".join(faults)}, status=400)
    audit.note_view(f"{holder} (API)", f"the {name} endpoint", form.cleaned_data.get("resident"))
    return HttpResponse(msgspec.json.encode(ENDPOINTS[name].answer(form)), "application/json")
