"""For `/health/` and `status`, which must answer even if the database has hung."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

from care.health.account import account
from care.models import Alert, Camera, Resident, Track

PATIENCE_S = 4
NO_DATABASE = "The database is not answering, so no exit can be told."

Answer = dict[str, Any]


def for_a_monitor() -> Answer:
    """It needs no login, so it names nothing."""
    parts = _in_time(lambda: {"database": True} | account().parts) or {"database": False}
    return {"ok": all(parts.values()), **parts}


def site_status() -> Answer:
    """What cannot be known without the database is null."""
    unknown = dict.fromkeys(["cameras", "residents", "tracks", "tracks_named", "open_alerts"])
    dead = {"ok": False, "failing": [NO_DATABASE], "cameras_watching": 0, "workers_working": False}
    return (_in_time(_status) or dead | {"alarm_working": False} | unknown) | {"method": settings.METHOD}


def _status() -> Answer:
    found = account()
    return {
        "ok": not found.failing,
        "failing": [f"{check.name}: {check.words}" for check in found.failing],
        "cameras": Camera.objects.filter(retired=False).count(),
        "cameras_watching": sum(check.good for check in found.checks if check.part == "cameras"),
        "residents": Resident.objects.filter(staff=False).count(),
        "tracks": Track.objects.shown().count(),
        "tracks_named": Track.objects.shown().filter(resident__isnull=False).count(),
        "open_alerts": Alert.objects.open().count(),
        "workers_working": found.parts.get("workers", False),
        "alarm_working": found.parts.get("alarm", False),
    }


def _in_time(read: Callable[[], Answer]) -> Answer | None:
    """No setting of PostgreSQL's or libpq's times out a server that is stopped, so a thread is left to wait for it."""
    if connection.in_atomic_block:  # Another thread would not see this transaction.
        return read()
    answer: Future[Answer] = Future()

    def ask() -> None:
        try:
            answer.set_result(read())
        except Exception as error:  # noqa: BLE001 (it is raised again by `result`)
            answer.set_exception(error)
        finally:
            connection.close()

    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(PATIENCE_S)
    except (TimeoutError, OperationalError, InterfaceError):
        return None
