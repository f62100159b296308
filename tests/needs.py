"""What a test may need beyond Python's packages. Where that is missing the test is skipped, and the run says so."""

import os
import shutil
import subprocess
import sys
from functools import cache

import pytest

PACKAGES = {  # Debian's, as in .ci/run
    "certutil": "libnss3-tools",
    "chromium": "chromium",
    "fakenect": "libfreenect-bin",
    "mosquitto": "mosquitto",
    "pyrealsense2": "libusb-1.0-0",
    "systemd-analyze": "systemd",
}


def need(name):
    """The program's path. Call it first in a test or a fixture, before anything slow is started."""
    return _find(name) or pytest.skip(f"{name} is missing. To get it: sudo apt install {PACKAGES[name]}")


@cache
def _find(name):
    if name == "pyrealsense2":
        return _if_it_runs(sys.executable, "-c", "import pyrealsense2")
    if name == "chromium":  # Ubuntu's may be only a script that asks for a snap.
        return _if_it_runs(_on_path("chromium") or _on_path("chromium-browser"), "--version")
    return _on_path(name)


def _on_path(name):
    """Debian puts servers in the sbin beside each bin, which is on root's path alone."""
    folders = os.get_exec_path()
    servers = [f"{folder.removesuffix('/bin')}/sbin" for folder in folders]
    return shutil.which(name, path=os.pathsep.join(folders + servers))


def _if_it_runs(program, *arguments):
    return program if program and not subprocess.run([program, *arguments], capture_output=True).returncode else None
