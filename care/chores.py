"""Slow jobs. They have a process of their own, since a worker that is busy with one judges no exit."""

import logging
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from analysis.methods import load_method
from care.models import Upload
from care.residents.erasure import finish_erasures

log = logging.getLogger(__name__)

LOOK_EVERY_S, AFTER_A_FAILURE_S = 2, 60


def run_chores() -> None:
    threading.Thread(target=_repeat, args=[_read_uploads], daemon=True).start()
    _repeat(finish_erasures)


def _repeat(job: Callable[[], None]) -> None:
    while True:
        try:
            connection.close_if_unusable_or_obsolete()
            job()
        except Exception:  # It is found again, and tried again.
            log.exception("%s failed", job.__name__)
            connection.close()
            time.sleep(AFTER_A_FAILURE_S)
        time.sleep(LOOK_EVERY_S)


def _read_uploads() -> None:
    if Upload.objects.filter(archive__isnull=False).exists():  # Or it would load the detector, for nothing.
        from care.naming.outfit_metric import use_site_metric
        from care.residents.enrolment_recordings import read_uploads

        use_site_metric(method := load_method(settings.METHOD, settings.PROTOTYPES))
        read_uploads(method)
