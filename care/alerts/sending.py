"""Send what is due. Each attempt has a thread, and each recipient its own share, so a hung one holds up no other."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from analysis.errors import UserError
from care.alerts import delivering
from care.alerts.transports import TRANSPORTS, web_push
from care.alerts.transports.addresses import trust_the_systems_authorities
from care.alerts.transports.message import Message, SendFailed
from care.alerts.transports.mqtt_availability import Availability
from care.models import Channel, Delivery, Device

log = logging.getLogger(__name__)

AT_ONCE = 4  # to one recipient
PATIENCE_S = 30  # a library's time limit is for each read, so a service that trickles can hold it for ever
MOST_HUNG = 20  # threads given up on one recipient; its messages then wait, and show as overdue
REVIEW_S = 3


class Attempt:
    """Only the network is used in its thread."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery, self._began_s = delivery, time.monotonic()
        self.error: SendFailed | None = SendFailed("It did not answer in time.")
        self._thread = threading.Thread()
        with self._failures_kept():
            self._thread = threading.Thread(target=self._run, args=[_prepared(delivery)], daemon=True)
            self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def over(self) -> bool:
        return not self.running or time.monotonic() - self._began_s > PATIENCE_S

    def _run(self, send: Callable[[], None]) -> None:
        with self._failures_kept():
            send()
            self.error = None

    @contextmanager
    def _failures_kept(self) -> Iterator[None]:
        try:
            yield
        except SendFailed as error:
            self.error = error
        except UserError as error:
            self.error = SendFailed(f"Its address cannot work. {error}")
        except Exception as error:  # Whatever went wrong, nobody was told.
            log.exception("a message could not be sent")
            self.error = SendFailed(f"It could not be sent ({type(error).__name__}).")


class Senders:
    def __init__(self) -> None:
        trust_the_systems_authorities()
        self.attempts: list[Attempt] = []
        self._hung: list[Attempt] = []
        self._rest_until_s: dict[Channel | Device | None, float] = {}  # as a Retry-After asked
        self._availability, self._review_at_s = Availability(), 0.0

    def send_due(self) -> bool:
        """It never waits. Returns whether an attempt has ended."""
        ended = [attempt for attempt in self.attempts if attempt.over]
        for attempt in ended:
            delivering.record(attempt.delivery, error := attempt.error)
            self.attempts.remove(attempt)
            if error and error.retry_after_s:
                self._rest_until_s[attempt.delivery.recipient] = time.monotonic() + error.retry_after_s
        self._hung = [attempt for attempt in (*self._hung, *ended) if attempt.running]
        if time.monotonic() >= self._review_at_s:
            self._review_at_s = time.monotonic() + REVIEW_S
            delivering.retest_channels()
            self._availability.vouch(Channel.objects.filter(kind=Channel.Kind.MQTT).values_list("url", flat=True))
        for delivery in delivering.due():
            if self._has_room(delivery) and delivering.begin(delivery):
                self.attempts.append(Attempt(delivery))
        return bool(ended)

    def _has_room(self, delivery: Delivery) -> bool:
        """One message of an alert at a time, or "resolved" could overtake "raised"."""
        to = delivery.recipient
        alerts = [each.delivery.alert_id for each in self.attempts if each.delivery.recipient == to]
        hung = sum(each.delivery.recipient == to for each in self._hung)
        rested = time.monotonic() >= self._rest_until_s.get(to, 0)
        return rested and hung < MOST_HUNG and len(alerts) < AT_ONCE and delivery.alert_id not in alerts


def _prepared(delivery: Delivery) -> Callable[[], None]:
    message = delivering.message(delivery)
    if delivery.channel:
        return partial(_to_channel, delivery.channel, message)
    assert delivery.device
    return partial(web_push.send, delivery.device.subscription or {}, web_push.signer(), message)


def _to_channel(channel: Channel, message: Message) -> None:
    TRANSPORTS[channel.kind].check(channel.url)  # An earlier version may have stored what the form now refuses.
    TRANSPORTS[channel.kind].send(channel, message)
