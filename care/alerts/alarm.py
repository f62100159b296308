"""The alarm process. It needs only PostgreSQL, so phones still ring when the broker and the workers are dead."""

import logging
import time
from collections.abc import Callable

from django.db import close_old_connections

from care import push
from care.alerts.announcing import announce
from care.alerts.faults import FaultWatch
from care.alerts.sending import Senders
from care.alerts.unseen import check_unseen
from care.doors.companions import check_companions
from care.doors.gardens import check_gardens
from care.doors.lingering import check_lingering
from care.doors.returns import check_outings
from care.health.account import account
from care.health.outside import OutsideHeartbeat
from care.models import Site

log = logging.getLogger(__name__)

ROUND_S = 0.3


class Alarm:
    def __init__(self) -> None:
        self._faults, self._heartbeat = FaultWatch(), OutsideHeartbeat()
        self._jobs: dict[Callable[[], bool | None], float] = {
            self._watch_health: 3,
            check_outings: 3,
            check_companions: 2,
            check_gardens: 2,
            check_lingering: 1,
            check_unseen: 10,
            announce: 0,
            Senders().send_due: 0,
            self._show_life: 5,
        }
        self._due_s = dict.fromkeys(self._jobs, 0.0)

    def run(self) -> None:
        while True:
            self.go_round()
            time.sleep(ROUND_S)

    def go_round(self) -> None:
        for job, every_s in self._jobs.items():
            if time.monotonic() >= self._due_s[job]:
                self._due_s[job] = time.monotonic() + every_s
                try:
                    if job():
                        push.changed()
                except Exception:  # One job's fault must not silence the others.
                    log.exception("%s failed", job.__name__)
                    close_old_connections()
                    self._due_s[job] = time.monotonic() + 2
                    self._due_s[self._show_life] = time.monotonic() + 5

    def _watch_health(self) -> bool:
        changed = self._faults.check(found := account())
        if found.exit_would_be_told:
            self._heartbeat.beat()
        return changed

    def _show_life(self) -> None:
        Site.stamp("alarm_at")
