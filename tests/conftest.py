"""The tests run on the product's own PostgreSQL and Valkey, in a data folder that is thrown away."""

import os
import re
import tempfile
from collections import Counter
from contextlib import ExitStack

import pytest
from hypothesis import settings as hypothesis_settings

from reidweb.commands import PROCESS_ENVIRONMENT
from reidweb.config import IS_ROOT, read_config
from reidweb.folders import SiteFolder
from reidweb.services.programs import programs_folder

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")

cleanup = ExitStack()


def _start_django():
    """At import, since the conftest files below this one import models."""
    programs = programs_folder(read_config())
    for name in [name for name in os.environ if name.startswith("REIDWEB_") or name in ("DATABASE_URL", "BROKER_URL")]:
        del os.environ[name]
    os.environ.update(PROCESS_ENVIRONMENT, REIDWEB_PROGRAMS=str(programs), REIDWEB_TIME_ZONE="Europe/London")
    os.environ["REIDWEB_DATA"] = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="reidweb test "))
    os.environ["DJANGO_SETTINGS_MODULE"] = "reidweb.settings"
    cleanup.enter_context(SiteFolder().claimed())
    from reidweb.services.site import load_django

    load_django()
    del os.environ["DJANGO_SETTINGS_MODULE"]  # Or each of xdist's workers would load these settings, and not its own.


_start_django()


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the faults at full length; it needs root")


def pytest_collection_modifyitems(config, items):
    items.sort(
        key=lambda item: item.path.parent.name != "system"
    )  # The slowest first, so that both cores end together.
    for item in items:
        if item.get_closest_marker("long") and not (config.getoption("--long") and IS_ROOT):
            item.add_marker(pytest.mark.skip("The long faults were not run. To run them: sudo ./scripts/test --long"))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter):
    yield
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    terminalreporter.section("skipped" if reasons else "nothing was skipped")
    for reason, count in sorted(reasons.items()):
        terminalreporter.line(f"{count:4}  {reason.removeprefix('Skipped: ')}")


def pytest_unconfigure(config):
    cleanup.close()


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """pytest-django asks for this before it makes its database."""
    from reidweb.services.servers import running_servers

    with running_servers(SiteFolder()):
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not re.search("shared data|--long", str(report.longrepr)):
        report.outcome = "failed"
        report.longrepr = (
            f"In CI, only long tests and those that need the shared data may be skipped: {report.longrepr}"
        )
    return report


@pytest.fixture(scope="session")
def walk_recording(tmp_path_factory):
    """One simulated person walks toward a camera, in colour."""
    from tests.scenery import walker

    folder = tmp_path_factory.mktemp("recordings") / "walk"
    walker(seed=3).write(folder, "Test corridor")
    return folder
