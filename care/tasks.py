"""What workers do. Each job imports what it needs, since beat loads this module too."""

import gc
import time
from functools import cache
from typing import TYPE_CHECKING
from uuid import UUID

from celery import Task, shared_task
from celery.signals import before_task_publish, task_prerun, worker_ready
from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

from analysis.exit_rule import Roll
from analysis.methods import load_method
from capture.messages import Batch, decode_upward, encode
from care import bulk, push, queue
from care.doors import arrivals, rulings
from care.models import Camera, Site, Track
from care.naming.labels import label, resident_names
from care.records import retention
from care.residents import guests

if TYPE_CHECKING:
    from care.naming.matching import Matcher

CAMERA_FIELDS = ["room", "presence_only", "colour_pictures"]


@task_prerun.connect
def _drop_dead_connections(**_: object) -> None:
    close_old_connections()


@before_task_publish.connect(sender="care.tasks.pulse")
def _note_when_sent(headers: dict[str, object], **_: object) -> None:
    headers["sent_s"] = time.time()


@worker_ready.connect
def _get_ready(**_: object) -> None:
    queue.send("pulse")  # Beat waits a whole period before its first.


@cache
def _matcher() -> "Matcher":
    from care.naming.matching import Matcher

    matcher = Matcher(load_method(settings.METHOD, settings.PROTOTYPES))
    gc.freeze()  # Or every full collection walks all the libraries' objects, and holds a look up.
    return matcher


@shared_task
def record_batch(camera_id: int, offsets_s: dict[str, float], parcel: str) -> None:
    from care.intake.storing import record

    cameras, data = bulk.load(Camera, CAMERA_FIELDS, "id = %s", camera_id), queue.collect(parcel)
    if cameras and data and isinstance(batch := decode_upward(data), Batch):
        receipt, tracks = record(_matcher(), cameras[0], batch, {UUID(boot): s for boot, s in offsets_s.items()})
        for alert_id in rulings.pending_alerts(track.id for track in tracks):
            judge_exit(alert_id)
        _tell_pages(tracks)
        push.send(push.box_group(camera_id), {"type": "relay", "data": encode(receipt)})


def _tell_pages(tracks: list[Track]) -> None:
    names = resident_names() if any(track.ranking or track.resident_id for track in tracks) else {}
    results = {
        str(track.id): {
            "label": label(track, names),
            "camera": track.camera_id,
            "room": track.room,
            "resident": None if track.hidden else track.resident_id,
            "certainty": track.certainty,
            "seen_s": track.seen_at.timestamp(),
        }
        for track in tracks
    }
    push.send(push.PAGES, {"type": "results", "results": results})


@shared_task
def judge_exit(alert_id: int) -> None:
    _matcher().refresh()
    rulings.judge_exit(alert_id, _matcher().leaver)


@shared_task
def settle() -> None:
    _matcher().refresh()
    if revised := _matcher().settle():
        _tell_pages(revised)


@shared_task(bind=True)
def pulse(task: "Task[[], None]") -> None:
    """Shows pages that beat, the broker and a worker all work."""
    waited_s = time.time() - getattr(task.request, "sent_s", time.time())
    settle()
    arrivals.weigh_arrivals(_in_doubt)
    Site.set(pulse_at=timezone.now(), queue_delay_s=max(waited_s, 0))


def _in_doubt(arrival: Track, roll: Roll) -> list[int]:
    _matcher().refresh()  # Another worker may have stored its looks a moment ago.
    return _matcher().in_doubt(arrival, roll)


@shared_task
def ask() -> None:
    from care.naming import asking

    asking.ask(_matcher())


@shared_task
def clean_up() -> None:
    guests.end_consents()
    _matcher().refresh()
    retention.clean_up(_matcher().needs)


@shared_task
def learn() -> None:
    from care.naming import calibrating, learning, outfit_metric

    learning.learn()
    outfit_metric.adapt(_matcher().method)
    calibrating.calibrate(_matcher().method)
