"""A worker's copy of the template list: the last day's tracks, whichever worker judged them."""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from analysis.method import Claim, Day, Sighting, Template
from care.blobs import from_blob
from care.models import Camera, Track

COMMIT_LAG = timedelta(seconds=10)  # a change may become visible this long after the time that it carries
SWEEP_EVERY = timedelta(seconds=30)


def sighting(track: Track, room: str, template: Template) -> Sighting:
    confirmed = track.resident_id if track.certainty == Track.Certainty.CONFIRMED else None
    times_s = track.started_at.timestamp(), track.seen_at.timestamp()
    return Sighting(track.id, template, track.camera_id, room, *times_s, confirmed, track.denied)


class TemplateList:
    def __init__(self, day: Day, version: str) -> None:
        self.day, self._version = day, version
        self.rooms: dict[int, str] = {}
        self._stamps: dict[UUID, datetime | None] = {}
        self._read_at: datetime | None = None
        self._swept_at = timezone.now()

    def refresh(self) -> None:
        now = timezone.now()
        self.rooms = dict(Camera.objects.values_list("id", "room"))
        listed = Track.objects.filter(template_version=self._version, template_at__gt=now - settings.LOOK_LIFE)
        recent = listed.filter(template_at__gt=self._read_at - COMMIT_LAG) if self._read_at else listed
        stale = [id for id, at in recent.values_list("id", "template_at") if self._stamps.get(id) != at]
        for track in listed.filter(id__in=stale).defer("silhouette").iterator(200):
            template = from_blob(track.template or b"", track.template_rows)
            self.day.put(sighting(track, self.rooms.get(track.camera_id, ""), template), Claim(**track.claim))
            self._stamps[track.id] = track.template_at
        if now - self._swept_at > SWEEP_EVERY:
            for id in self._stamps.keys() - set(listed.values_list("id", flat=True)):
                self.day.drop(id)
                del self._stamps[id]
            self._swept_at = now
        self._read_at = now

    def judged_here(self, track: Track) -> None:
        """Should the transaction fail, the stamp will not match the database's, and the track is read again."""
        self._stamps[track.id] = track.template_at
