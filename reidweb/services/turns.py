"""A site and a restore take turns with the database. Each lock ends with its holder, so nothing can stay paused."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from analysis.errors import UserError
from reidweb.folders import SiteFolder, private_folder

STOP_WITHIN_S = 60


class Paused(Exception):
    """A restore wants the site to stop for a moment."""


@contextmanager
def serving(site: SiteFolder) -> Iterator[None]:
    """Waits for any pause to end. Call `give_way` now and then."""
    with _lock(site, "pause"):
        held = _lock(site, "serving").acquire()
    with held:
        yield


def give_way(site: SiteFolder) -> None:
    with suppress(OSError):  # A full disk must not stop the site.
        try:
            _lock(site, "pause").acquire(timeout=0).lock.release()
        except Timeout:
            raise Paused from None


@contextmanager
def paused(site: SiteFolder) -> Iterator[None]:
    """Meanwhile nothing of the site runs, so nothing is acknowledged, and boxes keep what they see."""
    with _lock(site, "pause"), _taken(site, "serving", STOP_WITHIN_S, "the site would not pause; stop it first"):
        yield


@contextmanager
def restoring(site: SiteFolder) -> Iterator[None]:
    with _taken(site, "restore", 0, "another restore is under way"):
        yield


@contextmanager
def _taken(site: SiteFolder, name: str, wait_s: float, otherwise: str) -> Iterator[None]:
    try:
        held = _lock(site, name).acquire(timeout=wait_s)
    except Timeout:
        raise UserError(f"{otherwise}. Nothing was changed") from None
    with held:
        yield


def _lock(site: SiteFolder, name: str) -> FileLock:
    private_folder(site.path)
    return FileLock(private_folder(site.run) / f"{name}.lock")
