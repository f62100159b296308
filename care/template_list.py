"""A worker's copy of the template list: the recent tracks that a new one is compared with."""

from datetime import datetime, timedelta
from uuid import UUID

import numpy as np
from django.conf import settings
from django.utils import timezone

from analysis.method import Descriptors, Method, Template, TemplateList
from care.blobs import from_blob
from care.models import Track

COMMIT_LAG = timedelta(seconds=10)  # a template may become visible this long after the time that it carries


class RecentTracks:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._entries: dict[UUID, tuple[datetime, Template]] = {}
        self._read_at: datetime | None = None
        self._ids: list[UUID] = []
        self._list: TemplateList | None = None

    def refresh(self) -> None:
        now = timezone.now()
        oldest = now - settings.LOOK_LIFE
        since = self._read_at - COMMIT_LAG if self._read_at else oldest
        recent = Track.objects.filter(template_at__gt=since, template_version=self._method.version)
        stamps = recent.values_list("id", "template_at")
        stale = [id for id, at in stamps if id not in self._entries or self._entries[id][0] != at]
        for id, at, blob, rows in recent.filter(id__in=stale).values_list(
            "id", "template_at", "template", "template_rows"
        ):
            if at and blob:
                self._entries[id] = at, from_blob(blob, rows)
        self._entries = {id: entry for id, entry in self._entries.items() if entry[0] > oldest}
        self._read_at = now
        if stale or len(self._entries) != len(self._ids):
            self._ids = list(self._entries)
            templates = [template for _, template in self._entries.values()]
            self._list = self._method.template_list(templates) if templates else None

    def most_similar(self, track: UUID, descriptors: Descriptors, most: int) -> list[tuple[str, float]]:
        if self._list is None:
            return []
        scores = self._list.similarity(descriptors)
        best = [i for i in np.argsort(-scores)[: most + 1] if self._ids[i] != track]
        return [(str(self._ids[i]), round(float(scores[i]), 3)) for i in best[:most]]
