"""Keep TOPIC/availability "online" while alerts are being sent, so that a subscriber can tell silence from safety."""

import logging
import threading
import time
from collections.abc import Iterable

from analysis.errors import UserError
from care.alerts.transports.message import SendFailed
from care.alerts.transports.mqtt import Link, Version

log = logging.getLogger(__name__)

VOUCHED_FOR_S = 20  # an alarm that hangs must go offline, although its threads live
REPEAT_S = 30  # the will of an earlier connection may come after this one's word
RECONNECT_S = 5


class Availability:
    def __init__(self) -> None:
        self._until_s: dict[str, float] = {}
        self._threads: dict[str, threading.Thread] = {}

    def vouch(self, urls: Iterable[str]) -> None:
        """For these addresses and no others. It must be called again and again."""
        self._until_s = dict.fromkeys(urls, time.monotonic() + VOUCHED_FOR_S)
        self._threads = {url: thread for url, thread in self._threads.items() if thread.is_alive()}
        for url in self._until_s.keys() - self._threads.keys():
            self._threads[url] = threading.Thread(target=self._keep, args=[url], daemon=True)
            self._threads[url].start()

    def _wanted(self, url: str) -> bool:
        return time.monotonic() < self._until_s.get(url, 0)

    def _keep(self, url: str) -> None:
        while self._wanted(url):
            try:
                self._stay_online(url)
            except (SendFailed, UserError) as error:  # Its messages fail too, and that is shown.
                log.debug("no availability: %s", error)
            time.sleep(RECONNECT_S)

    def _stay_online(self, url: str) -> None:
        link, said_s = Link(url, Version.MQTTv311), -float("inf")
        link.client.will_set(topic := f"{link.topic}/availability", b"offline", 1, retain=True)
        with link.connected():
            while self._wanted(url) and link.holds(0.5):
                if time.monotonic() - said_s > REPEAT_S:
                    said_s = time.monotonic()
                    link.publish(topic, b"online", retain=True)
