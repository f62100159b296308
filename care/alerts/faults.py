"""Alerts for faults of the system itself."""

import time
from datetime import timedelta

from django.utils import timezone

from care.health.account import UNCHECKED, Account
from care.models import Alert

START_UP_S = 45  # for cameras and workers to come back after the server has


class FaultWatch:
    def __init__(self) -> None:
        self._began_s = time.monotonic()
        self._noticed_s: dict[str, float] = {}

    def check(self, account: Account) -> bool:
        """Returns whether any alert changed. A fault closes its own alert, but only once it is known to be over."""
        now, now_s, changed = timezone.now(), time.monotonic(), False
        failing = {check.key: check for check in account.failing}
        graces_s = {key: check.rings_after_s for key, check in failing.items() if check.rings_after_s is not None}
        self._noticed_s = {key: self._noticed_s.get(key, now_s) for key in graces_s}
        lasting = Alert.objects.lasting(Alert.Kind.FAULT)
        known = set(lasting.values_list("cause", flat=True))
        if known - failing.keys() and UNCHECKED not in account.parts:
            over = lasting.exclude(cause__in=failing)
            over.filter(resolved_at=None).update(resolved_at=now, outcome=Alert.Outcome.CLEARED)
            changed = bool(over.update(cause=""))
        for key, grace_s in graces_s.items():
            lasted_s = now_s - self._noticed_s[key]
            if key not in known and lasted_s >= grace_s and now_s - self._began_s >= START_UP_S:
                facts = {"subject": failing[key].words[:500], "at": now - timedelta(seconds=lasted_s), "raised_at": now}
                changed |= Alert.objects.get_or_create(cause=key, defaults={"kind": Alert.Kind.FAULT, **facts})[1]
        return changed
