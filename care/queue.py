"""Hand work to the workers. Nothing is lost if the broker is down: each job is also found again later."""

import logging
import time
from enum import IntEnum

from celery import current_app
from kombu.exceptions import OperationalError
from redis import RedisError

log = logging.getLogger(__name__)

TASK_LIFE_S = 30  # by then a box has sent its batch again
SHUN_S = 3  # a broker that hangs would otherwise hold every camera's exits up, one time-out after another

_failed_s = -float("inf")


class Priority(IntEnum):
    URGENT = 0
    LIVE = 3
    BACKLOG = 9


def send(task: str, *arguments: object, priority: Priority = Priority.LIVE) -> None:
    global _failed_s
    if time.monotonic() - _failed_s < SHUN_S:
        return
    try:
        # Without `argsrepr`, Celery copies the start of a look into its logs.
        current_app.send_task(
            f"care.tasks.{task}", arguments, priority=int(priority), expires=TASK_LIFE_S, argsrepr="(...)", retry=False
        )
    except (OperationalError, RedisError) as error:
        _failed_s = time.monotonic()
        log.warning("the broker did not take %s: %s", task, error)
