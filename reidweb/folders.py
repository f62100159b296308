"""Where a site keeps its files, and how to reach its servers."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout

from analysis.errors import UserError
from reidweb.config import Config, read_config

_PACKAGE = Path(__file__).parent
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent  # in a wheel, or in a checkout


def open_folder(path: Path) -> Path:
    """Others may pass through folders made here, but not list them. Those that exist are left as they are."""
    for folder in (*reversed(path.parents), path):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            folder.chmod(0o711)
    return path


def private_folder(path: Path) -> Path:
    open_folder(path.parent)
    path.mkdir(0o700, exist_ok=True)
    return path


def write_secret(path: Path, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    move(Path(file.name), path)


def move(source: Path, target: Path) -> None:
    """Once this returns, no power cut undoes it."""
    source.replace(target)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def is_blank(file: Path) -> bool:
    """Of a text file: a power cut leaves what was not yet on the disk empty, or as zeros."""
    content = file.read_bytes()
    return not content.strip() or b"\0" in content


def say_set_aside(path: Path, why: str) -> None:
    print(f"Set aside {path}: {why}.", file=sys.stderr)


def socket_url(sockets: Path) -> str:
    return f"postgresql://reidweb@{quote(str(sockets / 'postgres'), '')}/reidweb"


class SiteFolder:
    """The real site and the demo each have one. Only its owner can enter it."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = config or read_config()
        self.path = self.config.data_folder / ("demo" if self.config.demo else "site")
        self.postgres = self.path / "postgres"
        self.restoring = self.path / "restoring"  # where a backup is opened
        self.restored = self.path / "postgres.restored"  # whole, and about to take the place of `postgres`
        self.logs = self.path / "logs"
        self.backups = self.path / "backups"
        self.authority = self.path / "authority" / f"{self.config.network}.crt"
        self.issued = self.path / "issued" / self.config.network  # Caddy's certificates
        self.run = self.path / "run"
        # A link to a folder with a short path, since a socket's may be only about 100 bytes long.
        self._sockets = self.run / "sockets"
        self.address_file = self.run / "address"

    @property
    def sockets(self) -> Path:
        return self._sockets.resolve()

    @property
    def outside_database(self) -> str:
        return "" if self.config.demo else self.config.database_url

    @property
    def outside_broker(self) -> str:
        return "" if self.config.demo else self.config.broker_url

    @property
    def database_url(self) -> str:
        return self.outside_database or socket_url(self.sockets)

    @property
    def broker_url(self) -> str:
        return self.outside_broker or f"unix://{self.sockets / 'valkey' / 'socket'}"

    def secret_key(self) -> str:
        path = private_folder(self.path) / "secret_key"
        with FileLock(self.path / "secret_key.lock"):
            if path.exists() and is_blank(path):
                say_set_aside(path, "it is blank. A new one is made, so everyone must log in again")
                path.unlink()
            if not path.exists():
                write_secret(path, secrets.token_urlsafe(50))
        return path.read_text("latin-1")

    def is_running(self) -> bool:
        try:
            with FileLock(self.run / "lock", timeout=0) if self.address_file.exists() else nullcontext():
                return False
        except Timeout:
            return True

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the one process that runs this site."""
        for folder in (self.path, self.run, self.logs):
            private_folder(folder)
        try:
            lock = FileLock(self.run / "lock").acquire(timeout=1)
        except Timeout:
            raise UserError(f"{self.path}: this site is already running") from None
        with lock:
            self._release()
            self._sockets.symlink_to(tempfile.mkdtemp(prefix="reidweb-", dir="/tmp"))
            try:
                yield
            finally:
                self._release()

    def _release(self) -> None:
        self.address_file.unlink(missing_ok=True)
        if self._sockets.is_symlink() and self._sockets.is_dir() and self.sockets.stat().st_uid == os.geteuid():
            shutil.rmtree(self.sockets)
        self._sockets.unlink(missing_ok=True)
