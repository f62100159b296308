"""The outside heartbeat. A server that cannot tell anyone of an exit cannot tell them that either, but by silence."""

import logging
import math
import threading
import time
from datetime import timedelta

import requests
from django.db import Error as DatabaseFault
from django.db import connection

from care.health.check import Check, Weight
from care.models import Site
from care.models.site import recent

log = logging.getLogger(__name__)

EVERY_S = 60
OVERDUE = timedelta(seconds=2.5 * EVERY_S)


class OutsideHeartbeat:
    def __init__(self) -> None:
        self._sent_s = -math.inf
        self.sending: threading.Thread | None = None

    def beat(self) -> None:
        """It may be called as often as all is well."""
        busy = self.sending and self.sending.is_alive()
        if time.monotonic() - self._sent_s >= EVERY_S and not busy and (url := Site.get().heartbeat_url):
            self._sent_s, self.sending = time.monotonic(), threading.Thread(target=_fetch, args=[url], daemon=True)
            self.sending.start()


def _fetch(url: str) -> None:
    try:
        with requests.get(url, timeout=10, stream=True) as response:
            response.raise_for_status()
        Site.stamp("heartbeat_at")
    except (OSError, ValueError, DatabaseFault) as error:  # Its words would quote the address, which is a secret.
        log.warning("the outside heartbeat was not taken: %s", type(error).__name__)
    finally:
        connection.close()


def check(site: Site) -> Check:
    """Only advice, since the outside service itself says when it stops."""
    good = bool(site.heartbeat_url) and recent(site.heartbeat_at, OVERDUE)
    if not site.heartbeat_url:
        words = "There is none, so nobody is told if this server stops. A manager can add one under Settings."
    elif good:
        words = "The outside service is taking it."
    else:
        words = "The outside service has not taken one lately. None is sent while an exit could go untold."
    return Check("heartbeat", "Outside heartbeat", good, words, Weight.ADVICE)
