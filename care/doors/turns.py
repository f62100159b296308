"""Rulings, outings and outcomes read and change each other's rows, so they take turns."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from care import bulk

LOCK = int.from_bytes(b"doors")  # any number that no other advisory lock uses


@contextmanager
def in_turn() -> Iterator[None]:
    """A transaction. Each is brief, and there are a few a minute. Ingest takes no turn, so an exit never waits."""
    with transaction.atomic():
        bulk.rows("SELECT 1 FROM pg_advisory_xact_lock(%s)", LOCK)
        yield
