"""An alert in words. They are found afresh each time, since a name may be revised or erased."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.db.models import Prefetch, prefetch_related_objects
from django.utils import timezone

from care.alerts.escalation import Escalation, escalations
from care.doors.beside import gone_beside, maybe_pushed
from care.models import Alert, Passage, Track
from care.naming.labels import Names, candidates, label, resident_names

Kind = Alert.Kind

# What the board says of a resident whom an open alert is about, the gravest first.
CONCERNS: dict[str, str] = {
    Kind.MISSING: "MISSING",
    Kind.EXIT: "MAY HAVE LEFT",
    Kind.ALONE: "MAY BE OUT ALONE",
    Kind.GARDEN: "NOT BACK FROM THE GARDEN",
    Kind.OVERDUE: "LATE BACK",
    Kind.UNSEEN: "NOT SEEN",
}


@dataclass(frozen=True)
class Notice:
    alert: Alert
    title: str
    detail: str
    tracks: list[Track]
    residents: list[int]  # whom it is about
    company: list[Track] = field(default_factory=list)  # who went, or may have gone, with those who rang
    escalation: Escalation | None = None

    @property
    def pictured(self) -> list[Track]:
        return self.tracks + self.company

    @property
    def concern(self) -> str:
        return CONCERNS.get(self.alert.kind, "")

    @property
    def rank(self) -> int:
        """The gravest is the lowest."""
        return [*CONCERNS, Kind.FAULT].index(self.alert.kind)


def notices(alerts: Iterable[Alert]) -> list[Notice]:
    alerts = list(alerts)
    if not alerts:
        return []
    passages = Passage.objects.select_related("track", "outing").defer("track__template", "track__silhouette")
    prefetch_related_objects(alerts, Prefetch("passages", passages.order_by("pk")))
    prefetch_related_objects([alert for alert in alerts if alert.outing_id], Prefetch("outing__passage", passages))
    names, escalated = resident_names(), escalations(alerts)
    beside = gone_beside([passage for alert in alerts if alert.kind == Kind.EXIT for passage in alert.passages.all()])
    return [replace(_notice(alert, names, beside), escalation=escalated.get(alert.pk)) for alert in alerts]


def concerns(open_notices: Iterable[Notice]) -> dict[int, Notice]:
    """For each resident whom an open alert is about, the gravest."""
    return {id: notice for notice in sorted(open_notices, key=lambda each: -each.rank) for id in notice.residents}


def when(moment: datetime) -> str:
    at = timezone.localtime(moment)
    return f"{at:%H:%M}" if at.date() == timezone.localdate() else f"{at:%H:%M} on {at.day} {at:%b}"


def _notice(alert: Alert, names: Names, beside: dict[Passage, list[Track]]) -> Notice:
    if alert.kind == Kind.FAULT:
        return Notice(alert, "System fault", alert.subject, [], [])
    if alert.at_a_door or alert.resident_id is None:
        return _of_passages(alert, names, beside)
    name, at = names.get(alert.resident_id, "Someone"), when(alert.at)
    companion = alert.outing and alert.outing.companion
    if alert.kind == Kind.MISSING:
        title = f"{name} is missing"
        detail = f"They may have left by {alert.subject} at {at}." if alert.subject else f"Since {at}."
    elif alert.kind == Kind.ALONE:
        title = f"{name} may have gone out alone"
        detail = f"By {alert.subject} at {at}. They are signed out{f' with {companion}' if companion else ''}"
        detail += ", but no companion was seen to leave."
    elif alert.kind == Kind.OVERDUE:
        title, detail = f"{name} is late back", f"Due at {at}." + (f" Out with {companion}." if companion else "")
    else:
        title, detail = f"{name} has not been seen", f"No sighting since {at}."
    leaving = alert.outing.passage if alert.outing else None  # It shows what they went out in.
    return Notice(alert, title, detail, [leaving.track] if leaving else [], [alert.resident_id])


def _of_passages(alert: Alert, names: Names, beside: dict[Passage, list[Track]]) -> Notice:
    passages = alert.passages.all()
    tracks = list(dict.fromkeys(passage.track for passage in passages))
    signed_out = {passage.track for passage in passages if passage.quiet and hasattr(passage, "outing")}
    detail = [f"{'Went out by ' + alert.subject + ' at' if alert.kind == Kind.GARDEN else 'At'} {when(alert.at)}."]
    detail += [f"{_described(track, names)}{', signed out' * (track in signed_out)}." for track in tracks]
    if len(tracks) == 1 and not all(passage.alone for passage in passages):
        detail.append("They may not have been alone.")
    others = list(dict.fromkeys(track for each in passages for track in beside.get(each, []) if track not in tracks))
    pushed = list(dict.fromkeys(track for each in passages if each in beside for track in maybe_pushed(each)))
    detail += [f"Out at the same time: {_described(track, names)}." for track in others]
    detail += [f"Perhaps with them: {_described(track, names)}." for track in pushed]
    if alert.late:
        detail.append("This alert reached the server late.")
    residents = [id for track in tracks + pushed if track not in signed_out for id in candidates(track) if id in names]
    if alert.resident_id and alert.resident_id in names and alert.resident_id not in residents:
        detail.append(f"A carer said that it was {names[alert.resident_id]}.")
        residents.append(alert.resident_id)
    who = "Someone" if len(tracks) < 2 else f"{len(tracks)} people"
    title = f"{who} is not back from the garden" if alert.kind == Kind.GARDEN else f"{who} left by {alert.subject}"
    return Notice(alert, title, " ".join(detail), tracks, residents, pushed + others)


def _described(track: Track, names: Names) -> str:
    return f"{label(track, names)}{', in a wheelchair' * track.wheelchair}"
