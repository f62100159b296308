"""Start a whole site, keep it running, and stop all of it."""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

from analysis.errors import UserError
from reidweb.folders import SiteFolder
from reidweb.services.servers import running_servers
from reidweb.services.supervisor import Program, Supervisor

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PYTHON = (sys.executable, "-P", "-m")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    certificate: tuple[Path, Path] | None = None  # with its key

    def __str__(self) -> str:
        return f"{'https' if self.certificate else 'http'}://{self.host}:{self.port}/"

    def answers(self) -> bool:
        with suppress(OSError), socket.create_connection((self.host, self.port), 1):
            return True
        return False


def free_port(host: str, wanted: int) -> int:
    """0 asks for any."""
    try:
        with socket.create_server((host, wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise UserError(f"cannot listen on {host}:{wanted} ({error}); choose another --port") from error


def load_django() -> None:
    import django

    django.setup()
    import reidweb.celery  # noqa: F401 (the app that tasks are queued on)


def join_running_site() -> None:
    site = SiteFolder()
    if not site.is_running():
        raise UserError(f"the site is not running; start it with `reidweb {'demo' if site.config.demo else 'up'}`")
    load_django()


def run_site(
    site: SiteFolder, address: Address, prepare: Callable[[], Sequence[Program]], announce: Callable[[], None]
) -> None:
    """`prepare` runs once the database is ready, and returns any further programs. Returns when told to stop."""
    # The programs run in the site's folder, where a relative path would mean something else.
    os.environ["REIDWEB_DATA"] = str(site.config.data_folder)
    if site.config.prototypes:
        os.environ["REIDWEB_PROTOTYPES"] = str(Path(site.config.prototypes).absolute())
    with _until_stopped(), site.claimed(), running_servers(site) as tend_servers:
        load_django()
        from django.core.management import call_command

        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        programs = [*_programs(site, address), *prepare()]
        with Supervisor(site, "site", programs, site.run).running() as group:
            group.wait_until(address.answers, "web")
            site.address_file.write_text(str(address))
            announce()
            sys.stdout.flush()
            while True:
                time.sleep(1)
                tend_servers()
                group.tend()


def _programs(site: SiteFolder, address: Address) -> list[Program]:
    from capture.messages import MAX_FRAME_BYTES

    web = [*PYTHON, "uvicorn", "reidweb.asgi:application", f"--host={address.host}", f"--port={address.port}"]
    web += [f"--ws-max-size={MAX_FRAME_BYTES}", "--ws-per-message-deflate=false", "--lifespan=off"]
    web += ["--log-level=warning", "--no-server-header", "--no-proxy-headers", "--timeout-graceful-shutdown=2"]
    if address.certificate:
        web += [f"--ssl-certfile={address.certificate[0]}", f"--ssl-keyfile={address.certificate[1]}"]
    celery = [*PYTHON, "celery", "--app=reidweb.celery", "--quiet"]
    worker = [*celery, "worker", "--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    return [
        Program("web", web, role="web"),
        # This scheduler keeps no file, and needs none: a job that a restart puts off is none the worse.
        Program("beat", [*celery, "beat", "--scheduler=celery.beat:Scheduler"]),
        *(Program(f"worker-{number + 1}", worker) for number in range(site.config.workers)),
    ]


class _Stop(BaseException):
    pass


@contextmanager
def _until_stopped() -> Iterator[None]:
    def stop(number: int, frame: FrameType | None) -> None:
        for each in STOP_SIGNALS:  # A second Ctrl-C must not cut the shutdown short.
            signal.signal(each, signal.SIG_IGN)
        raise _Stop

    for each in STOP_SIGNALS:
        signal.signal(each, stop)
    with suppress(_Stop):
        yield
