"""Take back what is held on one resident."""

from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from care import push, queue
from care.models import Alert, Description, Look, Outing, Resident, Site, Template, Track, Upload
from care.naming.labels import candidates
from care.records import audit, traces
from care.records.retention import forget_measurements


def withdraw(resident: Resident, by: audit.Actor) -> None:
    """Erase their templates, and the measurements of every sighting that may be of them. The history stays."""
    with transaction.atomic():
        _erase_biometrics(resident)
        Resident.objects.filter(pk=resident.pk).update(basis="", given_by="", review_on=None)
        audit.note(by, "Withdrew the authority, and erased the measurements", resident)
    push.changed()


def erase(resident: Resident, by: audit.Actor) -> None:
    """Their sightings stay as blank rows, so that a late message cannot bring one back."""
    with transaction.atomic():
        _erase_biometrics(resident)
        Alert.objects.filter(passages__track__resident=resident).update(note="")
        # Other people may have left with them, so these alerts stay.
        resident.alerts.filter(kind__in=[Alert.Kind.EXIT, Alert.Kind.GARDEN]).update(resident=None, note="")
        blank: dict[str, object] = {
            "certainty": Track.Certainty.UNIDENTIFIED,
            "confirmed_by": None,
            "undo": None,
            "ranking": [],
        }
        resident.tracks.update(**blank, resident=None, hidden=True, evidence={}, room="")
        for track in Track.objects.filter(denied__contains=[resident.pk]).only("denied"):
            Track.objects.filter(pk=track.pk).update(denied=[id for id in track.denied if id != resident.pk])
        traces.forget(resident)
        audit.note(by, f"Erased all that was held on resident number {resident.pk}")
        resident.delete()
    push.changed()


def _erase_biometrics(resident: Resident) -> None:
    doubtful = Track.objects.filter(certainty=Track.Certainty.MIGHT_BE, ranking__contains=[[resident.pk]])
    ids = [track.id for track in doubtful.only("certainty", "ranking") if resident.pk in candidates(track)]
    # An occupant's unnamed tracks would still summarise them.
    occupants = resident.tracks.exclude(occupant=None).values("occupant")
    theirs = Q(resident=resident) | Q(id__in=ids) | Q(occupant__in=occupants, resident=None)
    tracks = Track.objects.filter(id__in=_locked(Track.objects.filter(theirs)))
    tracks.update(erased=True, silhouette=None, best_look=None, top="", bottom="")
    tracks.filter(resident=None).update(certainty=Track.Certainty.UNIDENTIFIED, ranking=[], evidence={}, undo=None)
    forget_measurements(tracks)
    with connection.cursor() as cursor:  # A score says how like them someone was.
        others = "jsonb_path_query_array(ranking, 'strict $[*] ? (@[0] != $id)', jsonb_build_object('id', %s::int))"
        update = (
            f"UPDATE care_track SET ranking = {others} WHERE ranking @> jsonb_build_array(jsonb_build_array(%s::int))"
        )
        cursor.execute(update, [resident.pk] * 2)
    # So do the evidence for a name that a carer took away, and what Undo would put back.
    corrected = Q(undo__resident_id=resident.pk) | Q(undo__ranking__contains=[[resident.pk]])
    Track.objects.filter(corrected | Q(denied__contains=[resident.pk])).update(undo=None, evidence={})
    Track.objects.filter(claim__person=resident.pk).update(claim={}, evidence={})
    resident.templates.all().delete()
    Upload.objects.filter(resident=resident).delete()
    Site.set(outfit_metric=None, scrub_wanted=True)  # The metric may have learned from them.
    Site.gallery_changed()
    transaction.on_commit(lambda: queue.send("clean_up", priority=queue.Priority.BACKLOG))


def _locked(tracks: QuerySet[Track]) -> list[UUID]:
    return list(tracks.order_by("id").select_for_update(no_key=True).values_list("id", flat=True))


def scrub_if_wanted() -> None:
    """PostgreSQL leaves deleted rows in its files and its log until they are rewritten."""
    if not Site.objects.filter(scrub_wanted=True).update(scrub_wanted=False):
        return
    try:
        with connection.cursor() as cursor:
            cursor.execute("SET lock_timeout = '1s'")  # Pages and alerts would queue behind a waiting lock.
            for model in (Template, Description, Upload, Resident, Site, Look, Track, Outing, Alert):
                cursor.execute(f"VACUUM FULL {model._meta.db_table}")
            cursor.execute("SELECT current_setting('is_superuser')::bool")
            for statement in ("SELECT pg_switch_wal()", "CHECKPOINT") * 2 if cursor.fetchone()[0] else ():
                cursor.execute(statement)
    except BaseException:
        Site.set(scrub_wanted=True)
        raise
    finally:
        connection.close()
