"""Whole sites, started as a user starts them."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import msgspec
import psutil
import psycopg
import pytest

from reidweb.config import read_config
from reidweb.folders import SiteFolder
from tests.support import ROOT, eventually, reidweb


class RunningSite:
    def __init__(self, data, arguments, env, program):
        self.demo = arguments[0] == "demo"
        self.env = {"REIDWEB_DATA": str(data), **env}
        self.folder = SiteFolder(msgspec.structs.replace(read_config(), data=str(data), demo=self.demo))
        self.process = subprocess.Popen(
            [*program, *map(str, arguments), "--port=0"],
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            text=True,
            cwd="/",
        )

    def wait_for_address(self):
        self.address = re.search(r"http\S+", self.process.stdout.readline())[0]
        if self.demo:
            self.username, self.password = (self.process.stdout.readline().split()[1] for _ in range(2))

    def run(self, *arguments, **options):
        result = reidweb(*arguments, env=self.env, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def status(self):
        return json.loads(self.run("status", *["--demo"] * self.demo))

    def query(self, sql, *values):
        with psycopg.connect(self.folder.database_url) as connection:
            cursor = connection.execute(sql, values)
            return cursor.fetchall() if cursor.description else None

    def processes(self, word=""):
        everyone = psutil.Process(self.process.pid).children(recursive=True)
        return [
            process
            for process in everyone
            if any(word in part for part in process.as_dict(["cmdline"])["cmdline"] or [])
        ]

    def log_in(self, page):
        page.goto(self.address)
        page.get_by_label("Username").fill(self.username)
        page.get_by_label("Password").fill(self.password)
        page.get_by_role("button", name="Log in").click()


@contextmanager
def running(data, *arguments, env=None, program=(sys.executable, ROOT / "manage.py"), stop=signal.SIGTERM):
    site = RunningSite(data, arguments, env or {}, program)
    try:
        site.wait_for_address()
        yield site
    finally:
        started = site.processes() if site.process.poll() is None else []
        site.process.send_signal(stop)
        site.process.communicate(timeout=90)
    assert site.process.returncode == 0
    eventually(lambda: all(gone(process) for process in started), 10)


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def page(tmp_path):
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page, errors = browser.new_context(viewport={"width": 1280, "height": 900}).new_page(), []
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        yield page
        browser.close()
    assert not errors
