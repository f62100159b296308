"""An alert in words. They are found afresh each time, since a name may be revised or erased."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Prefetch, prefetch_related_objects
from django.utils import timezone

from care.models import Alert, Passage, Track
from care.naming.labels import Names, candidates, label, resident_names


@dataclass(frozen=True)
class Notice:
    alert: Alert
    title: str
    detail: str
    tracks: list[Track]
    residents: list[int]  # who may have left, or is not seen


def notices(alerts: Iterable[Alert]) -> list[Notice]:
    alerts = list(alerts)
    if not alerts:
        return []
    passages = Passage.objects.select_related("track").defer("track__template", "track__silhouette").order_by("pk")
    prefetch_related_objects(alerts, Prefetch("passages", passages))
    names = resident_names()
    return [_notice(alert, names) for alert in alerts]


def _notice(alert: Alert, names: Names) -> Notice:
    at = timezone.localtime(alert.at)
    when = f"{at:%H:%M}" if at.date() == timezone.localdate() else f"{at:%H:%M} on {at.day} {at:%b}"
    if alert.kind == Alert.Kind.FAULT:
        return Notice(alert, "System fault", alert.subject, [], [])
    if alert.resident_id:
        title = f"{names.get(alert.resident_id, 'Someone')} has not been seen"
        return Notice(alert, title, f"No sighting since {when}.", [], [alert.resident_id])
    passages = alert.passages.all()
    tracks = list(dict.fromkeys(passage.track for passage in passages))
    detail = [f"At {when}.", *(f"{label(track, names)}." for track in tracks)]
    if len(tracks) == 1 and not all(passage.alone for passage in passages):
        detail.append("They may not have been alone.")
    if alert.late:
        detail.append("This alert reached the server late.")
    residents = [id for track in tracks for id in candidates(track) if id in names]
    who = "Someone" if len(tracks) < 2 else f"{len(tracks)} people"
    return Notice(alert, f"{who} left by {alert.subject}", " ".join(detail), tracks, residents)


def concerns(open_notices: Iterable[Notice]) -> dict[int, str]:
    """For each resident whom an open alert is about, its kind. An exit comes before not being seen."""
    exits_last = sorted(open_notices, key=lambda notice: notice.alert.kind == Alert.Kind.EXIT)
    return {id: notice.alert.kind for notice in exits_last for id in notice.residents}
