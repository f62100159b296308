"""Disk space set aside, so that PostgreSQL can still commit an exit when something else has filled the disk."""

import os
import shutil
from contextlib import suppress

from reidweb.folders import SiteFolder

RESERVE_BYTES = 200 << 20
NEARLY_FULL_BYTES = 32 << 20


def tend_reserve(site: SiteFolder) -> None:
    reserve, free = site.path / "reserve", shutil.disk_usage(site.path).free
    if free < NEARLY_FULL_BYTES:
        reserve.unlink(missing_ok=True)
    elif free > 2 * RESERVE_BYTES and not reserve.exists():
        with suppress(OSError), reserve.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, RESERVE_BYTES)
