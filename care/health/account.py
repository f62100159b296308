"""The Health page, `/health/`, `status`, the outside heartbeat and the fault alerts all read this."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError

from care.health import alerting, cameras, server
from care.health.check import Check, Weight
from care.models import Site

log = logging.getLogger(__name__)

GROUPS: dict[str, Callable[[Site], Iterable[Check]]] = {
    "Cameras": cameras.checks,
    "Server": server.checks,
    "Alerts": alerting.checks,
}
UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Account:
    groups: dict[str, list[Check]]

    @property
    def checks(self) -> list[Check]:
        return [check for group in self.groups.values() for check in group]

    @property
    def failing(self) -> list[Check]:
        return [check for check in self.checks if check.failing]

    @property
    def exit_would_be_told(self) -> bool:
        return all(check.weight < Weight.VITAL for check in self.failing)

    @property
    def parts(self) -> dict[str, bool]:
        """For a monitor, so it names nothing."""
        failing = {check.part for check in self.failing}
        return {check.part: check.part not in failing for check in self.checks if check.weight >= Weight.FAULT}


def account() -> Account:
    site = Site.get()
    return Account({title: _checked(title, site) for title in GROUPS})


def _checked(title: str, site: Site) -> list[Check]:
    try:
        return list(GROUPS[title](site))
    except (OperationalError, InterfaceError):  # The database is at fault, and the caller says so.
        raise
    except Exception:
        log.exception("%s could not be checked", title)
        words = f"The server cannot tell whether all is well under {title}. Its log says why."
        return [Check(f"{UNCHECKED} {title}", title, False, words, Weight.VITAL, 30)]
