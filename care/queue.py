"""Hand work to the workers. Nothing is lost if the broker is down: each job is also found again later."""

import logging
import time
from enum import IntEnum
from functools import cache
from uuid import uuid4

from celery import current_app
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

log = logging.getLogger(__name__)

TASK_LIFE_S = 30  # by then a box has sent its batch again
SHUN_S = 3  # a broker that hangs would otherwise hold every camera's exits up, one time-out after another

_failed_s = -float("inf")


class Priority(IntEnum):
    URGENT = 0
    LIVE = 3
    BACKLOG = 9


def send(task: str, *arguments: object, priority: Priority = Priority.LIVE, parcel: bytes | None = None) -> None:
    """A parcel's key becomes the last argument, for `collect`.

    In a task, its bytes would be copied through base64 and JSON, and would stay for as long as no worker came.
    """
    global _failed_s
    if time.monotonic() - _failed_s < SHUN_S:
        return
    try:
        if parcel is not None:
            _broker().set(key := f"parcel:{uuid4().hex}", parcel, ex=TASK_LIFE_S)
            arguments = *arguments, key
        current_app.send_task(f"care.tasks.{task}", arguments, priority=int(priority), expires=TASK_LIFE_S, retry=False)
    except (OperationalError, RedisError) as error:
        _failed_s = time.monotonic()
        log.warning("the broker did not take %s: %s", task, error)


def collect(key: str) -> bytes | None:
    """None if it has expired."""
    parcel = _broker().getdel(key)
    return parcel if isinstance(parcel, bytes) else None


@cache
def _broker() -> Redis:
    return Redis.from_url(settings.BROKER, retry=None, **settings.BROKER_PATIENCE)
