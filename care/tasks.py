from functools import cache
from typing import TYPE_CHECKING
from uuid import UUID

from celery import shared_task
from celery.signals import task_prerun
from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

from analysis.methods import load_method
from capture.messages import Batch, decode_upward, encode
from care import push, retention
from care.labels import labels
from care.models import Camera, Site

if TYPE_CHECKING:
    from care.matching import Matcher


@task_prerun.connect
def _drop_dead_connections(**_: object) -> None:
    close_old_connections()


@cache
def _matcher() -> "Matcher":
    from care.matching import Matcher

    return Matcher(load_method(settings.METHOD, settings.PROTOTYPES))


@shared_task
def record_batch(camera_id: int, data: bytes, offsets_s: dict[str, float]) -> None:
    from care.recording import record  # The web server and beat import this module too, and need no OpenCV.

    camera, batch = Camera.objects.filter(pk=camera_id).first(), decode_upward(data)
    if camera and isinstance(batch, Batch):
        receipt, decided = record(_matcher(), camera, batch, {UUID(boot): s for boot, s in offsets_s.items()})
        results = {str(track.id): label for track, label in labels(decided).items()}
        push.send(push.PAGES, {"type": "changed", "camera": camera_id, "results": results})
        push.send(push.box_group(camera_id), {"type": "relay", "data": encode(receipt)})


@shared_task
def pulse() -> None:
    """Shows pages that beat, the broker and a worker all work."""
    _matcher().refresh()
    if _matcher().settle():
        push.changed()
    Site.set(pulse_at=timezone.now())


@shared_task
def clean_up() -> None:
    retention.clean_up()


@shared_task
def learn() -> None:
    from care import learning, outfit_metric

    learning.learn()
    outfit_metric.adapt(_matcher().method)
