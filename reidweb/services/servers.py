"""The embedded PostgreSQL and Valkey. They listen only on sockets in folders that are closed to other users."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import redis

from analysis.errors import UserError
from reidweb.folders import SiteFolder, private_folder
from reidweb.services.postgres import create_database, database_fault, lasting_server
from reidweb.services.programs import installed_programs
from reidweb.services.supervisor import Program, Supervisor


@contextmanager
def running_servers(site: SiteFolder) -> Iterator[Callable[[], None]]:
    """Yields a function to call now and then, which keeps the supervisor itself alive."""
    for variable, url, check in (
        ("DATABASE_URL", site.outside_database, database_fault),
        ("BROKER_URL", site.outside_broker, _broker_fault),
    ):
        if url and (fault := check(url)):
            raise UserError(f"cannot reach {variable}: {fault}")
    if site.outside_database and site.outside_broker:
        yield lambda: None
        return
    programs = [] if site.outside_database else [lasting_server(site)]
    programs += [] if site.outside_broker else [_valkey(site)]
    with Supervisor(site, "servers", programs, site.run if site.outside_database else site.postgres).running() as group:
        if not site.outside_database:
            group.wait_until(lambda: not database_fault(site.database_url, dbname="postgres"), "postgres")
            create_database(site.database_url)
        group.wait_until(lambda: not _broker_fault(site.broker_url), "valkey")
        yield group.tend


def _valkey(site: SiteFolder) -> Program:
    # It never writes to disk, as looks pass through it with their colour. Nor is there a file to read in a new folder.
    folder = private_folder(site.sockets / "valkey")
    options = {"port": 0, "unixsocket": folder / "socket", "save": "", "appendonly": "no", "dir": folder}
    arguments = [part for name, value in options.items() for part in (f"--{name}", str(value))]
    return Program("valkey", [installed_programs(site.config) / "valkey-server", *arguments, "--maxmemory", "256mb"])


def _broker_fault(url: str) -> str:
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=5, retry=None) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        return str(error)
    return ""
