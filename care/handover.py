"""What a restored database takes over from the one that it replaces, so that nothing open is dropped in silence.

The old one is read with plain SQL, since it may be of an earlier version.
"""

from dataclasses import dataclass, field
from typing import Any

import psycopg
from django.db import connection, transaction
from django.utils import timezone
from psycopg.rows import dict_row

from care.alerts.notices import when
from care.health.losses import CARRIED_OVER
from care.models import Alert, Device, Outing, Passage, Resident, Site, Track
from care.records import audit

Row = dict[str, Any]

# The alarm finds faults, and residents who are not seen, again by itself.
OPEN = """SELECT id, kind, at, raised_at, subject, note, resident_id FROM care_alert
WHERE resolved_at IS NULL AND NOT cancelled AND (kind NOT IN ('fault', 'unseen') OR kind = 'fault' AND cause = '')"""
PASSAGES = f"""SELECT alert_id, boot, sequence, track_id, at, alone FROM care_passage
WHERE alert_id IN (SELECT id FROM ({OPEN}) open)"""
TRACKS = f"""SELECT id, room, started_at, seen_at, certainty, resident_id, ranking, hidden, silhouette, top, bottom
FROM care_track WHERE id IN (SELECT track_id FROM ({PASSAGES}) passages)"""
RESOLVED = "SELECT id, at, resolved_at, outcome, cancelled FROM care_alert WHERE resolved_at IS NOT NULL OR cancelled"
OUTINGS = """SELECT id, resident_id, companion, place, signed_out_at, leave_by, due_at, left_at, ended_at, still_out_at
FROM care_outing ORDER BY ended_at NULLS LAST"""
OFF_DUTY = "SELECT key FROM care_device WHERE on_duty_until IS NULL"
NUMBERED = """SELECT table_name, pg_sequence_last_value(pg_get_serial_sequence(table_name, 'id')) used
FROM information_schema.columns WHERE table_schema = 'public' AND column_name = 'id' AND is_identity = 'YES'"""
UNREADABLE = "A backup was restored over a damaged database, whose open alerts are lost. Check where everyone is."


@dataclass
class Unfinished:
    alerts: list[Row] = field(default_factory=list)
    passages: list[Row] = field(default_factory=list)
    tracks: list[Row] = field(default_factory=list)
    resolved: list[Row] = field(default_factory=list)
    outings: list[Row] = field(default_factory=list)
    off_duty: list[Row] = field(default_factory=list)
    residents: list[Row] = field(default_factory=list)
    numbered: list[Row] = field(default_factory=list)
    unreadable: bool = False


def read(url: str) -> Unfinished:
    queries = OPEN, PASSAGES, TRACKS, RESOLVED, OUTINGS, OFF_DUTY, "SELECT id, name FROM care_resident", NUMBERED
    unfinished = Unfinished()
    with psycopg.connect(url, autocommit=True, row_factory=dict_row) as old:
        for name, query in zip(vars(unfinished), queries, strict=False):
            try:
                setattr(unfinished, name, old.execute(query).fetchall())
            except psycopg.Error:
                unfinished.unreadable |= query == OPEN
    return unfinished


def settle_in() -> None:
    """Workers find changes by transaction id, and those in a backup may be another server's."""
    Track.objects.filter(listed_in__isnull=False).update(listed_in=0)
    Passage.objects.update(listed_in=0)
    Site.gallery_changed()
    connection.cursor().execute("ANALYZE")


@transaction.atomic
def take_over(old: Unfinished) -> str:
    """Returns what it did, in words."""
    with connection.cursor() as cursor:  # Other systems and boxes still hold the old ids, so none is given out again.
        cursor.execute(NUMBERED)
        used = {table: last or 0 for table, last in cursor.fetchall()}
        for table, last in (row.values() for row in old.numbered):
            if table in used and (last or 0) > used[table]:
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
    Device.objects.filter(key__in=[row["key"] for row in old.off_duty]).update(on_duty_until=None)
    still_open = set(Alert.objects.filter(resolved_at=None, cancelled=False).values_list("id", "at"))
    for row in old.resolved:
        if (row["id"], row["at"]) in still_open:
            Alert.objects.filter(pk=row["id"]).update(**row, finished=True)
    names = {row["id"]: row["name"] for row in old.residents}
    same = {id for id, name in Resident.objects.values_list("id", "name") if names.get(id) == name}
    _carry_outings([row for row in old.outings if row["resident_id"] in same])
    Track.objects.bulk_create([_track(row, same) for row in old.tracks], ignore_conflicts=True)
    for row in old.alerts:
        alert = _alert(row, names, same)
        door = {"alert_id": alert.pk, "door_name": alert.subject[:80], "garden": alert.kind == Alert.Kind.GARDEN}
        theirs = [Passage(**each | door) for each in old.passages if each["alert_id"] == row["id"]]
        Passage.objects.bulk_create(theirs, ignore_conflicts=True)
    words = f"Open alerts that were carried over: {len(old.alerts)}." if old.alerts else ""
    if old.unreadable:
        now, words = timezone.now(), UNREADABLE
        Alert.objects.create(kind=Alert.Kind.FAULT, subject=words, at=now, raised_at=now)
    audit.note(audit.COMMAND_LINE, "Restored a backup", detail=words)
    return words


def _carry_outings(rows: list[Row]) -> None:
    """Those that have ended come first, since a resident has only one that is open."""
    for row in rows:
        facts = {name: value for name, value in row.items() if name != "id"}
        if row["ended_at"]:
            Outing.objects.open().filter(pk=row["id"], resident=row["resident_id"]).update(**facts, asked_at=None)
        else:
            Outing.objects.update_or_create(resident_id=row["resident_id"], ended_at=None, defaults=facts)


def _track(row: Row, same: set[int]) -> Track:
    """The backup may give a resident's number to someone else."""
    track = Track(**row, ended=True)
    if {track.resident_id, *(id for id, _ in track.ranking[:2])} - {None, *same}:
        track.certainty, track.resident_id, track.ranking = Track.Certainty.UNIDENTIFIED, None, []
    track.ranking = track.ranking[:2]
    return track


def _alert(row: Row, names: dict[int, str], same: set[int]) -> Alert:
    """It rings again, as unclaimed: whoever claimed it has been logged out."""
    alert = Alert(**row)
    if known := Alert.objects.filter(pk=alert.pk).first():
        if known.at == alert.at:
            return known
        alert.pk = None
    if alert.resident_id not in same:
        if not alert.at_a_door and alert.kind != Alert.Kind.FAULT:
            about = f"{alert.get_kind_display()}: {names.get(alert.resident_id or 0, 'someone')}, {when(alert.at)}"
            alert.kind, alert.subject = Alert.Kind.FAULT, f"{CARRIED_OVER} {about}."
        alert.resident_id = None
    elif alert.kind in (Alert.Kind.OVERDUE, Alert.Kind.ALONE):  # Or the alarm would raise it a second time.
        alert.outing = Outing.objects.open().filter(resident=alert.resident_id).first()
    alert.save()
    return alert
