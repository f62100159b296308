"""Install PostgreSQL, Valkey and Caddy from conda-forge, with no need for root."""

import asyncio
import os
import shutil
import stat
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from analysis.errors import UserError
from reidweb.config import DEFAULT_DATA, IS_ROOT, Config
from reidweb.folders import open_folder


class Bundle(NamedTuple):
    folder: str
    title: str
    packages: tuple[str, ...]


# PostgreSQL's major version is part of the format of the data folder.
SERVERS = Bundle("servers", "PostgreSQL and Valkey", ("postgresql 18.*", "valkey-server 9.*"))
PROXY = Bundle("proxy", "Caddy", ("caddy 2.*",))


def programs_folder(config: Config) -> Path:
    if config.programs:
        return Path(config.programs).absolute()
    data = config.data_folder.resolve()
    closed = any(path.exists() and not path.stat().st_mode & stat.S_IXOTH for path in (data, *data.parents))
    # Under root, PostgreSQL has an account of its own, which must be able to reach its programs.
    return (DEFAULT_DATA if IS_ROOT and closed else data) / "programs"


def installed_programs(config: Config, bundle: Bundle = SERVERS) -> Path:
    """The folder of executables."""
    folder = open_folder(programs_folder(config))
    prefix, done = folder / bundle.folder, folder / f"{bundle.folder}.installed"
    with FileLock(folder / "lock"):
        if not done.exists() or done.read_bytes() != repr(bundle.packages).encode():
            print(f"Installing {bundle.title}. This happens once.", file=sys.stderr)
            if not done.exists():  # An install that was cut short may list files that never reached the disk.
                shutil.rmtree(prefix, ignore_errors=True)
            umask = os.umask(0o022)
            try:
                asyncio.run(_install(prefix, bundle))
            finally:
                os.umask(umask)
            os.sync()
            done.write_text(repr(bundle.packages))
            os.sync()
    return prefix / "bin"


async def _install(prefix: Path, bundle: Bundle) -> None:
    import rattler

    with tempfile.TemporaryDirectory(dir=prefix.parent) as cache:
        try:
            gateway = rattler.Gateway(cache_dir=Path(cache))
            machine = rattler.VirtualPackage.detect()
            records = await rattler.solve(["conda-forge"], bundle.packages, gateway=gateway, virtual_packages=machine)
            print(f"Fetching {len(records)} packages, {sum(r.size or 0 for r in records) >> 20} MB.", file=sys.stderr)
            await rattler.install(records, prefix, cache_dir=Path(cache), show_progress=True)
        except Exception as error:  # rattler's errors share no base class
            why = str(error).splitlines()[0]
            raise UserError(f"cannot install {bundle.title} ({why}); the first start needs the internet") from error
