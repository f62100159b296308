import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from analysis.method import Entry

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"

needs_shared_data = pytest.mark.skipif(not DATA.is_dir(), reason="The shared data sets are not in ../shared/data")


def reidweb(*arguments, env=None, stdin=""):
    command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), input=stdin)


def json_lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def error_line(result):
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    return line


def eventually(check, seconds=60):
    """Returns the first true result. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def judged(method, people, descriptors):
    """`people` has one enrolled track's descriptors for each."""
    register = method.register({number: [method.template(person)] for number, person in enumerate(people)})
    return register.judge(Entry("probe", method.template(descriptors)), descriptors)
