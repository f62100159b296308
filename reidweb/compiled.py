"""numba's files of compiled loops. It does not wait for the disk, and fails for good on one that a power cut spoilt."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from reidweb.folders import say_set_aside

# They lie beside the source, or in the user's cache where that cannot be written to.
FOLDERS = (
    *(Path(__file__).parents[1] / package for package in ("analysis", "capture", "simulation")),
    Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("numba")),
)
PICKLE_ENDS = b"\x80", b"."


def clear_damaged_loops(folders: Iterable[Path] = FOLDERS) -> None:
    for file in (file for folder in folders for file in folder.rglob("*.nb[ic]")):
        with suppress(OSError):
            if ((content := file.read_bytes())[:1], content[-1:]) != PICKLE_ENDS:
                file.unlink()
                say_set_aside(file, "it is damaged, and is compiled again")
