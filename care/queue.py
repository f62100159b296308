"""Hand work to the workers. Nothing is lost if the broker is down: each job is also found again later."""

import logging
from enum import IntEnum

from celery import current_app
from kombu.exceptions import OperationalError

log = logging.getLogger(__name__)

TASK_LIFE_S = 30  # by then a box has sent its batch again


class Priority(IntEnum):
    URGENT = 0
    LIVE = 3
    BACKLOG = 9


def send(task: str, *arguments: object, priority: Priority = Priority.LIVE) -> None:
    try:
        # Without `argsrepr`, Celery copies the start of a look into its logs.
        current_app.send_task(
            f"care.tasks.{task}", arguments, priority=int(priority), expires=TASK_LIFE_S, argsrepr="(...)", retry=False
        )
    except OperationalError as error:
        log.warning("the broker did not take %s: %s", task, error)
