import os
from contextlib import contextmanager

import pytest

from benchmarks.sites import running
from tests.needs import need

pytest.register_assert_rewrite("tests.system.driving")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A real site with two workers. Tests add cameras of their own to it, and leave it running."""
    with running(tmp_path_factory.mktemp("closed") / "50% data; é", "up", env={"REIDWEB_WORKERS": "2"}) as site:
        yield site


@pytest.fixture
def browsers(tmp_path):
    """Opens a browser of its own for each person. Its certificates are those in `tmp_path`, and are checked."""
    from playwright.sync_api import expect, sync_playwright

    chromium = need("chromium")
    expect.set_options(timeout=90_000)
    errors = []

    @contextmanager
    def open_browser(name="profile", width=1280, **options):
        options |= {"viewport": {"width": width, "height": 900}, "env": os.environ | {"HOME": str(tmp_path)}}
        with playwright.chromium.launch_persistent_context(
            tmp_path / name, executable_path=chromium, args=["--disable-quic"], **options
        ) as context:
            context.set_default_timeout(90_000)
            context.on("weberror", lambda error: errors.append(error.error))
            context.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
            yield context.pages[0]

    with sync_playwright() as playwright:
        yield open_browser
    assert not errors


@pytest.fixture
def page(browsers):
    with browsers() as page:
        yield page
