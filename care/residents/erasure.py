"""Take back what is held on one resident.

It goes in small steps, each its own transaction, so that no worker waits long for a row. The first few are taken at
once. The chores process takes any others, and then rewrites the database's files.
"""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from care import UserError, push, rewriting
from care.models import Alert, Erasure, Question, Resident, Site, Track, Upload
from care.naming.labels import candidates
from care.records import audit, traces
from care.records.retention import forget_measurements

TRACKS_IN_A_STEP = 100
STEPS_AT_ONCE = 20
SPARE_DISK_BYTES = 256 << 20

Tracks = QuerySet[Track]


def withdraw(resident: Resident, by: audit.Actor) -> None:
    """Erase their templates, and the measurements of every sighting that may be of them. The history stays."""
    _begin(resident, by, everything=False)


def erase(resident: Resident, by: audit.Actor) -> None:
    """Their sightings stay as blank rows, so that a late message cannot bring one back."""
    _begin(resident, by, everything=True)


def finish_erasures() -> None:
    """Every step is looked at again, for a sighting that a worker was naming just as its resident was erased."""
    if not (waiting := list(Erasure.objects.unfinished())):
        return
    these = Erasure.objects.filter(pk__in=[erasure.pk for erasure in waiting])
    try:
        for erasure in waiting:
            for step in _steps(erasure):
                step()
        push.changed()
        _rewrite_files()
    except Exception as error:
        these.update(error=str(error) if isinstance(error, UserError) else "It failed, and chores.log says where.")
        raise
    with transaction.atomic():
        these.update(finished_at=timezone.now(), error="")
        for erasure in waiting:
            audit.note(erasure.by, f"{erasure} is complete", Resident.objects.filter(pk=erasure.number or 0).first())
    push.changed()


def _begin(resident: Resident, by: audit.Actor, everything: bool) -> None:
    with transaction.atomic():
        erasure = Erasure.objects.create(number=resident.pk, everything=everything, by=str(by))
        if not everything:
            audit.note(by, "Withdrew the authority, and erased the measurements", resident)
        Resident.objects.filter(pk=resident.pk).update(basis="", given_by="", review_on=None)
        resident.templates.all().delete()
        resident.answers.all().delete()
        Upload.objects.filter(resident=resident).delete()
        _relearn()
    for step in islice(_steps(erasure), STEPS_AT_ONCE):
        step()
    push.changed()


def _steps(erasure: Erasure) -> Iterator[Callable[[], None]]:
    """Those that are left. Each finds its tracks by something that only a later one clears."""
    if (id := erasure.number) is None:
        return
    tracks = Track.objects.all()
    if not erasure.everything and Resident.objects.filter(pk=id).exclude(basis="").exists():
        tracks = tracks.filter(started_at__lt=erasure.asked_at)  # They have given their authority again.
    named, ranked = tracks.filter(resident=id), tracks.filter(ranking__contains=[[id]])
    doubtful = ranked.filter(certainty=Track.Certainty.MIGHT_BE).only("certainty", "ranking", "resident")
    # An occupant's unnamed tracks would still summarise them.
    linked = tracks.filter(resident=None, occupant__in=named.exclude(occupant=None).values("occupant"))
    maybe = tracks.filter(id__in=[track.id for track in doubtful if id in candidates(track)])
    for theirs in (maybe, linked, named.filter(erased=False)):
        yield from _in_steps(_erase_measurements, theirs)
    if erasure.everything:
        yield from _in_steps(_blank, named)
        yield partial(_remove, erasure)
    mentioned = Q(denied__contains=[id]) if erasure.everything else Q(denied__contains=[id]) & ~Q(evidence={})
    mentioned |= Q(ranking__contains=[[id]]) | Q(claim__person=id) | _undoes_to(id)
    yield from _in_steps(partial(_forget_likeness, erasure), tracks.filter(mentioned))
    yield _relearn


def _in_steps(change: Callable[[Tracks], None], tracks: Tracks) -> Iterator[Callable[[], None]]:
    ids = list(tracks.order_by("-started_at").values_list("id", flat=True))
    for start in range(0, len(ids), TRACKS_IN_A_STEP):
        yield partial(_step, change, tracks.filter(id__in=ids[start : start + TRACKS_IN_A_STEP]))


@transaction.atomic
def _step(change: Callable[[Tracks], None], tracks: Tracks) -> None:
    """They are locked in the order that workers use. One that has been renamed since it was found drops out."""
    locked = tracks.order_by("id").select_for_update(no_key=True).values_list("id", flat=True)
    change(Track.objects.filter(id__in=list(locked)))


def _erase_measurements(tracks: Tracks) -> None:
    tracks.update(erased=True, silhouette=None, best_look=None, top="", bottom="")
    tracks.filter(resident=None).update(certainty=Track.Certainty.UNIDENTIFIED, ranking=[], evidence={}, undo=None)
    forget_measurements(tracks)


def _blank(tracks: Tracks) -> None:
    Alert.objects.filter(passages__track__in=tracks).update(note="")
    tracks.update(certainty=Track.Certainty.UNIDENTIFIED, confirmed_by=None, undo=None, ranking=[], evidence={})
    tracks.update(resident=None, hidden=True, room="")


@transaction.atomic
def _remove(erasure: Erasure) -> None:
    for resident in Resident.objects.filter(pk=erasure.number or 0).select_for_update(no_key=True):
        traces.forget(resident)
        for change in (_erase_measurements, _blank):  # of any that was named a moment ago
            _step(change, resident.tracks.all())
        # Other people may have left with them, so these alerts stay.
        resident.alerts.filter(kind__in=[Alert.Kind.EXIT, Alert.Kind.GARDEN]).update(resident=None, note="")
        audit.note(erasure.by, f"Erased all that was held on resident number {resident.pk}")
        resident.delete()
        Site.gallery_changed()


def _undoes_to(id: int) -> Q:
    return Q(undo__resident_id=id) | Q(undo__ranking__contains=[[id]])


def _forget_likeness(erasure: Erasure, tracks: Tracks) -> None:
    """A score says how like them someone was. So do the evidence for a name taken away, and what Undo puts back."""

    def without(column: str, part: str) -> RawSQL:
        others = f"'strict $[*] ? ({part} != $id)', jsonb_build_object('id', %s::bigint)"
        return RawSQL(f"jsonb_path_query_array({column}, {others})", [id])

    id = erasure.number or 0
    tracks.filter(_undoes_to(id) | Q(denied__contains=[id])).update(undo=None, evidence={})
    tracks.filter(claim__person=id).update(claim={}, evidence={})
    denied = {"denied": without("denied", "@")} if erasure.everything else {}
    tracks.update(ranking=without("ranking", "@[0]"), **denied)


def _relearn() -> None:
    Question.objects.all().delete()  # They say who is like whom. A worker writes them afresh.
    Site.set(outfit_metric=None)  # It may have learned from them.
    Site.gallery_changed()


def _rewrite_files() -> None:
    tables = sorted(connection.introspection.django_table_names(only_existing=True, include_views=False))
    needed = rewriting.room_needed(connection.connection, tables) + SPARE_DISK_BYTES
    if settings.EMBEDDED_DATABASE and shutil.disk_usage(settings.SITE_FOLDER).free < needed:
        raise UserError(f"It needs {needed / 1e9:.1f} GB free on the server's disk.")
    rewriting.rewrite(connection.connection, tables)
