"""Start a whole site, keep it running, and stop all of it."""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from types import FrameType

from psycopg.conninfo import conninfo_to_dict

from analysis.errors import UserError
from reidweb.folders import SiteFolder, private_folder
from reidweb.services import backups, turns
from reidweb.services.leftovers import clear_leftovers, clear_unfinished_restore
from reidweb.services.network import network_programs
from reidweb.services.reserve import tend_reserve
from reidweb.services.servers import running_servers
from reidweb.services.supervisor import PYTHON, Program, Supervisor

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
USUAL_START_S, COMPILE_WAIT_S = 10, 300
LOOPBACK = "127.0.0.1"
CELERY = [*PYTHON, "celery", "--app=reidweb.celery", "--quiet"]
WORKER = [*CELERY, "worker", "--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    tls: bool = False

    def __str__(self) -> str:
        return f"{'https' if self.tls else 'http'}://{self.host}:{self.port}/"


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


def use_database(url: str) -> None:
    """Point Django at a passing server, before it has connected."""
    from django.db import connection

    connection.settings_dict["HOST"] = conninfo_to_dict(url)["host"]


def clear_up(site: SiteFolder) -> None:
    """End what a killed site has left running, which would still hold its port."""
    with site.claimed(), turns.serving(site):
        clear_leftovers(site)
    with suppress(UserError), turns.restoring(site):
        clear_unfinished_restore(site)


def run_site(
    site: SiteFolder, address: Address, prepare: Callable[[], Sequence[Program]], announce: Callable[[], None]
) -> None:
    """`prepare` runs once the database is ready, and returns any further programs. Returns when told to stop."""
    # The programs run in the site's folder, where a relative path would mean something else.
    os.environ["REIDWEB_DATA"] = str(site.config.data_folder)
    if site.config.prototypes:
        os.environ["REIDWEB_PROTOTYPES"] = str(Path(site.config.prototypes).absolute())
    with _until_stopped(), site.claimed():
        load_django()
        while True:
            try:
                with turns.serving(site):
                    clear_leftovers(site)
                    _serve(site, address, prepare, announce)
            except turns.Paused:
                print("Paused while a backup is restored.", file=sys.stderr)


def _serve(
    site: SiteFolder, address: Address, prepare: Callable[[], Sequence[Program]], announce: Callable[[], None]
) -> None:
    from django.db import connections

    from care.models import Site

    connections.close_all()
    with running_servers(site) as tend_servers:
        _upgrade(site)
        last_pulse_at = Site.get().pulse_at
        programs = [*_programs(site, address), *prepare()]
        with Supervisor(site, "site", programs, site.run).running() as group:
            group.wait_until(
                lambda: _listening(socket.AF_INET, (LOOPBACK, address.port)), "caddy" if address.tls else "web"
            )
            group.wait_until(lambda: not address.tls or _listening(socket.AF_UNIX, str(_web_socket(site))), "web")
            site.address_file.write_text(str(address))

            def tend() -> None:
                tend_reserve(site)
                tend_servers()
                group.tend()

            _wait_for_a_worker(site, last_pulse_at, tend)
            announce()
            sys.stdout.flush()
            connections.close_all()
            while True:
                time.sleep(1)
                tend()


def _wait_for_a_worker(site: SiteFolder, last_pulse_at: datetime | None, tend: Callable[[], None]) -> None:
    """One that has compiled its loops. Exits are taken meanwhile, so the site goes on even if none comes."""
    from django.db import DatabaseError, connection

    from care.models import Site

    began_s, told = time.monotonic(), False
    while (waited_s := time.monotonic() - began_s) < COMPILE_WAIT_S:
        try:
            if Site.get().pulse_at != last_pulse_at:
                return
        except DatabaseError:
            connection.close()
        if waited_s > USUAL_START_S and not told:
            print("Waiting for a worker. After an install or an upgrade, it compiles for a while.", file=sys.stderr)
            told = True
        time.sleep(0.2)
        tend()
    print(f"No worker has started, so nobody can be named; see {site.logs}/worker-1.log", file=sys.stderr)


def _upgrade(site: SiteFolder) -> None:
    from django.core.management import call_command

    applied, known = backups.applied_migrations(site.database_url), backups.known_migrations()
    if applied - known:
        raise UserError("this database was written by a newer version of reidweb; install that version")
    if applied != known:
        if applied:
            backups.back_up_before("upgrade", site, site.database_url, backups.authority_of(site))
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _programs(site: SiteFolder, address: Address) -> list[Program]:
    from capture.messages import MAX_FRAME_BYTES

    web = [*PYTHON, "uvicorn", "reidweb.asgi:application", "--lifespan=on", "--timeout-graceful-shutdown=2"]
    web += [f"--ws-max-size={MAX_FRAME_BYTES}", "--ws-per-message-deflate=false"]
    web += ["--log-level=warning", "--no-server-header"]
    if address.tls:  # Only Caddy can reach this socket, so what it says of the client is believed.
        web += [f"--uds={_web_socket(site)}", "--forwarded-allow-ips=*"]
    else:
        web += [f"--host={LOOPBACK}", f"--port={address.port}", "--no-proxy-headers"]
    return [
        Program("web", web, role="web"),
        # This scheduler keeps no file, and needs none: a job that a restart puts off is none the worse.
        Program("beat", [*CELERY, "beat", "--scheduler=celery.beat:Scheduler"]),
        Program("alarm", [*PYTHON, "reidweb.alarm"]),
        Program("chores", [*PYTHON, "reidweb.chores"]),
        *(Program(f"worker-{number + 1}", WORKER) for number in range(site.config.workers)),
        *(network_programs(site, address.port, _web_socket(site)) if address.tls else []),
    ]


def _web_socket(site: SiteFolder) -> Path:
    return private_folder(site.sockets / "web") / "socket"


def _listening(family: socket.AddressFamily, address: object) -> bool:
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0  # type: ignore[arg-type]


class _Stop(BaseException):
    pass


@contextmanager
def _until_stopped() -> Iterator[None]:
    def stop(number: int, frame: FrameType | None) -> None:
        for each in STOP_SIGNALS:  # A second Ctrl-C must not cut the shutdown short.
            signal.signal(each, signal.SIG_IGN)
        raise _Stop

    def swallowed(unraisable: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that a signal raises inside a finaliser, so it is raised again a moment later."""
        if unraisable.exc_type is _Stop:
            signal.setitimer(signal.ITIMER_REAL, 0.05)
        else:
            sys.__unraisablehook__(unraisable)

    sys.unraisablehook = swallowed
    for each in (*STOP_SIGNALS, signal.SIGALRM):
        signal.signal(each, stop)
    with suppress(_Stop):
        yield
