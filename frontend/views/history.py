from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from care.labels import labels
from care.models import Track
from frontend.forms import HistoryFilter

PAGE_SIZE = 50


def history(request: HttpRequest) -> HttpResponse:
    form = HistoryFilter(request.GET)
    tracks = Track.objects.select_related("camera").defer("template", "silhouette").order_by("-started_at", "-id")
    if form.is_valid():
        chosen = {field: value for field, value in form.cleaned_data.items() if value}
        # Paging from a row, not by an offset, costs the same on the last page as on the first.
        if last := chosen.pop("before", None):
            tracks = tracks.filter(
                Q(started_at__lt=last.started_at) | Q(id__lt=last.id), started_at__lte=last.started_at
            )
        rows = list(tracks.filter(**chosen)[: PAGE_SIZE + 1])
    else:
        rows = []
    older = rows[PAGE_SIZE - 1].id if len(rows) > PAGE_SIZE else None
    return render(request, "history.html", {"form": form, "sightings": labels(rows[:PAGE_SIZE]), "older": older})
