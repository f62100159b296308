from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from care.cameras.gaps import gaps_between
from care.naming.labels import labels
from care.records import audit
from care.records.history import Cursor
from frontend.access import signed_in
from frontend.downloads import csv_download
from frontend.forms.searches import HistoryForm

PAGE_SIZE = 50


def history(request: HttpRequest) -> HttpResponse:
    form = HistoryForm(request.GET).with_rooms()
    if not form.is_valid():
        return render(request, "history.html", {"form": form})
    search, before = form.search(), form.cleaned_data["before"]
    audit.note_view(signed_in(request), "the history", search.resident)
    tracks = search.page(PAGE_SIZE + 1, before)
    older = Cursor.at(tracks[PAGE_SIZE - 1]) if len(tracks) > PAGE_SIZE else None
    since, until = older.started_at if older else search.since, before.started_at if before else search.until
    rows = [(track.started_at, track, label, None) for track, label in labels(tracks[:PAGE_SIZE]).items()]
    gaps = [(gap.until, None, "", gap) for gap in gaps_between(since, until, search.room)]
    context = {"rows": sorted([*rows, *gaps], key=lambda row: row[0], reverse=True), "older": older and str(older)}
    return render(request, "history.html", {"form": form, "found": bool(tracks), **context})


def history_csv(request: HttpRequest) -> HttpResponseBase:
    form = HistoryForm(request.GET)
    if not form.is_valid():
        return history(request)
    search = form.search()
    audit.note(signed_in(request), "Exported the history", search.resident, form.limits())
    return csv_download("sightings", search.csv())
